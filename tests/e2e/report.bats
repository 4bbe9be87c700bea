#!/usr/bin/env bats
# The report on one run.
load common
load reports

@test "the front page says what to use, how sure that is, and what it gains" {
    synthetic '{tutorial: true}' >run.jsonl
    report run.jsonl
    says "4 workloads · 96 points measured on Made-up CPU"
    shows report.md "add: balanced (safe choice)"
    shows index.html "4 KiB tile 2 cores 2 buffers"
    says "1.25× as fast as the tutorial's tiling."
    says "Best in 4 of 4 workloads."
    says "Ties: none. Next is ceil, at 0.80× its speed."
    says "| add f32 1048576 | balanced, tile 4 KiB, 2 cores, 2 buffers | 80.0 | 80% | 1.25× |"
    for term in "A policy is" "The UB (Unified Buffer) is" "The limit is"; do says "$term"; done
    says "do not predict an NPU's"
}

@test "a tile that the policy chose is given as a size, and ties are named" {
    synthetic '{policy: ["ceil", "coarse", "cyclic"], tile: [4096], point: {tile: "auto"}}' |
        jq -c 'if .policy == "cyclic" then .plan_id += "c" else . end' >run.jsonl
    report run.jsonl
    shows index.html "4 KiB tile (auto)"
    says "Ties: coarse (same plans); cyclic."
    says "| ceil, tile 4 KiB (auto), 2 cores, 2 buffers | 64.0 | 64% | coarse, cyclic"
    says "Gain unknown"
    says "| ceil, coarse | tile 4 KiB (auto), 2 cores, 2 buffers | winner |" add-f16-16384
    run -1 grep 'tile auto' <(grep -v '\$ ' seen.txt)
}

@test "the advice runs every workload, is never wrong, and admits where it loses" {
    synthetic '{policy: ["balanced", "ceil", "coarse", "even"], tile: [4096], cores: [2],
                tutorial: true}' | jq -c '
        if .dtype != "f32" or .shape != [16384] then .
        elif .policy == "balanced" then .status = "wrong" | .reason = "element 7 is 1, not 2"
        elif .policy == "even" then .status = "infeasible"
        elif .policy == "ceil" then .samples_s[] *= 2 else . end' >run.jsonl
    report run.jsonl
    shows report.md "add: coarse (varies by shape)"
    says "in 1 of 4 workloads. At worst 0.80× the winner's speed"
    says "no clear gain. The latter cannot run 1 of 4 workloads."
    grep -m1 '^- ' out/report.md | grep -F '1 point gave a wrong result in [add f32 16384]'
    says "element 7 is 1, not 2"
    says "| add f32 16384 | 1 WRONG; coarse"
}

@test "only the tutorial's own tiles are called the tutorial's, and a loss to them is a loss" {
    synthetic >run.jsonl
    report run.jsonl
    says "Gain unknown"
    synthetic '{tutorial: true, tile: [4096], policy: ["even", "ceil"]}' | jq -c '
        if .policy != "even" then . elif .shape == [16384] then .samples_s[] /= 2
        else .status = "infeasible" | .reason = "UB overflow on \(.cores)" end' >run.jsonl
    report run.jsonl
    says "0.50× as fast as the tutorial's tiling (0.50 to 0.50), which is a loss."
    jq -c 'select(.shape != [16384])' run.jsonl >large.jsonl
    report large.jsonl
    says "It runs where the tutorial's tiling cannot: UB overflow on 8."
}

@test "a choice is not safe if its worst interval is wide, or if the run was interrupted" {
    synthetic '{policy: ["ceil", "balanced"], tile: [4096], cores: [2]}' | jq -c '
        if .policy == "ceil" and .shape == [16384] and .dtype == "f32" then
            .samples_s |= [to_entries[] | .value * (if .key % 2 == 0 then 0.72 else 0.86 end)]
        else . end' >run.jsonl
    report run.jsonl
    says "Within 5% of the best in 4 of 4 workloads."
    shows report.md "add: balanced (good for most)"
    synthetic '{run: {planned_points: 500}}' >run.jsonl
    tilebench report run.jsonl -o out
    grep -F "add: balanced (run incomplete)" out/report.md
}

