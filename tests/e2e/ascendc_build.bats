#!/usr/bin/env bats
# How a project is read and built: valid C++ of any form, the right files, and never a stale build.
# Each project is the one that `new ascendc` writes, after an edit.
# shellcheck disable=SC2154  # bats sets stderr
load common

KERNEL=AddCustom/op_kernel/add_custom.cpp
HOST=AddCustom/op_host/add_custom.cpp
PROJECT=(--ascendc AddCustom --dtype f32 --shape 1000)

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    tilebench new ascendc AddCustom >/dev/null
}

check() {
    tilebench check "${PROJECT[@]}" --expect 'x + y' "$@"
}

# adds_if CONDITION [LINE...]: the kernel subtracts unless that holds. The lines go above its class.
adds_if() {
    printf '%s\n' "${@:2}" >above.txt
    sed -i "s|Add(z, x, y, count);|if ($1) & else Sub(z, x, y, count);|; 3r above.txt" $KERNEL
}

# goes_wrong_after COMMAND [ARGUMENT...]: the kernel is sound, and cached, until the command runs.
goes_wrong_after() {
    check "${@:2}"
    check "${@:2}"
    eval "$1"
    run -1 check "${@:2}"
    [[ $output == *wrong-result* ]]
}

@test "macros, inactive branches and operator<<<T> mean what they mean to the compiler" {
    sed -i 's/^extern "C" __global__ __aicore__ void add_custom/ENTRY(add, custom)/' $KERNEL
    sed -i 's/^OP_ADD.*/#if 0\nOP_ADD(Old);\n#endif\n#define REGISTER(op) OP_ADD(op)\nREGISTER(AddCustom);/' $HOST
    adds_if 'operator<<<T>(Box<T>{}, 1) == 4' \
        '#define ENTRY(a, b) extern "C" __global__ __aicore__ void a##_##b' \
        '#ifdef NEVER' 'REGISTER_TILING_DEFAULT(Missing);' '#endif' \
        'template <class T> struct Box { Box<Box<Box<T>>> *inner; };' \
        'template <class T> int operator<<(Box<T>, int n) { return sizeof(T) * n; }'
    echo 'void launch() { add_custom<<<1, nullptr, nullptr>>>(long, gone); }' >>$KERNEL
    mv $KERNEL AddCustom/op_kernel/any_name.cpp
    CXX=g++ check
    CXX=clang++ check
}

@test "tiling keys are known however they are spelt" {
    sed -i 's|context->SetBlockDim|context->SetTilingKey(1); &|' $HOST
    sed -i 's|Add(z, x, y, count);|if constexpr (\n TILING_KEY_IS(1)) { & } else if constexpr (TILING_KEY_IS(WIDE)) {}|
        3a constexpr int WIDE = 3 + 4;\n#define TALL 9\n#if TILING_KEY_IS(TALL)\n#error\n#endif\n// TILING_KEY_IS(5)' $KERNEL
    for compiler in g++ clang++; do
        CXX=$compiler check --json | jq -e '.keys_not_run == [7, 9]'
    done
}

@test "a tiling key in an inactive branch or a comment is no key" {
    adds_if 'WAY == TILING_KEY_IS(8)' '#if 0' '#if TILING_KEY_IS(2)' 'int two;' '#endif' '#endif' \
        '/*' '#if TILING_KEY_IS(3)' '*/' '#if ORIG_DTYPE_X == DT_FLOAT16 && TILING_KEY_IS(4)' 'int four;' '#endif' \
        '#if TILING_KEY_IS(0) // not TILING_KEY_IS(5)' '#define WAY 0' '#elif TILING_KEY_IS(6)' '#define WAY 1' \
        '#else' '#define WAY 2' '#endif'
    for compiler in g++ clang++; do
        CXX=$compiler run --separate-stderr check --json
        jq -e '.keys_not_run == [6, 8]' <<<"$output"
    done
}

@test "<NAME> is sought in the project's folders, where it hides no header of the system" {
    mkdir -p AddCustom/lib/op_kernel
    echo '#define ONE 1' >AddCustom/one.h
    echo '#define TWO 2' >AddCustom/lib/op_kernel/two.h
    echo '#error' | tee utility >AddCustom/op_kernel/stdint.h
    adds_if 'ONE + TWO == 3' '#include <one.h>' '#include <two.h>'
    check
}

