#!/usr/bin/env bats
# shellcheck disable=SC2154  # bats sets stderr
# `report -o DIR` replaces an earlier report, and loses nothing else.
load common
load made_runs

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    made_run '{}, {policy: "b", time: 2}' >run.jsonl
    made_run '{op: "other", status: "infeasible"}' >plotless.jsonl
}

contents() {
    find "$1" -type f -exec cksum {} + | sort
}

@test "a user's copy of a plot survives the next report" {
    tilebench report run.jsonl -o out --format pdf
    local scripts=(out/figures/*.gp)
    for ending in gp svg pdf; do cp "${scripts[0]%gp}$ending" out/figures/mine.$ending; done
    tilebench report plotless.jsonl -o out
    [[ $(cd out/figures && echo *) == "mine.gp mine.pdf mine.svg" ]]
}

@test "an edited file stays, or is set aside if its name is needed" {
    tilebench report run.jsonl -o out
    local scripts=(out/figures/*.gp)
    for n in 1 2; do
        echo "# edit $n" >>"${scripts[0]}"
        run -0 --separate-stderr tilebench report run.jsonl -o out
        [[ $stderr == *"is kept as '${scripts[0]}.~$n~'" ]]
        grep "edit $n" "${scripts[0]}.~$n~"
    done
    echo '# edit 3' >>"${scripts[0]}"
    tilebench report plotless.jsonl -o out
    grep 'edit 3' "${scripts[0]}"

    echo 'My page' >out/index.html
    refused "'out/index.html' is not part of a tilebench report" report run.jsonl -o out
    [[ $(<out/index.html) == 'My page' ]]
}

@test "a report that has no manifest is replaced, and kept" {
    mkdir out
    echo '<!-- Written by tilebench report 1.0.0 -->' | tee earlier out/report.md >out/index.html
    run -0 tilebench report plotless.jsonl -o out
    cmp earlier out/index.html.~1~
    grep -q other out/index.html
}

@test "a report that fails leaves the earlier one as it was" {
    tilebench report run.jsonl -o out
    contents out >before
    mkdir bin
    # shellcheck disable=SC2016
    printf '#!/bin/sh\ncase $3 in "set terminal"*) exit 0;; esac\nexit 1\n' >bin/gnuplot
    chmod +x bin/gnuplot
    PATH=$PWD/bin:$PATH refused "could not draw" report run.jsonl -o out
    contents out | cmp - before
    run -2 bash -c 'trap "" XFSZ; ulimit -f 1; tilebench report run.jsonl -o out'
    contents out | cmp - before
    run -2 flock out tilebench report run.jsonl -o out
    [[ $output == *"another tilebench is writing"* ]]
}
