#!/usr/bin/env bats
# From real sweeps to their pages, and back.
load measuring
load reports

# The commands that a page of the last report prints, each once.
commands_of() {
    grep "^$1 " seen.txt | sed -n 's/.*\$ \(tilebench .*\)/\1/p' | sort -u
}

# The workload and configuration of each point in some run files, and its status.
identities() {
    jq -c 'select(.record == "point") | to_entries | .[:map(.key) | index("status") + 1] |
           from_entries' "$@" | sort
}

# Each point's command gives just that point again, and the sweep's gives them all.
repeats() {
    local command count=0
    report "$1"
    while read -r command; do
        count=$((count + 1))
        bash -c "$command -o point-$count.jsonl" || grep -q '"status":"infeasible"' "point-$count.jsonl"
    done < <(commands_of 'workloads/[^ ]*html')
    diff <(identities "$1") <(identities point-*.jsonl)
    [[ $(commands_of index.html) == "$(commands_of report.md)" ]]
    bash -c "$(commands_of index.html)"
    rm point-*.jsonl
}

@test "a real slowdown is found on the page" {
    local side repeats=1
    for side in old new; do
        build_plugin "$ROOT/tests/e2e/fixtures/squares.c" $side.so -DREPEATS=$repeats
        tilebench sweep --plugin ./$side.so --op steady,slowed --dtype f32 --shape 16K --cores 1 \
            --policy balanced --tile 4K --repetitions 30 --min-time 50us -o $side.jsonl
        repeats=200
    done
    report old.jsonl new.jsonl
    grep -m1 '^index.html | s[a-z]* f32' seen.txt | grep -F '| slowed f32 16384 | slower | 0.'
}

@test "every command that a page prints runs, and repeats its point" {
    build_plugin "$ROOT/tests/e2e/fixtures/squares.c" 'my plugin.so'
    tilebench sweep --plugin './my plugin.so' --op steady,add,stack --attr alpha=2 --dim -1 \
        --dtype=f32 --shap 3x67 --pol even,ceil --tile 1K --cores 2 --path staged,direct \
        "${QUICK[@]}" --label "it's" --force -orun.jsonl
    points run.jsonl 'any(.status == "infeasible")'
    repeats run.jsonl
    diff <(identities run.jsonl) <(identities tilebench-*.jsonl)
}

@test "so do those of estimates, of a resumed sweep and of tune" {
    tilebench sweep --estimate --op add --dtype f16 --shape 1999 --policy even,auto --tile auto \
        --cores 8 --ub 64K --resume --output=estimates.jsonl
    repeats estimates.jsonl
    tilebench tune --op add --shape 4K --policy even,auto --tile auto --cores 1 --buffers 2 \
        --budget 10 --json "${QUICK[@]}" -o tuned.jsonl
    repeats tuned.jsonl
}

@test "the terminal and the page name the same winner" {
    local flags workload winner
    for flags in "--cores 1,2 ${QUICK[*]}" "--cores 1..48 --estimate"; do
        # shellcheck disable=SC2086
        tilebench sweep --op add --dtype f16,f32 --shape 1999,8x2048 --tile 1K,auto $flags \
            -o run.jsonl --force >terminal.txt
        report run.jsonl
        [[ $(grep -c '^add' terminal.txt) -eq 4 ]]
        while IFS='|' read -r workload winner _; do
            says "| ${workload% on *} | $winner |"
        done < <(sed -n '/^add/s/   */|/gp' terminal.txt)

        # shellcheck disable=SC2086
        tilebench tune --op add --shape 8x2048 --policy ceil,cyclic --tile 256,512 $flags \
            -o run.jsonl --force >terminal.txt
        report run.jsonl
        says "| add f32 8x2048 | $(sed -n 's/^  best  *//p' terminal.txt) |"
    done
}

