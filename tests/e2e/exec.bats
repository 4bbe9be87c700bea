#!/usr/bin/env bats
# tilebench exec: users' own scripts and programs.
# shellcheck disable=SC2016,SC2154  # the command's own shell expands those; bats sets stderr
load common

FIXTURES=$ROOT/tests/e2e/fixtures/exec

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cp -r "$FIXTURES/launch" "$FIXTURES/Mix" .
    tilebench exec -- sh -c 'cmake -S launch -B npu -DSOC_VERSION=Ascend910B4 && make -C npu'
    tilebench exec --ascendc Mix -- sh -c '. "$DDK_PATH/bin/setenv.bash"
        custom=$DDK_PATH/opp/vendors/customize/op_api
        c++ -std=c++11 -Wall -Werror "$0" -I "$custom/include" -o call_mix -L "$custom/lib" \
            -L "$DDK_PATH/$(uname -m)-linux/lib64" -lascendcl -lcust_opapi -lnnopbase' "$FIXTURES/call_mix.cpp"
    export APP=$PWD/npu/app
}

# line_of TEXT: where the fixture's kernels have it.
line_of() {
    echo "kernels.cpp:$(grep -n "$1" "$FIXTURES/launch/kernels.cpp" | cut -d: -f1)"
}

mix() {
    cd "$BATS_FILE_TMPDIR" && tilebench exec --ascendc Mix "${@:2}" -- ./call_mix "$1"
}

@test "it ends with a line for each kernel, over all processes" {
    run -0 --separate-stderr tilebench exec -- sh -c '$APP 16 1 fill copy read & $APP 16 1 fill fill; wait'
    [ "$output" = '7 7' ]
    grep -E '^copy_all +ascend910b4 +1 +0 +0 +[0-9.]+$' <<<"$stderr"
    grep -E '^fill_with +ascend910b4 +3 +0 +1 +[0-9.]+$' <<<"$stderr"
    grep -x "fill_with never ran $(line_of 'never runs')" <<<"$stderr"
}

@test "a fault gives 1 even if the script ignores it, and is shown once" {
    run -1 tilebench exec -- sh -c '$APP 99 1 fill fill; true'
    [ "$(grep -c 'error\[out-of-bounds\]' <<<"$output")" = 1 ]
    grep -E '^fill_with +ascend910b4 +([12]) +\1 ' <<<"$output"
}

@test "a script can ask the runtime for the chip, and the toolkit for its short name" {
    not_under_sanitizers "Python would have to load their runtime first"
    tilebench exec --target ascend910b4 -- python3 -c 'import configparser, ctypes, os
ask, name = ctypes.CDLL("libruntime.so").rtGetSocVersion, ctypes.create_string_buffer(32)
assert ask(name, 11) and not ask(name, 32) and name.value == b"Ascend910B4"
file = configparser.ConfigParser()
file.read(os.environ["DDK_PATH"] + "/data/platform_config/Ascend910B4.ini")
assert file["version"]["Short_SoC_version"] == "ascend910b"'
}

@test "a reference is refused, since nothing would be compared with it" {
    refused 'are for check' exec --ascendc "$BATS_FILE_TMPDIR/Mix" --expect x -- true
}

@test "the command keeps its status, streams, variables and signals" {
    run -5 --separate-stderr env OMP_PLACES=cores tilebench exec -- sh -c 'cat; echo $OMP_PLACES; echo err >&2; exit 5' <<<in
    [[ $output == $'in\ncores' && $stderr == $'err\ntilebench: no kernel was launched' ]]
    run -137 tilebench exec -- sh -c 'kill -9 $$'
    run -9 tilebench exec -- sh -c 'trap "exit 9" TERM; kill $PPID; while sleep 0.05; do :; done'
    own_cache
    mkdir empty && cd empty && tilebench exec --ascendc "$BATS_FILE_TMPDIR/Mix" -- true
    [ -z "$(ls -A)" ]
    run ! compgen -G "$TILEBENCH_CACHE/ascendc/*scratch*"
}

@test "an installed toolkit is left alone, and a script cannot harm our headers" {
    mkdir installed
    ASCEND_HOME_PATH=$PWD/installed tilebench exec -- sh -c 'echo spoilt >$ASCEND_HOME_PATH/include/acl/acl.h'
    [ -z "$(ls installed)" ]
    tilebench exec -- sh -c 'grep -q aclInit $ASCEND_HOME_PATH/include/acl/acl.h'
}

@test "bad usage of exec is refused before the command runs" {
    echo kept >run.jsonl
    refused 'name a command' exec
    refused "cannot run 'unheard'" exec -- unheard
    refused "'host' is no chip" exec --target host -- touch ran
    refused 'already exists' exec -o run.jsonl -- touch ran
    refused "no operator 'Nix'" exec --ascendc "$FIXTURES/Mix" --op Nix -- touch ran
    [[ ! -e ran && $(<run.jsonl) == kept ]]
}

