#!/usr/bin/env bats
load common

# blocks LANGUAGE PAGE: the lines of the page's code blocks in that language.
blocks() {
    awk -v fence="\`\`\`$1" '/^```/ { inside = $0 == fence; next } inside' "$ROOT/$2"
}

# prints COMMAND [LINE...]: it prints just these lines, where "..." stands for any others. It exits
# with 1 if they show an error, and otherwise with 0.
prints() {
    local command=$1 line pattern=$'\n' expected=0 status=0 output
    shift
    for line; do
        [[ $line != *'error['* ]] || expected=1
        if [[ $line == ... ]]; then
            pattern+=$'(.*\n)?'
        else
            # shellcheck disable=SC2001  # bash's own substitution has no & before 5.2
            pattern+=$(sed 's/[][\\.*^(){}?+|$]/\\&/g' <<<"$line")$'\n'
        fi
    done
    output=$(bash -c "$command" 2>&1) || status=$?
    output=$(sed '/% of the budget$/d' <<<"$output") # a slow machine shows progress
    printf '$ %s\n%s\nstatus %d\n' "$command" "$output" "$status"
    [[ $status -eq $expected && $'\n'${output:+$output$'\n'} =~ ^$pattern$ ]]
}

# follow PAGE: runs the `$ ` lines of its console blocks, and holds each to the lines under it.
follow() {
    local lines line step=()
    mapfile -t lines < <(blocks console "$1")
    [[ ${#lines[@]} -gt 0 ]]
    for line in "${lines[@]}"; do
        if [[ $line == '$ '* && ${#step[@]} -gt 0 ]]; then
            prints "${step[@]}"
            step=()
        fi
        step+=("${line#'$ '}")
    done
    prints "${step[@]}"
}

# anchors FILE: those that its headings get.
anchors() {
    sed -n 's/^#\+ //p' "$1" | tr '[:upper:] ' '[:lower:]-' | tr -cd 'a-z0-9_\n-'
}

@test "the README's commands print what it shows" {
    ln -s "$BUILD" build
    follow README.md
}

@test "the tutorial's commands print what it shows" {
    follow docs/tutorial.md
    grep -q TILE_NUM= report/index.html
    jq -e '.traceEvents | length > 0' trace.json
}

@test "the other pages' commands print what they show" {
    blocks json docs/cases.md >sums.json
    follow docs/cases.md
    follow docs/debugging.md
    follow docs/policies.md
}

@test "the page on checking an operator prints what it shows" {
    follow docs/checking-an-operator.md
}

@test "output that differs from a page is noticed" {
    prints 'seq 4' 1 ... 4
    run -1 prints 'seq 4' 1 3 4
    run -1 prints 'seq 4' ... 3
    run -1 prints 'echo abc' a.c
    run -1 prints 'echo unshown'
    run -1 prints false
    run -1 prints 'echo "error[gap]"' 'error[gap]'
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