@test "an interrupted sweep does not look complete, until it is resumed" {
    small_sweep --shape 1K,2K,4K -o whole.jsonl
    head -n 3 whole.jsonl >run.jsonl
    run -0 tilebench report run.jsonl -o out
    [[ $output == *"interrupted: it has 2 of its 3 points"* ]]
    read_report
    grep -m1 '^- ' out/report.md | grep -F 'This run is incomplete.'
    says "it has 2 of its 3 points"
    small_sweep --shape 1K,2K,4K -o run.jsonl --resume
    report run.jsonl
    says "Every point that was asked for is here."

    small_sweep --shape 1K..16K -o run.jsonl --resume
    report run.jsonl
    says "Every point that was asked for is here."
    run -2 tilebench compare <(head -n -1 run.jsonl)
    [[ $output == *"it has 4 of its 5 points"* ]]

    tilebench tune --op add --shape 1K,2K --estimate -o tuned.jsonl
    run -0 tilebench compare <(jq -c 'select(.batch != 1)' tuned.jsonl)
    [[ $output == *"it has 1 of its 2 workloads"* ]]
}

@test "identical plans are timed once, and share a row" {
    small_sweep --policy even,ceil,cyclic -o run.jsonl
    points run.jsonl 'map(.plan_id) | .[0] == .[1] and .[0] != .[2]'
    points run.jsonl 'map(.samples_s) | .[0] == .[1] and .[0] != .[2]'
    points run.jsonl 'map(.shares) == ["2*2048/256/256", "2*2048/256/256", "2*2048/256/512"]'
    report run.jsonl
    says "| ceil, even | tile 1 KiB" add-f32-4096
    says "2048 elements in 8 tiles of 256" add-f32-4096
    small_sweep --policy even,ceil --time-identical -o each.jsonl
    points each.jsonl '.[0].samples_s != .[1].samples_s'
    small_sweep --path staged,direct --threads 1,2 --buffers 1,2 -o other.jsonl
    points other.jsonl 'map(.samples_s) | unique | length == 8'
}

@test "a plan for rows is drawn by rows and columns, and its commands run" {
    small_sweep --op rms_norm --shape 3x4000 --dtype f32+bf16,f32 --split 2 --tile 2K -o run.jsonl
    repeats run.jsonl
    local page=(out/workloads/rms_norm-f32-3x*.html)
    grep -q '3 rows in 3 tiles of 1' "${page[0]}"
    grep -q '2 cores share it, in 2 passes' "${page[0]}"
    grep -q '2000 columns in 4 tiles of 512, the last of 464' "${page[0]}"
}

@test "the ready sweeps for rows and for a profile give reports whose commands run" {
    export BUILD
    "$ROOT/scripts/sweep-rows.sh" --shape 3x64 --cores 2 --tile auto "${QUICK[@]}" -o rows.jsonl
    points rows.jsonl 'map(select(.status == "ok").op) | unique | length == 4'
    "$ROOT/scripts/sweep-profile.sh" "$ROOT/tests/e2e/fixtures/kernel_details.csv" --policy auto \
        --tile auto --cores all --buffers 2 -o profile.jsonl
    points profile.jsonl 'length > 1 and all(.estimated)'
    repeats profile.jsonl
    run -2 "$ROOT/scripts/sweep-profile.sh" --top 3
}

@test "the ready sweep for a project gives a page that admits what was not compared" {
    export BUILD
    tilebench new ascendc mine
    rm mine/spec.py
    run -0 "$ROOT/scripts/sweep-ascendc.sh" mine --shape 1999 --dtype f16 "${QUICK[@]}" -o run.jsonl
    [[ $output == *"7 of 7 points were compared with nothing"* ]]
    report run.jsonl
    grep -E '^### mine planned for ascend910b2: (as it is|[0-9]+ cores?) \(not verified\)' "$(find . -name report.md)"
    run -1 grep -F 'Verified.' seen.txt

    "$ROOT/scripts/sweep-ascendc.sh" mine --shape 1999 --dtype f16 --cores 2 --expect 'x + y' \
        --set BUFFER_NUM=1,2 --set TILE_NUM=4 "${QUICK[@]}" -o checked.jsonl
    repeats checked.jsonl
    says "Verified."
    says "mean copy"
    grep -E 'Ties:.*BUFFER_NUM=[12], ?TILE_NUM=4' seen.txt
}
