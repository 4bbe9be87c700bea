#!/usr/bin/env bats
# No command writes to a file that it read.
load common

FIXTURES=$ROOT/tests/e2e/fixtures
AXES=(--dtype f32 --shape 8 --cores 1)

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    head -c 32 /dev/zero | tee x.bin y.bin >golden.bin
    printf '[SoCInfo]\nai_core_cnt=8\nl2_size=0\n[AICoreSpec]\nub_size=196608\nubblock_size=32\ncube_freq=1800\n' >chip.ini
    jq -n '{type: "float32", shape: [8]} as $t |
        [{case_name: "c", op: "Add", input_desc: [$t + {value: "x.bin"}, $t], output_desc: [$t]}]' >cases.json
    cp "$FIXTURES/kernel_details.csv" profile.csv
}

# spares INPUT ARGUMENT...: the last argument is a flag for an output, which is given as the input
# itself, by another spelling, and by both kinds of link.
spares() {
    local input=$1 name
    shift
    cp "$input" before
    ln -sf "$input" soft.ini
    ln -f "$input" hard.ini
    for name in "$PWD/./$input" soft.ini hard.ini; do
        [[ $1 != calibrate || $name == *.ini ]] || continue
        run -2 tilebench "$@" "$name"
        [[ ${lines[-1]} == *"would overwrite the input $input"* ]]
        cmp before "$input"
    done
}

# writers_spare INPUT FLAG...: every command that takes workloads and writes a file.
writers_spare() {
    spares "$1" trace "${@:2}" -o
    spares "$1" sweep "${@:2}" --force -o
    spares "$1" sweep "${@:2}" --force --dry-run -o
    spares "$1" tune "${@:2}" --force --tile auto -o
}

@test "a platform file and a plug-in are spared by every writer" {
    build_plugin "$FIXTURES/uneven.c" uneven.so
    local given=(--target chip.ini --plugin uneven.so)
    for input in chip.ini uneven.so; do
        writers_spare "$input" --op add "${AXES[@]}" "${given[@]}"
        spares "$input" test cases.json "${given[@]}" --report
        spares "$input" run --op add "${AXES[@]}" --in x.bin,y.bin "${given[@]}" --out
        spares "$input" calibrate profile.csv "${given[@]}" --force -o
    done
}

@test "case files, their data, golden files and profiles are spared" {
    for input in cases.json x.bin; do
        writers_spare "$input" --cases cases.json --cores 1
        spares "$input" test cases.json --report
    done
    for input in y.bin golden.bin; do
        spares "$input" run --op add "${AXES[@]}" --in x.bin,y.bin --golden golden.bin --out
    done
    spares profile.csv calibrate profile.csv --force -o
    spares profile.csv sweep --profile profile.csv --top 1 --target ascend910b2 --estimate --force -o
}

@test "a project's sources and its --data are spared" {
    tilebench new ascendc add
    local given=(--ascendc add --data y=y.bin --expect 'x + y')
    for input in add/op_kernel/add.cpp add/op_host/add_tiling.h y.bin; do
        writers_spare "$input" "${given[@]}" "${AXES[@]}"
        spares "$input" test cases.json "${given[@]}" --report
        spares "$input" run "${given[@]}" "${AXES[@]}" --in x.bin,golden.bin --out
    done
}

@test "a header from outside the project is spared, though only the kernel's build reads it" {
    tilebench new ascendc add
    mkdir include
    echo '// mine' >include/mine.h
    sed -i '1i #include "mine.h"' add/op_kernel/add.cpp
    local given=(--ascendc add --cxxflags -Iinclude --expect 'x + y')
    writers_spare include/mine.h "${given[@]}" "${AXES[@]}"
    spares include/mine.h sweep "${given[@]}" "${AXES[@]}" --estimate --force -o
    spares include/mine.h tune "${given[@]}" "${AXES[@]}" --estimate --force -o
    spares include/mine.h test cases.json "${given[@]}" --report
    spares include/mine.h run "${given[@]}" "${AXES[@]}" --in x.bin,y.bin --out
}

@test "standard output is not added to an input" {
    cp "$ROOT/tests/fixtures/format-1.jsonl" run.jsonl
    local input command
    while read -r input command; do
        cp "$input" before
        run -2 bash -c "tilebench $command >>$input"
        [[ $output == *"would overwrite the input "* ]]
        cmp before "$input"
    done <<'END'
run.jsonl export run.jsonl
run.jsonl export - <run.jsonl
cases.json tune --cases cases.json --estimate --emit c
cases.json sweep --cases cases.json --estimate --force -o -
END
}

@test "a report does not move its run file aside" {
    mkdir out
    cp "$ROOT/tests/fixtures/format-1.jsonl" out/style.css
    refused "would overwrite the input out/style.css" report out/style.css --detail 0 -o out
    cmp "$ROOT/tests/fixtures/format-1.jsonl" out/style.css
}
