#!/usr/bin/env bash
# Installs what the tests need, then lints, builds with warnings as errors and runs every test.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh

install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
options=(-s -j"$(nproc)" --output-sync=target WERROR=1)
# Full debug information would make the kernels take half as long again to compile.
make "${options[@]}" CFLAGS='-O2 -g1' all &
trap 'wait' EXIT
install_pytorch
wait $!
# All end-to-end tests share one cache, so that the sanitized ones do not compile each kernel again.
TEST_CACHE=$(mktemp -d)
export TEST_CACHE
trap 'rm -rf "$TEST_CACHE"' EXIT
tests=(test-e2e test-unit test-sanitize test-neon)
if grep -qw avx2 /proc/cpuinfo && ! grep -qw avx512bw /proc/cpuinfo; then
    tests+=(test-avx512)
fi
make "${options[@]}" "${tests[@]}" lint
