#!/usr/bin/env bats
# shellcheck disable=SC2154  # bats sets stderr
load common
load made_runs

@test "compare gives each policy a speedup, an interval and a verdict" {
    made_run '{}, {policy: "fast", time: 0.5}, {policy: "slow", time: 1.1},
        {policy: "twin", time: 1.01}, {policy: "none", status: "infeasible"}' >run.jsonl
    run -0 tilebench compare run.jsonl --json
    holds 'map([.baseline, .candidate, .verdict]) ==
        [["even", "fast", "faster"], ["even", "slow", "slower"], ["even", "twin", "same"]]'
    holds '.[0] | .speedup == 2 and .low <= 2 and .high >= 2 and .op == "add" and .shape == [1024]'
    run -0 tilebench compare run.jsonl --baseline ' FAST' --json
    holds '.[0] | .candidate == "even" and .speedup == 0.5'
}

@test "compare shows like against like, best tiles, a summary and the counted figures" {
    made_run '{tile: "256", time: 4}, {tile: "4096"},
        {policy: "b", tile: "256", time: 2}, {policy: "b", time: 8} | {cores_used: 2} + . +
        if .policy then {imbalance: 0.5, cores_idle: 1, copy_bytes: 256, ub_bytes: 65536}
        else {copy_bytes: 4096, ub_bytes: 1024} end' >run.jsonl
    run -0 tilebench compare run.jsonl
    [[ $output == *"b, tile 256 B vs 4 KiB"*"0.50x"*slower* ]]
    [[ $output == *"imbalance 50% vs 0%; idle cores 1 vs 0; small copies 256 B vs 4 KiB"* ]]
    [[ $output == *"UB 64 KiB (beyond L1) vs 1 KiB"* ]]
    grep -E '^b +0.50x +1 +0 +1 +0$' <<<"$output"
    run -0 tilebench compare run.jsonl --json
    holds 'map([.view, .speedup]) == [["like", 2], ["like", 0.125], ["best_tile", 0.5]]'
}

@test "compare takes any axis, and a baseline as the command line spells it" {
    made_run '{tile: ("256", "4096"), dtype: ("f32", "f16")}' >run.jsonl
    run -0 tilebench compare run.jsonl --by TILE --baseline 4KiB --json
    holds 'length == 2 and all(.baseline == "4096" and .basis == "paired")'
    run -0 tilebench compare run.jsonl --by dtype --baseline half --json
    holds 'length == 3 and all(.baseline == "f16" and .basis == "unpaired")'
}

@test "threads follow cores unless they were swept too" {
    made_run '{cores: 1, threads: 1}, {time: 0.5}' >run.jsonl
    run -0 tilebench compare run.jsonl --by cores --json
    holds 'length == 1 and .[0].speedup == 2'
    made_run '{cores: 1, threads: 1}, {time: 0.5}, {threads: 1}' >run.jsonl
    run -0 tilebench compare run.jsonl --by cores --json
    holds 'length == 1 and .[0].speedup == 1'
}

@test "hosts stay apart, and so do estimates and measurements" {
    made_run '{}, {policy: "b"}, ({estimate_us: 10}, {policy: "b", estimate_us: 9.8} |
        .estimated = true)' >run.jsonl
    made_run '{time: 2}, {policy: "b", time: 4}' '{machine: {host: "z"}}' >>run.jsonl
    run -0 tilebench compare run.jsonl --json
    holds 'map([.host, .basis, .verdict]) ==
        [["a", "paired", "same"], ["z", "paired", "slower"], ["a", "estimated", "same"]]'
    run -0 tilebench compare run.jsonl
    [[ $output == *"(measured on the host)"*"host z"*"(estimated for the NPU)"*"9.8 us"* ]]
    run -0 --separate-stderr tilebench compare run.jsonl --by host --json
    holds 'map(.speedup) == [0.25, 0.5]'
    run -0 --separate-stderr tilebench compare run.jsonl run.jsonl --json
    holds 'length == 6 and all(.speedup == 1)'
}

@test "a long table keeps its largest gaps" {
    made_run 'range(1; 31) | {shape: [.]}, {shape: [.], policy: "b", time: .}' >run.jsonl
    run -0 tilebench compare run.jsonl
    [[ ${lines[2]} == "add f32 30 "* && $output == *"and 10 more"* ]]
    [[ $(tilebench compare run.jsonl --all | grep -c '^add') -eq 30 ]]
}

@test "nothing to compare exits 2, and says why" {
    made_run '{}, {cores: 4}' >run.jsonl
    refused "one policy; --by can compare its cores" compare run.jsonl
    made_run '{cores: 3}' >other.jsonl
    run -2 tilebench compare run.jsonl other.jsonl
    [[ $output == *"nothing to compare: the runs share no point that is ok" ]]
    made_run '{status: "wrong"}' >run.jsonl
    run -2 tilebench compare run.jsonl
    [[ $output == *"wrong result"*"no point is ok" ]]
}

@test "between runs, drift is corrected and only a real slowdown fails" {
    made_run '{}' >old.jsonl
    made_run '{drift: 1.6}' >drifted.jsonl
    made_run '{time: 1.25}' >slow.jsonl
    run -0 tilebench compare old.jsonl drifted.jsonl --fail-on-regression 5 --json
    holds '.[0] | .verdict == "same" and .speedup == 1 and .raw_speedup == 0.625'
    run -3 tilebench compare old.jsonl slow.jsonl --fail-on-regression 24%
    [[ $output == *"0.80x"*slower* ]]
    tilebench compare old.jsonl slow.jsonl --fail-on-regression 26
    tilebench compare old.jsonl slow.jsonl
    tilebench compare slow.jsonl old.jsonl --fail-on-regression 0
}

