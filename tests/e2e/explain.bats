#!/usr/bin/env bats
# Time by line and advice, for Ascend C; and what layouts cost a built-in operator.
load common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    tilebench new ascendc Sum >/dev/null
    cp -r Sum Turns
    # One core works before the cores meet, and the other after.
    sed -i 's/^        Add(z, x, y, count);/&\n        Twice(z, x, 0, 1000); SyncAll(); Twice(z, x, 1, 900); Add(z, x, y, count);/
        s/^private:/&\n    __aicore__ inline void Twice(LocalTensor<T> z, LocalTensor<T> x, int core, int n)\
        { while (GetBlockIdx() == core \&\& n--) Muls(z, x, T(2), tileLength); }/' Turns/op_kernel/*.cpp
    cp -r Sum Busy
    sed -i 's/^        Add(z, x, y, count);/&\n        for (volatile int i = 0; i < 5000; i++) {}/' Busy/op_kernel/*.cpp
}

# of PROJECT COMMAND FLAG...
of() {
    tilebench "$2" --ascendc "$BATS_FILE_TMPDIR/$1" --dtype f32 --shape 256K --target ascend910b2 "${@:3}"
}

@test "the first advice gives what it promised, and a sweep stores it" {
    of Sum explain --cores 2 --json >before
    line=$(grep -n ' Add(z' "$BATS_FILE_TMPDIR"/Sum/op_kernel/*.cpp | cut -d: -f1)
    jq -e --argjson line "$line" '.estimate_parts_us as $parts
        | (.lines[] | select(.line == $line and .pipe == "V")
           | .call == "Add" and .wait_us > 0 and (.busy_us / $parts.vector - 1 | fabs) < 1e-6)
          and (([.critical_path[].us] | add) / $parts.core - 1 | fabs) < 1e-6
          and (.advice | map(.estimate_us) | . == sort) and .advice[0].kind == "cores"' before
    cores=$(jq -r '.advice[0].change | capture("among (?<n>[0-9]+)").n' before)
    of Sum sweep --cores "2,$cores" --set TILE_NUM=1,8 --estimate -o run.jsonl >/dev/null
    jq -se --slurpfile before before '$before[0] as $b | map(select(.record == "point"))
        | (map(select(.cores > 2).estimate_us) | min / $b.advice[0].estimate_us - 1 | fabs) < 0.1
          and all(.estimate_flushed_us < .estimate_us and .lines[0].critical_us >= .lines[1].critical_us)
          and any(.advice == $b.advice[0].change and (.estimate_us / $b.estimate_us - 1 | fabs) < 1e-6)' run.jsonl
    tilebench export run.jsonl >/dev/null
}

@test "scalar code takes time, which is said to be assumed" {
    run -0 of Busy explain
    [[ $output == *"bound by scalar work"*"scalar code"*"assumed"*"Critical path: scalar "@(9?|100)%* ]]
}

@test "a core that waits for another keeps its true counts and times" {
    tilebench explain --ascendc "$BATS_FILE_TMPDIR/Turns" --dtype f32 --shape 16 --cores 2 --json |
        jq -e '(.lines[] | select(.call == "Muls" and .pipe == "V").calls) == 900'
}

@test "explain refuses what it cannot explain" {
    run -2 tilebench explain --op add --shape 1K --target ascend910b2
    [[ $output == *"needs an Ascend C project"* ]]
    run -2 tilebench explain --ascendc "$BATS_FILE_TMPDIR/Sum" --shape 1K --target host
    [[ $output == *"name one with --target"* ]]
    run -2 of Sum explain --ub 128
    [[ $output == *infeasible*"nothing to explain"* ]]
}

@test "a built-in operator pays for operands that are not contiguous" {
    for op in add softmax; do
        tilebench plan --op $op --dtype f32 --shape 4096x1024 --target ascend910b2 --cores 4 --json \
            --layout contiguous,transposed,strided |
            jq -se 'map(.estimate_us) as [$plain, $transposed, $strided]
                | $transposed > 1.1 * $plain and $strided > 1.4 * $plain'
    done
    tilebench plan --dtype f32 --shape 64Kx4+64Kx4,64Kx4+64Kx1 --target ascend910b2 --cores 1 --json |
        jq -se 'map(.estimate_parts_us.vector) | .[1] > 8 * .[0]'
}
