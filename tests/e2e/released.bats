#!/usr/bin/env bats
# Plug-ins that were built against the headers of a release, which tests/released keeps.
load common

SOURCE=$BATS_TEST_DIRNAME/fixtures/released_plugin.c
POINT=(--op shift --policy one_core --dtype f32 --cores 1)

setup_file() {
    "${CC:-cc}" -shared -fPIC -I"$ROOT/tests/released/1" -o "$BATS_FILE_TMPDIR/1.so" "$SOURCE"
}

@test "a released plug-in loads and runs, and so does its source when built again" {
    build_plugin "$SOURCE" now.so -Wall -Wextra -Werror
    for plugin in "$BATS_FILE_TMPDIR/1.so" now.so; do
        run -0 tilebench check --plugin "$plugin" "${POINT[@]}" --target ascend910b2
        [[ $output == *"shift: the kernel is sound"* ]]
        tilebench sweep --plugin "$plugin" "${POINT[@]}" --shape 999 --tile 256 --attr dim=2 \
            --repetitions 2 --min-time 10us -o run.jsonl --force
        jq -se '.[1] | .status == "ok" and .attrs == "dim=2"' run.jsonl
    done
}

@test "a temporary as buffer 0 leaves the stages a tile apart" {
    tilebench trace --plugin "$BATS_FILE_TMPDIR/1.so" "${POINT[@]}" --shape 24 --tile 32
    jq -e '[.traceEvents[] | select(.args.count) | "\(.name) \(.args.tile)"][:3] ==
        ["CopyIn 0", "CopyIn 1", "Compute 0"]' trace.json
}

@test "a plug-in for a later release loads unless it sets a field that this one lacks" {
    cat >later.c <<'END'
#include <tilebench/plugin.h>
static bool cut(const tb_request *r, tb_plan *p, tb_error *e) { return false; }
static struct { tb_policy policy; long later; } item = {{"later", "", cut}, LATER};
TB_PLUGIN(plugin) { tb_plugin_add_sized_policy(plugin, sizeof item, &item.policy); }
END
    build_plugin later.c later.so -DLATER=0
    tilebench list policies --plugin later.so | grep later
    build_plugin later.c later.so -DLATER=1
    refused "only a later tilebench" list --plugin later.so
}