@test "an unsteady machine widens the intervals, and joined runs give their best" {
    made_run 'range(1; 5) | {shape: [.]}' >old.jsonl
    made_run 'range(1; 5) | {shape: [.], time: 1.2, drift: (1 + . / 4)}' >unsteady.jsonl
    run -0 --separate-stderr tilebench compare old.jsonl unsteady.jsonl --json \
        --fail-on-regression 10
    holds 'length == 4 and all(.verdict == "unclear")'
    [[ $stderr == *"the machine was unsteady"*"too noisy to fail: 4" ]]

    made_run '{}, {time: 2}' >old.jsonl
    made_run '{time: 0.1}, {time: 1.25}, {time: 3}' >new.jsonl
    run -3 tilebench compare old.jsonl new.jsonl --fail-on-regression 20
    [[ $output == *"passed over: 1"*"0.80x"*"best of 2 runs"* ]]
    made_run '{status: "wrong"}, {}' >new.jsonl
    run -1 tilebench compare old.jsonl new.jsonl
}

@test "a point that is now wrong always fails" {
    made_run '{}' >old.jsonl
    made_run '{status: "wrong", reason: "element 7"}' >wrong.jsonl
    made_run '{status: "infeasible"}' >infeasible.jsonl
    run -1 tilebench compare old.jsonl wrong.jsonl
    [[ $output == *"element 7"* ]]
    run -3 tilebench compare old.jsonl wrong.jsonl --fail-on-regression 1000 --json
    [[ $output == *"add f32 1024 was ok and is now wrong"* ]]
    run -3 tilebench compare old.jsonl infeasible.jsonl --fail-on-regression 10
    tilebench compare wrong.jsonl old.jsonl --fail-on-regression 10
}

@test "unmatched points are listed, and other machines and settings are named" {
    made_run '{}, {cores: 4}' >old.jsonl
    made_run '{}, {cores: 8}' '{machine: {host: "z"}, settings: {repetitions: 3}}' >new.jsonl
    run -0 --separate-stderr tilebench compare old.jsonl new.jsonl
    [[ $output == *"only in the old"*"4 cores"*"only in the new"*"8 cores"* ]]
    [[ $stderr == *"machine: host a and z"*"settings: repetitions 10 and 3"* ]]
}

@test "compare refuses bad input with one line" {
    made_run '{}' >run.jsonl
    made_run '{cores: 4}' >other.jsonl
    sed '2s/"op"/op/' run.jsonl >damaged.jsonl
    : >empty.jsonl
    refused "name a run file" compare
    refused "missing.jsonl" compare missing.jsonl
    refused "Is a directory" compare .
    refused "holds no points" compare empty.jsonl
    refused "damaged.jsonl: line 2" compare damaged.jsonl
    refused "shorter than 16 MiB" compare /dev/zero
    refused "'colour' is not an axis; choose from op, dtype" compare run.jsonl --by colour
    refused "which has even" compare run.jsonl --baseline odd
    refused "needs two run files" compare run.jsonl --fail-on-regression 5
    refused "'-5' is not a percentage" compare run.jsonl run.jsonl --fail-on-regression -5
    refused "inside one run" compare run.jsonl run.jsonl --by tile
    refused "third file" compare run.jsonl run.jsonl run.jsonl
    refused "nothing to check" compare run.jsonl other.jsonl --fail-on-regression 5 --json
}

@test "a torn last line and repeated points are passed over with a warning" {
    made_run '{}, {policy: "b"}, {policy: "b", time: 2}, {policy: "c"}' | head -c -9 >run.jsonl
    run -0 --separate-stderr tilebench compare run.jsonl --json
    holds 'map(.speedup) == [0.5]'
    [[ $stderr == *"line 5 was cut short"*"passed over: 1" ]]
}

@test "the gate fails when the new run has lost what the old one had" {
    made_run '{}, {shape: [8]}, {cores: 4}, {estimated: true, estimate_us: 1},
        {cores: 8, status: "infeasible"}' >old.jsonl
    for line in 3 4 5; do
        sed ${line}d old.jsonl >new.jsonl
        run -3 tilebench compare old.jsonl new.jsonl --fail-on-regression 10
        [[ $output == *"missing from the new run: 1"* ]]
        tilebench compare old.jsonl new.jsonl
        tilebench compare new.jsonl old.jsonl --fail-on-regression 10
    done
    sed 6d old.jsonl >new.jsonl
    tilebench compare old.jsonl new.jsonl --fail-on-regression 10
}

@test "a wrong point of the new run fails, even if it is new or was wrong before" {
    made_run '{}' >old.jsonl
    made_run '{}, {shape: [8], status: "wrong"}' >new.jsonl
    run -1 tilebench compare old.jsonl new.jsonl --fail-on-regression 10
    run -1 tilebench compare new.jsonl new.jsonl --fail-on-regression 10
}

@test "a gap is explained by the cores at work and the passes over a row" {
    made_run '{cores_used: 2, passes: 1}, {policy: "b", time: 2, cores_used: 1, passes: 2}' >run.jsonl
    run -0 tilebench compare run.jsonl --json
    holds '.[0].counted == "busy cores 1 vs 2; passes over a row 2 vs 1"'
}