@test "a header that __has_include seeks under another name ends the cached build" {
    adds_if 'WAY == 0' '#define HAS __has_include' '#if HAS("way.h")' '#define WAY 1' '#else' '#define WAY 0' '#endif'
    goes_wrong_after 'touch AddCustom/op_kernel/way.h'
}

@test "a hand-written tiling structure is shown as the compiler lays it out" {
    echo 'using Length = uint64_t; constexpr int TWO = 2;
        struct Cut { static const int K = 1; Length totalLength, coreLength; uint32_t tileLength; int16_t pad[TWO]; };' >AddCustom/cut.h
    sed -i '/_tiling.h/c #include "cut.h"
        /AddCustomTilingData tiling/,/SetDataSize/c *context->GetTilingData<Cut>() = {total, 24, 8, {-1, 2}};' $HOST
    sed -i '2a #include "cut.h"
        s/AddCustomTilingData/Cut/; s/GET_TILING_DATA/REGISTER_TILING_DEFAULT(Cut); &/' $KERNEL
    for compiler in g++ clang++; do
        CXX=$compiler tilebench plan "${PROJECT[@]}" --json |
            jq -e '.tiling_data == {totalLength: 1000, coreLength: 24, tileLength: 8, pad: [-1, 2]}'
    done
}

@test "--set changes the host's and the kernel's copies, and nothing unrelated" {
    adds_if 'Align::TILE_NUM == 8' 'struct Align { static constexpr int TILE_NUM = 8; };'
    refused 'optiling::TILE_NUM in the host, Align::TILE_NUM in the kernel' check "${PROJECT[@]}" --set TILE_NUM=4
    check --set optiling::TILE_NUM=4
    run -1 check --set Align::TILE_NUM=4
    run -1 check --set '*::TILE_NUM=4'
    [[ $output == *"--set '*::TILE_NUM=4'"* ]]
    sed -i 's/^struct Align/constexpr int TILE_NUM = 8; &/; s/== 8)/== 8 \&\& TILE_NUM == 4)/' $KERNEL
    for name in optiling::TILE_NUM ::TILE_NUM; do
        tilebench plan --ascendc AddCustom --dtype f32 --shape 1024 --cores 1 --like add --set $name=4 --json |
            jq -e '.tiling_data.tileLength == 256'
        check --set $name=4
    done
    refused 'another name also changes' check "${PROJECT[@]}" --set ::TILE_NUM=4 --set optiling::TILE_NUM=2
}

