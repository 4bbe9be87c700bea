# Shared by the tests of sweep and tune.
load common

export OMP_WAIT_POLICY=passive
QUICK=(--repetitions 2 --min-time 10us)

# One quick point, but for the axes that the arguments name.
ONE=(--default op=add --default dtype=f32 --default shape=4K --default policy=balanced
    --default tile=1K --default cores=2)
small_sweep() {
    tilebench sweep "${ONE[@]}" "${QUICK[@]}" "$@"
}

# points FILE CONDITION: the list of the file's points meets the jq condition.
points() {
    jq -se "map(select(.record == \"point\")) | $2" "$1"
}

build_uneven_plugin() {
    cc -shared -fPIC -I"$ROOT/kernels/include" -I"$ROOT/tiling/include" -o uneven.so \
        "$ROOT/tests/e2e/fixtures/uneven.c"
}