@test "a run file has each distinct launch, and shows a slower kernel" {
    tilebench exec -o old.jsonl -- sh -c '$APP 16 1 fill fill copy; $APP 8 1 fill'
    jq -se '[.[] | select(.op) | [.op, .calls, .estimate_us > 0]] ==
        [["copy_all", 1, true], ["fill_with", 2, true], ["fill_with", 1, true]]' old.jsonl
    tilebench exec -o new.jsonl -- sh -c '$APP 16 500 fill fill copy; $APP 8 1 fill'
    tilebench compare old.jsonl old.jsonl --fail-on-regression=5
    run -3 tilebench compare old.jsonl new.jsonl --fail-on-regression=5
    tilebench report new.jsonl -o report
    grep -q fill_with report/index.html
    run -1 tilebench exec -o new.jsonl --force -- "$APP" 15 1 fill read
    jq -se '.[1] | .status == "wrong" and (.reason | contains("gap"))' new.jsonl
}

@test "unwritten bytes are a fault when they are read back, or reach an output" {
    run -1 "$APP" 15 1 fill read
    [[ $output == *"$(line_of 'the last write'): "'error[gap]: the program reads back bytes 60 to 63 of the 64 in allocation 1, which neither fill_with'* ]]
    run -1 "$APP" 15 1 fill move read
    [[ $output == *'bytes 60 to 63 of the 64 in allocation 2'* ]]
    run -1 "$APP" 15 1 fill copy
    [[ $output == *"$(line_of 'reads it all'): error[uninitialised]"*'bytes 60 to 63 of allocation 2'* ]]
    run -1 tilebench exec -- "$APP" 16 1 read
    [[ $output == *'bytes 0 to 63'*'nothing wrote'* ]]
    run -0 "$APP" 15 1 fill move
    run -0 "$APP" 15 1 zero fill copy read
    [ "$output" = '7 0' ]
}

@test "a copy or a launch must wait for the stream that writes its data" {
    for text in read 'new-stream sync read' 'record fill host-waits read' 'new-stream read-async'; do
        read -ra steps <<<"$text"
        run -1 "$APP" 16 1 new-stream fill "${steps[@]}"
        [[ $output == *"$(line_of 'the last write'): "'error[race]: the program copies bytes 0 to 63 of allocation 1, while fill_with may'* ]]
    done
    run -1 "$APP" 16 1 new-stream record fill new-stream stream-waits copy
    [[ $output == *'error[uninitialised]'*'fill_with writes it on another stream'* ]]
    for text in 'sync read' 'copy read-async' 'record host-waits read' 'sync new-stream copy' \
        'record new-stream stream-waits copy sync read'; do
        read -ra steps <<<"$text"
        "$APP" 16 1 new-stream fill "${steps[@]}"
    done
}

@test "a waiver accepts a fault, by flag, by variable or in the project" {
    printf '%s\n' "gap $(line_of 'the last write')" 'uninitialised kernels.cpp' >accepted.txt
    tilebench exec --waivers accepted.txt -- sh -c 'cd / && $APP 15 1 fill copy read'
    TILEBENCH_WAIVERS=accepted.txt "$APP" 15 1 fill read
    run -1 tilebench exec --waivers accepted.txt -- "$APP" 99 1 fill
    refused absent.txt exec --waivers absent.txt -- true
    echo gap >"$BATS_FILE_TMPDIR/Mix/waivers.txt"
    run mix short
    rm "$BATS_FILE_TMPDIR/Mix/waivers.txt"
    [ "$status" = 0 ]
}

@test "a changed header rebuilds its kernel, and CPU mode builds too" {
    cd "$BATS_FILE_TMPDIR"
    grep -rq tiling.h npu/CMakeFiles/kernels.dir/kernels.cpp.o.d
    run -0 tilebench exec --target ascend310p3 -- sh -c \
        'cmake -S launch -B cpu -DRUN_MODE=cpu -DSOC_VERSION=Ascend910B4 && make -C cpu &&
         cd cpu && msprof op --application="app 16 1 fill copy read" --output=prof'
    [[ $output == *$'\n7 7\n'*copy_all*ascend310p3* ]]
}

@test "a single .asc file builds as CMake's language ASC" {
    printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'find_package(ASC REQUIRED)' \
        'project(one LANGUAGES ASC)' 'add_executable(one one.asc)' \
        'target_compile_options(one PRIVATE --npu-arch=dav-2201)' >CMakeLists.txt
    printf '%s\n' 'struct BeforeAnyHeader { uint32_t a; size_t b; };' '#include "kernel_operator.h"' \
        'template <int N> __global__ __aicore__ void say() { AscendC::printf("%d\n", N); }' \
        'int main() { say<42><<<1, nullptr, nullptr>>>(); }' >one.asc
    run -0 tilebench exec -- sh -c 'cmake -B build . && make -C build && build/one'
    [[ $output == *$'\n42\n'*'say<42>  '* ]]
}

