#!/usr/bin/env bats
load common

# Runs the page's `$ ` lines in this shell. The lines under each must be in its output, and it must
# fail exactly if they show an error.
@test "the tutorial's commands do what it says" {
    local line command status=0 expected=0 count=0
    while IFS= read -r line <&4; do
        if [[ $line == '$ '* ]]; then
            [[ $status -eq $expected ]]
            command=${line#'$ '} status=0 expected=0 count=$((count + 1))
            eval "$command" >"$BATS_FILE_TMPDIR/output" 2>&1 || status=$?
            echo "\$ $command: status $status" && cat "$BATS_FILE_TMPDIR/output"
        else
            grep -qF -- "$line" "$BATS_FILE_TMPDIR/output"
            [[ $line != *'error['* ]] || expected=1
        fi
    done 4< <(awk '/^```/ { inside = $0 == "```console"; next } inside' "$ROOT/docs/tutorial.md")
    [[ $status -eq $expected && $count -ge 13 ]]
    grep -q TILE_NUM= report/index.html
}