@test "--set with the value as written builds nothing more" {
    TILEBENCH_CACHE=$PWD/cache check
    local libraries=(cache/ascendc/*.so)
    TILEBENCH_CACHE=$PWD/cache check --set TILE_NUM=8 --set BUFFER_NUM=2
    [ "$(echo cache/ascendc/*.so)" = "${libraries[*]}" ]
}

@test "--set changes a macro before #if reads it, and lines stay the user's" {
    mkdir AddCustom/include
    printf '%s\n' '#pragma once' "#define TILE_NUM \\" '  8 /* of' 'them */' '#if TILE_NUM == 4' '#include "four.h"' \
        '#else' '#define WAY 0' '#endif' >AddCustom/include/tiles.h
    echo '#define WAY 1' >AddCustom/include/four.h
    sed -i 's|^constexpr uint64_t TILE_NUM.*|#include "../include/tiles.h"|' $HOST
    adds_if 'WAY == 1' '#include <tiles.h>'
    for CXX in g++ clang++; do
        export CXX
        tilebench plan --ascendc AddCustom --dtype f32 --shape 1024 --cores 1 --set TILE_NUM=4 --json |
            jq -e '.tiling_data.tileLength == 256'
        check --set TILE_NUM=4
    done
    run -1 check --set TILE_NUM=4 --set WAY=2
    [[ $output == *$'\n'"$KERNEL:$(grep -n 'Sub(z' $KERNEL | cut -d: -f1): error[wrong-result]"* ]]
}

@test "a stray copy is never checked in place of the real file" {
    cp $KERNEL 'AddCustom/op_kernel/add_custom copy.cpp'
    cp $KERNEL AddCustom/op_kernel/add_custom-old.cpp
    adds_if false
    run -1 check
    echo 'int nothing;' >$KERNEL
    refused "$KERNEL does not define" check "${PROJECT[@]}"
    rm $KERNEL
    refused 'add_custom copy.cpp and AddCustom/op_kernel/add_custom-old.cpp' check "${PROJECT[@]}"
    cp $HOST AddCustom/op_host/add_custom-old.cpp
    refused "add_custom-old.cpp and $HOST" check "${PROJECT[@]}"
    sed -i '1a #include "absent.h"' $HOST
    refused "add_custom-old.cpp and $HOST" check "${PROJECT[@]}"
}

@test "nor is a copy of the source that has the tiling function" {
    printf '%s\n' '#include "register/op_impl_registry.h"' \
        'static ge::graphStatus Tile(gert::TilingContext *) { return 0; }' \
        'IMPL_OP_OPTILING(AddCustom).Tiling(Tile);' | tee AddCustom/op_host/{tile,tile-old}.cpp
    refused 'tile-old.cpp and AddCustom/op_host/tile.cpp register the tiling function' check "${PROJECT[@]}"
}

@test "a build follows a header that __has_include looks for" {
    mkdir -p AddCustom/include/sub
    adds_if RIGHT '#define HAS(name) __has_include(name)' '#if HAS(<sub/a.h>)' '#define RIGHT 0' '#else' '#define RIGHT 1' '#endif'
    goes_wrong_after 'touch AddCustom/include/sub/a.h'
    sed -i '/define HAS/d; s|HAS(<sub/a.h>)|__has_include("sub/b.h")|' $KERNEL
    goes_wrong_after 'touch AddCustom/include/sub/b.h'
}

@test "a build follows a header that appears earlier on the path" {
    mkdir -p early late/sub
    echo '#define RIGHT 1' >late/sub/way.h
    adds_if RIGHT '#define NAME <sub/way.h>' '#include NAME'
    appears='mkdir -p early/sub; echo "#define RIGHT 0" >early/sub/way.h'
    goes_wrong_after "$appears" --cxxflags '-isystem early -isystem late'
    rm -r early
    CPATH=early:late goes_wrong_after "$appears"
    sed -i 's|<sub/way.h>|"way.h"|' $KERNEL
    goes_wrong_after 'cp early/sub/way.h AddCustom/op_kernel' --cxxflags -Ilate/sub
}

@test "a build follows a file of flags, and a linked library" {
    adds_if 'right() == WANTED' 'extern "C" int right();'
    library() {
        echo "int right(void) { return $2; }" | cc -fPIC -c -x c - -o right.o
        mkdir -p "$1" && ar rcs "$1/libright.a" right.o
    }
    library late 1
    echo "-Learly -L late -lright '@more flags'" >flags
    echo -DWANTED=1 >'more flags'
    goes_wrong_after "echo -DWANTED=2 >'more flags'" --cxxflags @flags
    library late 2
    goes_wrong_after 'library early 1' --cxxflags @flags
    echo -Llate >linking
    goes_wrong_after 'echo -Learly >linking' --cxxflags '-DWANTED=2 -Wl,@linking -lright'
}

@test "a build follows the compiler that comes first on the PATH" {
    adds_if RIGHT '#ifndef RIGHT' '#define RIGHT 1' '#endif'
    mkdir bin
    printf '#!/bin/sh\nexec %s -DRIGHT=0 "$@"\n' "$(command -v c++)" >wrapper
    unset CXX
    PATH=$PWD/bin:$PATH goes_wrong_after 'install wrapper bin/c++'
}

@test "a host that is built often reads precompiled headers, and its lines stay the user's" {
    own_cache
    sed -i 's|^    uint64_t ubBytes;|    if (TILE_NUM > 3) *(volatile int *)0 = 1;\n&|' $HOST
    for tiles in 1 2 4; do
        sed -i "s/TILE_NUM = [0-9]*/TILE_NUM = $tiles/" $HOST
        run -$((tiles / 4)) check
    done
    [[ $output == *"$HOST:19: error[crash]"* ]]
    compgen -G 'cache/ascendc/*.gch'
    truncate -s 1M cache/ascendc/*.gch
    sed -i "s/TILE_NUM = 4/TILE_NUM = 3/" $HOST
    check
}

@test "a text is compiled once, by all processes together, even if it has errors" {
    printf '#!/bin/sh\necho "$*" >>%s/log\nexec c++ "$@"\n' "$PWD" >logging
    chmod +x logging
    echo 'int slip = nothing;' >>$KERNEL
    CXX=$PWD/logging check 2>first &
    CXX=$PWD/logging run -2 check
    wait $! || [ "$(cat first)" = "$output" ]
    [[ $output == *"'nothing'"* ]]
    [ "$(grep -c -e -shared log)" = 2 ] # the host and the kernel
}

@test "the cache's clean-up removes only what tilebench made" {
    own_cache
    refused 'no constexpr' plan "${PROJECT[@]}" --set NONE=1
    mkdir cache/ascendc/build.backup
    touch cache/ascendc/{notes.txt,mine.so,build.backup/a.cpp}
    find cache/ascendc -exec touch -d '40 days ago' {} +
    refused 'does not define' plan --ascendc "$(mv AddCustom Moved && echo >Moved/op_kernel/add_custom.cpp && echo Moved)"
    [ "$(cd cache/ascendc && find . -type f -mtime +30 | sort | xargs)" = './build.backup/a.cpp ./mine.so ./notes.txt' ]
}

@test "a chip's macros come from its generation, whatever it is called" {
    adds_if '__NPU_ARCH__ == 3510 \&\& __CCE_AICORE__ == 310'
    sed -i 's/if (shape != /if (platform.GetSocVersion() != platform_ascendc::SocVersion::ASCEND950 || shape != /' $HOST
    check --target ascend950pr
    for name in my310p other; do
        printf '[SoCInfo]\nbase_chip=ascend950pr\n' >$name.ini
        check --target $name.ini
    done
}

@test "a source among the flags is built too, and UTF-16 is named as the cause" {
    adds_if 'right()' 'bool right();'
    echo 'bool right() { return true; }' >right.cpp
    goes_wrong_after 'sed -i s/true/false/ right.cpp' --cxxflags right.cpp
    iconv -t UTF-16 $KERNEL >saved && mv saved $KERNEL
    refused 'save it as UTF-8' check "${PROJECT[@]}"
}

@test "a fault is at the user's line under any folder name" {
    adds_if 'WAY' '#define WAY 1'
    folder='我的 "op" a\b'
    mv AddCustom "$folder"
    for compiler in g++ clang++; do
        CXX=$compiler run -1 tilebench check --ascendc "$folder" --dtype f32 --shape 8 --like add --set WAY=0
        [[ $output == *"$folder/op_kernel/add_custom.cpp:"*wrong-result* ]]
    done
}

@test "a missing family of calls is named, whichever error comes first" {
    sed -i '3a Unknown first;\nMc2InitTiling second;' $HOST
    refused "$HOST:5: error[unsupported]: tilebench lacks communication between chips" check "${PROJECT[@]}"
    sed -i '3a #include "tiling/hccl/hccl_tiling.h"' $HOST
    refused "$HOST:4: error[unsupported]: tilebench lacks communication" check "${PROJECT[@]}"
}

@test "a constant in the tiling function is the host's copy, and one may depend on the dtype" {
    sed -i '/^constexpr uint64_t TILE_NUM/d; s/^    uint64_t ubBytes;/& const uint64_t TILE_NUM = 8;/' $HOST
    adds_if 'TILE_NUM == 4' '#if ORIG_DTYPE_X == DT_FLOAT' 'constexpr int TILE_NUM = 8;' '#endif'
    tilebench plan --ascendc AddCustom --dtype f32 --shape 1024 --cores 1 --like add --set TILE_NUM=4 --json |
        jq -e '.status == "ok" and .tiling_data.tileLength == 256'
    check --set TILE_NUM=4
}
