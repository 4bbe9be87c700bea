#!/usr/bin/env bats
# The report on several runs.
load common
load reports

# scaled CONDITION FACTOR: multiplies the times of some points of standard input.
scaled() {
    jq -c "if .samples_s and ($1) then .samples_s[] *= $2 else . end"
}

@test "the page leads with what changed, workload by workload, as compare judges it" {
    synthetic '{shape: [range(1; 7) * 64], cores: [2]}' >old.jsonl
    scaled '.shape == [64] and .dtype == "f16"' 3 <old.jsonl |
        scaled '.shape == [128] and .dtype == "f16" and .policy == "ceil"' 2 |
        scaled '.shape == [192] and .dtype == "f32"' 0.5 |
        jq -c 'select(.shape != [256] or .dtype != "f16")' >new.jsonl
    report old.jsonl new.jsonl
    [[ $(grep -m1 '<h2' out/index.html) == *"Did my change help?"* ]]
    says "The new run, new.jsonl, against the old one, old.jsonl."
    says "2 of 12 workloads became slower, by up to 3.00×."
    says "1 of 12 workloads became faster, by up to 2.00×."
    says "1 of 12 workloads went missing."
    says "No clear change in 8 of 12 workloads."
    says "| add f16 64 | slower | 0.33× |"
    says "| 3 slower, 5 same"
    [[ $(values changes.1 "add f16 128") == "1 0.5" ]]
    for verdict in slower faster; do
        [[ $(grep -c "^workloads/.*html | .* | $verdict | [0-9.]*× | [0-9.]* to" seen.txt) -eq \
            $(tilebench compare old.jsonl new.jsonl --json | grep -c "\"$verdict\"") ]]
    done
    report new.jsonl old.jsonl
    says "2 of 12 workloads became faster, by up to 3.00×."
}

@test "a point that is now wrong or infeasible is a change" {
    synthetic '{policy: ["ceil"], tile: [4096]}' >old.jsonl
    jq -c 'if .cores == 8 and .shape == [16384] then .reason = "why" |
           .status = {f16: "wrong", f32: "infeasible"}[.dtype] else . end' old.jsonl >new.jsonl
    report old.jsonl new.jsonl
    says "1 of 4 workloads gave a wrong result."
    says "| add f32 16384 | infeasible | | | ceil, tile 4 KiB, 8 cores, 2 buffers: why"
    report new.jsonl old.jsonl
    says "| add f16 16384 | fixed |"
}

@test "runs that differ in one choice are compared point by point, and lack nothing" {
    synthetic >staged.jsonl
    synthetic '{speed: 2, point: {path: "direct"}}' >direct.jsonl
    report staged.jsonl direct.jsonl
    says "direct.jsonl (direct) against staged.jsonl (staged), with all else equal."
    says "4 of 4 workloads ran faster, by up to 2.00×."
    says "| 24 faster"
    run -1 grep -E 'Did my change|lack [0-9]|missing|The winners' seen.txt
}

@test "the advice comes from the faster version, or the one that is right, in either order" {
    synthetic '{speed: 2}' >fast.jsonl
    synthetic >slow.jsonl
    jq -c 'if .status then .status = "wrong" else . end' fast.jsonl >wrong.jsonl
    for files in "fast.jsonl slow.jsonl" "slow.jsonl fast.jsonl wrong.jsonl"; do
        # shellcheck disable=SC2086
        report $files
        says "Run: fast.jsonl, whose winners are 2.00× as fast as those of slow.jsonl."
        says "| add f32 16384 | balanced, tile 4 KiB, 2 cores, 2 buffers | 160 |"
    done
}

@test "sweeps that only overlap are no regression, and a part that is measured again lacks nothing" {
    synthetic '{tile: [4096]}' >policies.jsonl
    synthetic '{speed: 0.5, policy: ["ceil"], tile: [512, 1024, 2048, 4096], dtype: ["f32"]}' >tiles.jsonl
    report policies.jsonl tiles.jsonl
    run -1 grep -E '^index.html .*(Did my change|Which is faster|(became|ran) slower|missing)' seen.txt
    synthetic '{tile: [4096], shape: [16384], dtype: ["f32"]}' >part.jsonl
    report policies.jsonl part.jsonl
    says "No clear change in 1 of 1 workload."
    run -1 grep -E 'lack [0-9]|missing' seen.txt
}

@test "two runs with the same label or the same file name both appear" {
    synthetic '{run: {label: "x"}, cores: [2]}' >old.jsonl
    synthetic '{run: {label: "x"}, cores: [2], speed: 0.5}' >new.jsonl
    report old.jsonl new.jsonl
    says "The new run, x (new.jsonl), against the old one, x (old.jsonl)."
    says "4 of 4 workloads became slower"
    cat old.jsonl new.jsonl >both.jsonl
    report both.jsonl
    says "The new run, x (run 2), against the old one, x (run 1)."
    says "x (run 1)" add-f16-16384
    mkdir a b
    synthetic '{cores: [2]}' | tee a/run.jsonl >b/run.jsonl
    report a/run.jsonl b/run.jsonl
    says "The new run, b/run.jsonl, against the old one, a/run.jsonl."
}

@test "shards are one run, other hosts are not, and repeats count as they do in compare" {
    synthetic '{run: {label: "x"}, dtype: ["f16"], cores: [2]}' >1.jsonl
    synthetic '{run: {label: "x", machine: {host: "other"}}, dtype: ["f32"], cores: [2]}' >2.jsonl
    report 1.jsonl 2.jsonl
    run -1 grep 'Did my change' seen.txt
    says "host box and other"
    synthetic '{run: {label: "x", machine: {host: "other"}}, dtype: ["f16"], cores: [2]}' >2.jsonl
    report 1.jsonl 2.jsonl
    says "The new run, x on other, against the old one, x on box."
    says "The machines differ: host box and other"

    { synthetic '{cores: [2]}' && synthetic '{cores: [2], speed: 0.5}'; } >old.jsonl
    { synthetic '{cores: [2], speed: 0.5}' && synthetic '{cores: [2]}'; } >new.jsonl
    report old.jsonl new.jsonl
    says "No clear change in 4 of 4 workloads."
    says "36 points; the latest is shown"
}
