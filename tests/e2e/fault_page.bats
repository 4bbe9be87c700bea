#!/usr/bin/env bats
# docs/faults.md holds its own examples. They all go into one project, which is built once.
load common

PAGE=$ROOT/docs/faults.md

# check_example OPERATOR NUMBER
check_example() {
    local call=(--shape 1000 --expect 'fabs(x)')
    [[ $1 == absolute ]] || call=(--shape 64x64 --cube-tiling usual)
    tilebench check --ascendc Shown --op "$1" --attr "example=$2" "${call[@]}" --cores 2 \
        --data-kind ordinary "${@:3}" </dev/null
}

@test "each example on the page of faults gives its message, and its mend gives none" {
    local op number name message limit count=0
    cp -r "$ROOT/tests/e2e/fixtures/ascendc/Shown" .
    python3 "$ROOT/tests/e2e/fault_page.py" "$PAGE" Shown >examples
    check_example absolute 0
    check_example product 0
    while IFS=$'\t' read -r op number name message; do
        limit=()
        [[ $name != endless-loop ]] || limit=(--time-limit 0.2)
        run -1 check_example "$op" "$number" "${limit[@]}"
        echo "$name: $output"
        [[ $message == *"error[$name]"* && $output == *"$message"* ]]
        count=$((count + 1))
    done <examples
    [[ $count -eq $(grep -c '^### ' "$PAGE") ]]
}

@test "the page of faults has every name that the machine raises" {
    local names name
    names=$(grep -rhoP 'tb_ac_(fault|fail|give_up)\(\w+, "\K[a-z0-9-]+' "$ROOT/kernels/machine" | sort -u)
    [[ $names == *race* ]]
    for name in $names; do
        grep -E "^(### $name\$|\| \`$name\`)" "$PAGE"
    done
}