@test "every workload has a page and plots, which hold the run's values and marks" {
    synthetic '{cores: [1, 2, 4, 8]}' >run.jsonl
    report run.jsonl
    for workload in add-f{16,32}-{16384,1048576}; do
        grep -q "href=\"workloads/$workload.html\"" out/index.html
        for plot in policies tile cores; do
            grep -q "src=\"../figures/$workload.$plot.svg\"" "out/workloads/$workload.html"
        done
    done
    [[ $(values add-f32-16384.policies "ceil, even") == "1 0.8" ]]
    [[ $(values add-f32-16384.tile balanced) == "1024 0.5 4096 1 65536 0.5" ]]
    [[ $(values add-f32-16384.tile "ceil, even") == "1024 0.4 4096 0.8 65536 0.4" ]]
    [[ $(values add-f32-16384.cores "ceil, even") == "1 0.4 2 0.8 4 0.72 8 0.72" ]]
    [[ $(values add.2.size winner) == "196608 80 12582912 80" ]]
    [[ $(values add.2.size limit) == "196608 100 12582912 100" ]]
    [[ $(values add.tile tile) == "0 0.5 0 0.5 0 0.5 0 0.5 1 1 1 1 1 1 1 1 2 0.5 2 0.5 2 0.5 2 0.5" ]]
    [[ $(values add.overall "ceil, even") == "1 0.8" ]]
    shows figures/add-f32-16384.tile.svg L1
    shows figures/add.2.size.svg L3
    says "elements do not divide into whole tiles | $ tilebench sweep" add-f32-16384
}

@test "any other field that varies gets its rows in a plot" {
    synthetic '{cores: [2]}' | jq -c '., (select(.samples_s) | .path = "direct" | .samples_s[] /= 2)' \
        >run.jsonl
    report run.jsonl
    shows report.md "add: balanced, direct"
    [[ $(values add-f32-16384.choices staged) == "1 0.5" ]]
}

@test "the winning plan is drawn with its tails and idle cores" {
    synthetic '{cores: [8], point: {shares: "2*4096/128/128 1*3000/128/128", cores_used: 3,
                                    cores_idle: 5}}' >run.jsonl
    report run.jsonl
    says "cores 0–1" add-f32-16384
    says "3000 elements in 24 tiles of 128, the last of 56" add-f32-16384
    says "idle" add-f32-16384
    [[ $(grep -o 'class="tail"' out/workloads/add-f32-16384.html | wc -l) -eq 1 ]]
}

@test "a row's GB/s and its ratio agree, although the recheck overturned the first rounds" {
    synthetic '{policy: ["balanced", "ceil"], tile: [4096], cores: [2]}' |
        jq -c 'if .policy then .recheck_samples_s = [range(5) as $_ |
               if .policy == "ceil" then 1 else 2 end] else . end' >run.jsonl
    report run.jsonl
    says "| ceil | tile 4 KiB, 2 cores, 2 buffers | winner | 64.0 | 1.00× |" add-f32-16384
    says "| balanced | tile 4 KiB, 2 cores, 2 buffers | slower | 32.0 | 0.50× |" add-f32-16384
}

