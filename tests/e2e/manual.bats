#!/usr/bin/env bats
load common

# blocks LANGUAGE PAGE: the lines of the page's code blocks in that language, which is a pattern.
blocks() {
    awk -v fence="^\`\`\`($1)\$" '/^```/ { inside = $0 ~ fence; next } inside' "$ROOT/$2"
}

# as_pattern: matches the line on standard input, after a search of any length. With $varies, it
# matches any numbers, and of a table's row only the first column.
as_pattern() {
    local escape='s/[][\\.*^(){}?+|$]/\\&/g'
    if [[ -z ${varies:-} ]]; then
        sed "$escape; s/in [0-9]* checked runs/in [0-9]+ checked runs/"
    else
        sed -E "s/^ +//; s/  .*/  /; $escape"'; s/[0-9]+(\\\.[0-9]+)?( [num]?s\b)?/[0-9.]+( [num]?s)?/g
            s/  $/  [[:print:]]*/; s/^/ */'
    fi
}

# prints COMMAND [LINE...]: it prints just these lines, where "..." stands for any others. It exits
# with 1 if they show an error, and otherwise with 0.
prints() {
    local command=$1 line pattern=$'\n' expected=0 status=0 output
    shift
    for line; do
        [[ $line != *'error['* && $line != *FAULTY* ]] || expected=1
        if [[ $line == ... ]]; then
            pattern+=$'(.*\n)?'
        else
            pattern+=$(as_pattern <<<"$line")$'\n'
        fi
    done
    output=$(bash -c "$command" 2>&1) || status=$?
    # A slow machine shows progress, and ASan warns of the cores' separate stacks.
    output=$(sed '/% of the budget$/d; /WARNING: ASan .* makecontext/d' <<<"$output")
    printf '$ %s\n%s\nstatus %d\n' "$command" "$output" "$status"
    [[ $status -eq $expected && $'\n'${output:+$output$'\n'} =~ ^$pattern$ ]]
}

# follow PAGE: runs the `$ ` lines of its console blocks, and holds each to the lines under it.
follow() {
    local lines line step=() varies count=0
    # shellcheck disable=SC2016  # the backticks are Markdown's
    mapfile -t lines < <(sed -n '/^```console/,/^```$/p' "$ROOT/$1" | sed ':a; /\\$/ { N; s/\\\n//; ba; }')
    for line in "${lines[@]}"; do
        if [[ ($line == '$ '* || $line == '```') && ${#step[@]} -gt 0 ]]; then
            prints "${step[@]}"
            step=() count=$((count + 1))
        fi
        case $line in
        '```'*) varies=${line#'```console'} ;;
        *) step+=("${line#'$ '}") ;;
        esac
    done
    [[ $count -gt 0 ]]
}

# anchors FILE: those that its headings get.
anchors() {
    sed -n 's/^#\+ //p' "$1" | tr '[:upper:] ' '[:lower:]-' | tr -cd 'a-z0-9_\n-'
}

@test "the README's commands print what it shows" {
    follow README.md
}

@test "the tutorial's commands print what it shows" {
    follow docs/tutorial.md
    grep -q 'TILE_NUM = [1-4];' AddCustom/op_host/add_custom.cpp
    grep -q sound report/index.html
    jq -e '.traceEvents | length > 0' trace.json
}

@test "the other pages' commands print what they show" {
    blocks json docs/cases.md >sums.json
    follow docs/cases.md
    follow docs/debugging.md
    follow docs/policies.md
    follow docs/explain.md
    follow docs/matmul-object.md
}

@test "the page on checking an operator prints what it shows" {
    follow docs/checking-an-operator.md
}

@test "each translation has its page's commands and output" {
    diff <(blocks '.+' README.md | sed 's/ *#.*//') <(blocks '.+' docs/readme-zh.md | sed 's/ *#.*//')
    diff <(blocks '.+' docs/tutorial.md) <(blocks '.+' docs/tutorial-zh.md)
    [[ $(blocks '.+' docs/tutorial-zh.md) == *'tilebench tune'* ]]
}

@test "output that differs from a page is noticed" {
    prints 'seq 4' 1 ... 4
    run -1 prints 'seq 4' 1 3 4
    run -1 prints 'seq 4' ... 3
    run -1 prints 'echo abc' a.c
    run -1 prints 'echo unshown'
    run -1 prints false
    run -1 prints 'echo "error[gap]"' 'error[gap]'
    varies=yes prints 'echo "took 12 ms"; echo " a1  b"' 'took 1.5 us' 'a2   c'
    varies=yes run -1 prints 'echo "a1  b"' 'b1  b'
    varies=yes run -1 prints 'echo "took 12 ms"' 'takes 12 ms'
}

@test "every relative link leads to a file, and to a heading in it" {
    local page link file count=0
    for page in "$ROOT"/README.md "$ROOT"/docs/*.md; do
        while read -r link; do
            echo "$page: $link"
            file=$page
            [[ $link == '#'* ]] || file=${page%/*}/${link%%#*}
            [[ -e $file ]]
            [[ $link != *'#'* ]] || grep -qxF -- "${link#*#}" <(anchors "$file")
            count=$((count + 1))
        done < <(cmark-gfm --unsafe -e table "$page" | grep -oP '(href|src)="\K(?!https?:)[^"]+')
    done
    [[ $count -gt 20 ]]
}

@test "the README lists every page, and the code names only pages that exist" {
    cd "$ROOT"
    for page in docs/*.md; do
        grep -F "($page)" README.md
    done
    grep -rhoE 'docs/[a-z-]+\.md' bench kernels tiling scripts | sort -u | xargs ls
}
