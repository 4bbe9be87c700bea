#!/usr/bin/env bash
# Installs what the tests need, then lints, builds with warnings as errors and runs every test.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh

install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
install_pytorch
options=(-s -j"$(nproc)" --output-sync=target WERROR=1)
make "${options[@]}" all
# The end-to-end tests are one long job, so they start first and the rest runs beside them.
tests=(test-e2e test-unit test-sanitize test-neon)
if grep -qw avx2 /proc/cpuinfo && ! grep -qw avx512bw /proc/cpuinfo; then
    tests+=(test-avx512)
fi
make "${options[@]}" "${tests[@]}" lint
