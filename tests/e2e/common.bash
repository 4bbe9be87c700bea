# Loaded by every end-to-end test. Each runs in an empty folder, with the built command on PATH.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
BUILD=${BUILD:-$ROOT/build}
PATH=$BUILD:/usr/bin:$PATH # Debian's python3 has its NumPy
unset TILEBENCH_PLUGIN_PATH
export TILEBENCH_CACHE=${TEST_CACHE:-$BATS_SUITE_TMPDIR/cache}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# For a test that looks into the cache.
own_cache() {
    TILEBENCH_CACHE=$BATS_TEST_TMPDIR/cache
}

# refused TEXT ARGUMENT...: tilebench exits 2, with one line that holds TEXT.
# shellcheck disable=SC2154  # bats sets stderr and stderr_lines
refused() {
    local text=$1
    shift
    run -2 --separate-stderr tilebench "$@"
    echo "stderr: $stderr"
    [[ ${#stderr_lines[@]} -eq 1 && $stderr == *"$text"* ]]
}

# not_under_sanitizers REASON: the test runs only on the ordinary build.
not_under_sanitizers() {
    [[ -z ${SANITIZE:-} ]] || skip "under sanitizers, $1"
}

# build_plugin SOURCE OUTPUT [FLAG...]
build_plugin() {
    "${CC:-cc}" -shared -fPIC -g -I"$ROOT/tiling/include" -I"$ROOT/kernels/include" "${@:3}" \
        -o "$2" "$1"
}