@test "a policy has the same style in every report" {
    for policies in '["balanced"]' '["auto", "balanced", "a_plugin"]'; do
        synthetic "{policy: $policies, dtype: [\"f32\"], shape: [64]}" >run.jsonl
        report run.jsonl
        grep -q "^key_at.* = 2\.0*; key_text.* = 'balanced'" out/figures/*.tile.gp
    done
}

@test "figures fit a phone with text of 12 pixels or more, and the pages have no script" {
    synthetic >run.jsonl
    report run.jsonl
    [[ $(grep -oh 'viewBox="0 0 [0-9]*' out/figures/*.svg | sort -u) == *" 360" ]]
    [[ $(grep -oh 'font-size="[0-9]*' out/figures/*.svg | sort -u | head -1) == *'"12' ]]
    run -1 grep -ri '<script' out
    for figure in out/figures/*.svg; do grep -q 'prefers-color-scheme: dark' "$figure"; done
}

@test "png and pdf come on request, and a plot's script draws it again alone" {
    synthetic '{dtype: ["f32"]}' >run.jsonl
    report run.jsonl --format ' PNG, pdf' --detail 1
    [[ $(echo out/figures/*.policies.svg) == out/figures/add-f32-1048576.policies.svg ]]
    cd out/figures
    for svg in *.svg; do
        [[ $(head -c4 "${svg%svg}png" | tail -c3) == PNG && $(head -c4 "${svg%svg}pdf") == %PDF ]]
    done
    mv add.tile.png before
    gnuplot -e "format = 'png'" add.tile.gp
    cmp add.tile.png before
}

@test "a run of one point, and one with no more fields than the format requires" {
    synthetic '{dtype: ["f32"], shape: [64], policy: ["ceil"], tile: [4096], cores: [1]}' >run.jsonl
    report run.jsonl
    says "nothing else ran"
    [[ $(values add-f32-64.policies "the limit") == "1 1.5625" ]]
    printf '%s\n' '{"record":"run","format":1}' \
        '{"record":"point","op":"add","dtype":"f32","shape":[8],"status":"ok","bytes":96,"samples_s":[1e-8]}' \
        '{"record":"point","op":"add","dtype":"f32","shape":[0],"status":"ok","bytes":0,"samples_s":[1e-8]}' \
        >run.jsonl
    report run.jsonl
    says "| add f32 8 | | 9.60 |"
    says "Perhaps not complete."
}

@test "a run with nothing feasible gives its reasons and no plot" {
    synthetic '{policy: ["even"], tile: [65536]}' >run.jsonl
    report run.jsonl
    says "nothing ran"
    says "16384 elements do not divide" add-f16-16384
    [[ ! -e out/figures ]]
}

@test "wide intervals lower the certainty, and flags are counted" {
    synthetic '{policy: ["ceil"], point: {flags: ["noisy", "throttled"]}}' |
        jq -c 'if .tile_bytes == 4096 then .samples_s[:5] |= map(. / 2) else . end' >run.jsonl
    report run.jsonl
    says "too noisy"
    says "36 were throttled by a CPU quota"
}

@test "estimates have a verdict and a method of their own, and change no measured figure" {
    synthetic '{cores: [1, 8], point: {estimated: true, target: "ascend910b2"}}' >estimates.jsonl
    report estimates.jsonl
    shows report.md "add on ascend910b2: balanced (estimated, calibrated)"
    says "How it was estimated"
    run -1 grep -iE '\.(html|md) .*(measured|timed|rounds|verified|the limit)' seen.txt
    for plot in out/figures/*.svg; do grep -q 'estimated, not measured' "$plot"; done

    synthetic >run.jsonl
    report run.jsonl
    cat out/figures/*.dat >measured
    cat estimates.jsonl >>run.jsonl
    report run.jsonl
    says "Estimated for an NPU"
    rm out/figures/estimated-*
    cat out/figures/*.dat | cmp - measured
}

@test "a large run folds its index, and still links every workload" {
    synthetic '{dtype: ["f32"], shape: [range(1; 81) * 64], tile: [1024, 4096], cores: [1],
                policy: ["ceil"]}' >run.jsonl
    tilebench report run.jsonl -o out
    [[ $(grep -o 'href="workloads/[^"]*' out/index.html | sort -u | wc -l) -eq 80 ]]
    [[ $(find out/figures -name '*.tile.svg' -size +0 | wc -l) -eq 82 ]] # one is on the front page
    grep -q '24 of 80 workloads' out/index.html
    grep -A1 '<details >' out/index.html | grep -q '80 workloads'
}

@test "names that make one file name still get a page each" {
    synthetic '{op: ["a b", "A+B", "中"], dtype: ["f32"], shape: [64], cores: [1]}' >run.jsonl
    report run.jsonl
    [[ $(find out/workloads -name '*.html' | wc -l) -eq 3 ]]
}

# shellcheck disable=SC2016
@test "labels, names and file names stay text, in any locale" {
    local texts=('<script>x</script>' '`touch ran`' "a'b\"c\\" '_a_ *b* @c {d} %s%n' '=1+1 中文|[a](b)'
        '&#x0; ]]> \U+41' '$(touch ran) $x$')
    for text in "${texts[@]}"; do
        text=$text synthetic '{run: {label: env.text, command: [env.text]}, policy: ["even", env.text],
                               dtype: ["f32"], shape: [64], cores: [1]}' >"${text//\//}.jsonl"
        text=$text synthetic '{op: [env.text], dtype: ["f32"], shape: [64], cores: [1]}' >"+${text//\//}"
        LC_ALL=C report "./${text//\//}.jsonl" "+${text//\//}"
        says "$text"
        says "+${text//\//}"
        grep '^figures' seen.txt | grep -qF -- "$text"
    done
    [[ -z $(find . -name ran) ]]
}

@test "control characters, and file names that are not UTF-8, break nothing" {
    synthetic '{policy: ["a\nsystem \"touch ran\"\r\u001b\uffff"], cores: [1]}' >$'caf\xe9\n.jsonl'
    report caf*
    [[ -z $(find . -name ran) ]]
}

@test "bad input is refused before anything is written" {
    synthetic >run.jsonl
    refused "name a run file" report -o out
    refused "-o DIR" report run.jsonl
    refused "'gone.jsonl'" report run.jsonl gone.jsonl -o out
    refused "'gif' is not a format of plots; choose from svg, png, pdf" report run.jsonl -o out --format gif
    refused "--detail '-1' is not" report run.jsonl -o out --detail -1
    refused "'run.jsonl/out': Not a directory" report run.jsonl -o run.jsonl/out
    [[ ! -e out ]]
}

@test "a missing or broken gnuplot is named before any file is read" {
    mkdir bin
    run -2 env PATH="$PWD/bin" "$BUILD/tilebench" report gone.jsonl -o out
    [[ $output == *"cannot run gnuplot"*gnuplot-nox* ]]
    ln -s "$(type -P false)" bin/gnuplot
    PATH=$PWD/bin:$PATH refused "cannot draw svg" report gone.jsonl -o out
}
