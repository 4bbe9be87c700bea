#!/usr/bin/env bats
# The report on a user's own operator, from made-up estimates.
# shellcheck disable=SC2016  # the variables are jq's
load common
load reports

# own POINTS: a run file with these fields, a jq expression, in two workloads. `time` scales them.
own() {
    jq -nc '{record: "run", format: 1}'
    jq -nc '(1000, 8000) as $n | ('"$1"') | {record: "point", op: "mine", dtype: "f16", shape: [$n],
        target: "ascend910b2", policy: "own", tile: "auto", cores: 48, status: "ok", bytes: (6 * $n),
        estimated: true, bottleneck: "the copies in", estimate_us: (.time * $n / 100)} + . | del(.time)'
}

@test "versions get a table and a plot, and the fastest is advised wherever it was named" {
    own '{version: "norm_b", time: 1}, {version: "norm_a", time: 2},
         {version: "norm_c", time: 0.5, status: "wrong", reason: "race"}' >run.jsonl
    report run.jsonl
    [[ $(grep -m1 '<h2' out/index.html) == *"Which version is the fastest?"* ]]
    says "| mine f16 8000 on ascend910b2 | 80 us | 160 us (0.50x) | wrong | norm_b"
    [[ $(values estimated-versions version) == "0 1 1 0.5 2 nan 0 1 1 0.5 2 nan" ]]
    grep -q "tick_text.2. = 'a'" out/figures/estimated-versions.gp
    shows report.md "mine on ascend910b2: norm_b"
    run -1 grep -E '^index.html .*(A policy is|tutorial)' seen.txt

    own '{version: ("first", "two_buffers_long", "two_buffers_short"), time: 1}' >long.jsonl
    report long.jsonl
    grep -q '….*_long<' out/figures/estimated-versions.svg
}

@test "the first page has the gain over the source, and a curve for each constant and field" {
    own '{as_written: true, time: 3}, ({n: (1, 2, 4), len: (64, 128)} |
         {set: {N: .n}, tiling: {len}, time: (.n * 128 / .len)})' >run.jsonl
    report run.jsonl
    says "3.00× as fast as the source as it is."
    shows report.md "mine on ascend910b2: N=1, "
    [[ $(values estimated-mine-on-ascend910b2.set-1 "f16 8000") == "1 1 2 0.5 4 0.25" ]]
    [[ $(values estimated-mine-on-ascend910b2.tiling-1 "f16 1000") == "64 0.5 128 1" ]]
    sed '/id="workloads"/q' out/index.html | grep -q 'set-1.svg'

    grep -v as_written run.jsonl >sweep.jsonl
    report sweep.jsonl
    says "Gain unknown: the run lacks the source as it is"
}

@test "the first page has the longest workload's bottleneck, next change and time by line" {
    own '{as_written: true, time: 1, advice: "remove <b>it</b>", advice_estimate_us: ($n / 200),
          lines: [{line: 7, call: "DataCopy", pipe: "MTE2", critical_us: ($n / 400)},
                  {line: 9, call: "Add", pipe: "V", critical_us: 0}] |
                 map(. + {file: "op_kernel/mine.cpp", busy_us: 1, wait_us: 1})}' >run.jsonl
    report run.jsonl
    says "80 us is the estimate for mine f16 8000"
    says "Bound by the copies in."
    says "Try next: remove <b>it</b>. The estimate falls to 40 us."
    says "| mine.cpp:7 | DataCopy on MTE2 | 20 us"
    run -1 grep -F mine.cpp:9 seen.txt
}

@test "the advice has the least total time, though another has the better mean ratio" {
    own '{set: {N: 1}, time: (if $n == 1000 then 1 else 2 end)},
         {set: {N: 2}, time: (if $n == 1000 then 3 else 1 end)}' >run.jsonl
    report run.jsonl
    shows report.md "mine on ascend910b2: N=2"
}

@test "no plot is of one dot" {
    own '{as_written: true, time: 1}' | head -2 >run.jsonl
    report run.jsonl
    says "no other constants or cores in this run beat it"
    [[ ! -e out/figures ]]
}
