# Reports, and made-up runs whose right answers fixtures/synthetic_run.jq states.

# synthetic [AXES]: a run file, with these axes in place of the usual ones.
synthetic() {
    jq -nc -f "$ROOT/tests/e2e/fixtures/synthetic_run.jq" --argjson axes "$(jq -n "${1:-null}")"
}

# report ARGUMENT...: writes out/, with no warning, no broken link and no malformed page or plot.
# Its text goes to seen.txt.
report() {
    tilebench report "$@" -o out >printed.txt 2>&1
    [[ $(<printed.txt) == out/index.html ]]
    read_report
}

read_report() {
    python3 "$ROOT/tests/e2e/read_report.py" out >seen.txt
}

# says TEXT [WORKLOAD]: the front page, or that workload's, says this in HTML and in Markdown.
says() {
    local html=index.html markdown=report.md
    [[ -z ${2:-} ]] || html=workloads/$2.html markdown=workloads/$2.md
    shows "$html" "$1" && shows "$markdown" "$1"
}

# shows FILE TEXT
shows() {
    grep "^$1 " seen.txt | grep -qF -- "$2" || { grep "^$1 " seen.txt | head -60 && false; }
}

# values PLOT SERIES: the first two columns of a series.
values() {
    awk -v RS= -v name="# '$2'" 'index($0, name) == 1' "out/figures/$1.dat" |
        awk '!/^#/ { print $1, $2 }' | xargs
}