@test "a branch that a dtype discards need not compile, but the other must" {
    cat >main.cpp <<'END'
#include "kernel_operator.h"
template <typename T> struct Kernel {
    int number = 4;
    int run() {
        if constexpr (std::is_same_v<DTYPE_X, float> || std::is_same<DTYPE_X, half>::value) {
            return *this->number;
        } else if constexpr (AscendC::IsSameType<DTYPE_X, int>::value) {
            return this->number;
        } else {
            return this->number[0];
        }
    }
};
int main() { return Kernel<DTYPE_X>().run(); }
END
    tilebench cxx -DDTYPE_X=int32_t main.cpp -o app
    run -4 ./app
    run -2 tilebench cxx -DDTYPE_X=half main.cpp -o app
    [[ $output == *main.cpp:6:* ]]
}

@test "aclnn functions take lists, optional tensors, strided views and each kind of attribute" {
    run -0 --separate-stderr mix plain -o "$PWD/run.jsonl"
    [ "$output" = '1109 1115 1121 1127' ]
    grep -E '^mix +ascend910b2 +1 +0 +[12] ' <<<"$stderr"
    [[ $stderr == *"mix.cpp:$(grep -n 'only with' "$FIXTURES"/Mix/op_kernel/* | cut -d: -f1)" ]]
    jq -se '.[1] | .op == "mix" and .dtype == "f32" and .shape == [2, 2] and
        .attrs == "scale=2,skip=0,negates=0,word=abc,ints=[0,100],floats=[1000]"' run.jsonl
    run -0 --separate-stderr mix bias
    [ "$output" = '1095 1090 1085 1080' ]
    run -0 --separate-stderr mix strided
    [ "$output" = '1109 1119 1117 1127' ]
}

@test "an aclnn call is refused as on a chip, or has its fault" {
    run -7 mix dtype
    [[ $output == 'Mix: its prototype has no such combination of dtypes as f32+f32+i32+none+f32'* ]]
    run -7 mix refused
    [[ $output == 'Mix: the tiling function refuses it'* ]]
    [[ $output != *'the last call'* ]]
    run -7 mix mute
    [[ $output == *'tilebench: the last call that failed: Mix: the tiling function refuses it'* ]]
    run -1 mix host
    [[ $output == 'Mix/op_kernel/mix.cpp: error[out-of-bounds]: xs0 is not device memory'* ]]
    run -1 mix short
    [[ $output == *'error[gap]'*'bytes 12 to 15'* ]]
    [[ $(uname -m) != x86_64 ]] || run -1 mix crash
}

@test "a kernel that does not build gives 2, whatever the command makes of it" {
    cp -r "$FIXTURES/Mix" .
    echo 'broken' >>Mix/op_kernel/mix.cpp
    run -2 tilebench exec --ascendc Mix -- sh -c '"$0" plain; true' "$BATS_FILE_TMPDIR/call_mix"
    [[ $output == *'error[no-build]'*'could not run'* ]]
}

@test "a build finds an operator's header and torch_npu's, wherever it expects them" {
    printf '#include "%s"\n' aclnn_mix.h third_party/acl/inc/acl/acl.h >main.cpp
    echo 'int main() { return !&aclnnMix; }' >>main.cpp
    cd "$BATS_FILE_TMPDIR"
    tilebench exec --ascendc Mix -- c++ -w "$BATS_TEST_TMPDIR/main.cpp" -o "$BATS_TEST_TMPDIR/app" \
        -lcust_opapi -ltorch_npu
}

@test "cxx --ascendc gives a program the functions, with no exec" {
    cd "$BATS_FILE_TMPDIR"
    tilebench cxx --ascendc Mix "$FIXTURES/call_mix.cpp" -o "$BATS_TEST_TMPDIR/app"
    cd "$BATS_TEST_TMPDIR"
    run -0 ./app plain
    [ "$output" = '1109 1115 1121 1127' ]
    run -1 ./app short
}

@test "an operator runs by its name, with the rest of the runtime" {
    tilebench new ascendc AddCustom
    sed -i 's/this->SetInferShape/this->Attr("k").Float(); &/' AddCustom/op_host/*.cpp
    run -0 --separate-stderr tilebench exec --ascendc AddCustom --target ascend910b3 -- sh -c \
        'atc >&2 && cc "$0" -I $NPU_HOST_INC -lascendcl -o app && ./app' "$FIXTURES/by_name.c"
    [ "$output" = 'Ascend910B3 40 20: 4 0 10' ]
}
