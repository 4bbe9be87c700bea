#!/usr/bin/env bash
# Measures `tilebench explain` on 16M elements, once the kernel is built: with long tiles, with short
# ones, and on one core. Fails unless each takes under 2 s.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh
install_packages time
tilebench=$(realpath "${BUILD:-build}/tilebench")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"$tilebench" new ascendc Sum >/dev/null

status=0
for flags in "--dtype f16" "--dtype f32" "--dtype f16 --set TILE_NUM=2048" \
    "--dtype f16 --set TILE_NUM=65536 --cores 1"; do
    read -ra words <<<"explain --ascendc Sum $flags"
    "$tilebench" "${words[@]}" --shape 1K >/dev/null
    command time -f '%e %M' -o usage "$tilebench" "${words[@]}" --shape 16M >/dev/null
    awk -v flags="$flags" '{
        printf "%-44s %.2f s  %s\n", flags, $1, $1 < 2 ? "ok" : "MISSED"
        exit $1 >= 2 }' usage || status=1
done
exit $status
