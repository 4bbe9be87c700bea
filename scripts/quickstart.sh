#!/usr/bin/env bash
# Installs what is missing, builds tilebench, runs the default sweep and writes its report.
# Further arguments go to the sweep. Each call makes a new run file and a new report.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh

install_packages "${BUILD_PACKAGES[@]}"
if ! command -v gnuplot >/dev/null; then
    echo "quickstart: gnuplot, which draws the report's plots, is not on PATH; install it" >&2
    exit 2
fi
echo "Building tilebench" >&2
make -s -j"$(nproc)" BUILD=build

name=run-$(date +%Y%m%d-%H%M%S)
while [[ -e results/$name.jsonl || -e plots/$name ]]; do name+=+; done
mkdir -p results

# A sweep that finds a wrong result exits 1, and its report shows what went wrong.
status=0
build/tilebench sweep "$@" -o "results/$name.jsonl" || status=$?
if ((status <= 1)) && [[ -e results/$name.jsonl ]]; then
    page=$(build/tilebench report "results/$name.jsonl" -o "plots/$name")
    echo "Open the report: $PWD/$page"
fi
exit "$status"
