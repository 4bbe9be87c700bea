#!/usr/bin/env bash
# Times small checked launches under `tilebench exec`, and shows whether memory grows with them.
# Usage: exec-speed.sh [LAUNCHES]
set -euo pipefail
scripts=$(realpath "$(dirname "$0")")
tilebench=$(realpath "${TILEBENCH:-$scripts/../build/tilebench}")
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"
export TILEBENCH_CACHE=$folder/cache
"$tilebench" new ascendc AddCustom >/dev/null
"$tilebench" cxx --ascendc AddCustom "$scripts/ascendc/launches.asc" -o launches
"$tilebench" exec -- ./launches "${1:-100000}"
