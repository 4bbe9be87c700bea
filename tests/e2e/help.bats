#!/usr/bin/env bats
load common

FIXTURES=$ROOT/tests/e2e/fixtures

@test "every command's help has an example, and it runs" {
    local commands command example examples
    cp "$FIXTURES"/exec/launch/* .
    echo "#define VALUE 1" >>tiling.h # which their CMake file defines
    echo 'Type,Duration(us),Block Dim,Input Shapes,Input Data Types,Output Shapes,Output Data Types' \
        >kernel_details.csv
    for us in 2 4 8 16 32 64 128 256; do # as many groups as calibrate needs
        echo "Abs,$((us + 2)),48,${us}00000,FLOAT,${us}00000,FLOAT" >>kernel_details.csv
    done
    head -c 64 /dev/zero >x.bin
    # shellcheck disable=SC2016  # the script expands it
    echo '[[ -d $ASCEND_HOME_PATH ]]' >run.sh
    # The others use the project that `new` makes. Only the Python package runs `serve`.
    commands=$(tilebench --help | awk '/^  [a-z]/ && $1 != "new" && $1 != "serve" { print $1 }')
    for command in new $commands; do
        mapfile -t examples < <(tilebench "$command" --help | sed -n '/^Example:$/,/^$/s/^  //p')
        echo "$command has ${#examples[@]}"
        [[ ${#examples[@]} -gt 0 ]]
        for example in "${examples[@]}"; do
            echo "$example"
            [[ $example == "tilebench $command"* ]]
            bash -c "$example" >/dev/null
        done
    done
}

@test "the usual flags come first, and only once" {
    tilebench check --help >all
    sed -n '/^ Usual options/,/^$/p' all | grep -Eo '^ +--[a-z-]+' | xargs >usual
    [[ $(<usual) == '--ascendc --dtype --expect --like --policy --shape --spec --target' ]]
    [[ $(grep -Em1 '^ +--[a-z]' all) == *--ascendc=* && $(grep -c -e '--shape=' all) -eq 1 ]]
}

@test "a command lists no flag that it has no use for" {
    [[ $(tilebench new --help) != *@(--ascendc|--plugin|Ascend C:)* ]]
    [[ $(tilebench exec --help) == *--cxxflags* && $(tilebench exec --help) != *--expect* ]]
}

@test "the changelog opens with this version" {
    [[ "## $(tilebench --version | cut -d' ' -f2)" == "$(grep -m1 '^## ' "$ROOT/docs/changelog.md")" ]]
}
