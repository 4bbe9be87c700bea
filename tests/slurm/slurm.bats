#!/usr/bin/env bats
# Needs a cluster: run it with `make test-slurm`.
load ../e2e/common

FLAGS=(--op add --dtype 'f16,f32' --shape '1K,4K' --policy 'even,cyclic' --tile 1K --cores 2)

submit() {
    TILEBENCH=${TILEBENCH:-$BUILD/tilebench} "$ROOT/scripts/slurm-sweep.sh" "$@"
}

points_in() {
    jq -c 'select(.record == "point") | [.dtype, .shape, .policy, .status]' "$1" | sort
}

@test "the joined shards hold each point of the sweep once, and a label stays text" {
    local label="a b '\$(touch x)\" 昇腾"
    submit 3 "50% run.jsonl" "${FLAGS[@]}" --label "$label"
    tilebench sweep "${FLAGS[@]}" -o whole.jsonl
    diff <(points_in whole.jsonl) <(points_in "50% run.jsonl")
    jq -es --arg text "$label" 'map(select(.record == "run").label) == [$text, $text, $text]' \
        "50% run.jsonl"
    [[ $(tilebench compare "50% run.jsonl" --json | jq -s length) -eq 4 ]]
    [[ ! -e "50% run.jsonl.shards" && ! -e x ]]
}

@test "a failed shard is named, and a second call runs only that one" {
    cat >flaky <<END
#!/bin/sh
echo "\$SLURM_ARRAY_TASK_ID" >>tasks
[ "\$SLURM_ARRAY_TASK_ID" != 2 ] || [ -e mended ] || exit 137
exec "$BUILD/tilebench" "\$@"
END
    chmod +x flaky
    TILEBENCH=$PWD/flaky run -2 submit 2 run.jsonl "${FLAGS[@]}"
    [[ $output == *"shard 2 did not finish"* && ! -e run.jsonl ]]
    run -2 submit 2 run.jsonl "${FLAGS[@]}" --buffers 1
    [[ $output == *"another sweep"* ]]
    touch mended
    TILEBENCH=$PWD/flaky submit 2 run.jsonl "${FLAGS[@]}"
    [[ $(sort tasks | xargs) == "1 2 2" && $(points_in run.jsonl | wc -l) -eq 8 ]]
}

@test "bad input is refused before anything is queued" {
    touch old.jsonl
    run -2 submit 2 old.jsonl
    run -2 submit 0 run.jsonl
    run -2 submit 2 run.jsonl --op nonsense
    run -2 submit 2 run.jsonl -o other.jsonl
    [[ ! -e run.jsonl.shards ]]
}
