#!/usr/bin/env bash
# Installs what the tests need, then lints, builds with warnings as errors and runs every test.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh

install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
make -s -j"$(nproc)" --output-sync=target WERROR=1 lint test test-sanitize test-neon
