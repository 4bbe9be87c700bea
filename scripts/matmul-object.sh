#!/usr/bin/env bash
# Kernels that use the Matmul object. `speed` times them on this host. `estimates` sets the
# estimate against the variants whose times on a 910B are in Huawei's manual.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
tilebench=$(realpath "${TILEBENCH:-$here/../build/tilebench}")
product=(--ascendc "$here/ascendc/Product")
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"

# timed TITLE ARGUMENT...
timed() {
    local TIMEFORMAT="$1: %2R s"
    time "$tilebench" "${@:2}" &>log || { cat log && exit 1; }
}

speed() {
    local shape=(--dtype f16 --shape 1024x1024+1024x1024)
    export TILEBENCH_CACHE=$folder/cache
    "$tilebench" new ascendc Fused --matmul >/dev/null
    timed 'default check of a new project, with its builds' check --ascendc Fused
    timed 'first build of a plain product' plan "${product[@]}" --shape 16x16+16x16
    timed 'checked 1024^3, with its data and its reference' plan "${product[@]}" "${shape[@]}"
    "$tilebench" sweep "${product[@]}" --op product,matmul "${shape[@]}" -o run.jsonl &>log
    jq -rs 'map(select(.status == "ok") | {(.op): .median_s}) | add |
        "unchecked 1024^3: \(1e4 * .product | round / 10) ms, \(100 * .matmul / .product | round)% of the built-in matmul'\''s speed"' run.jsonl
}

# variant TITLE MEASURED_US M N K VECTOR_CORES MACRO...
variant() {
    local flags=("${@:7}")
    "$tilebench" plan "${product[@]}" --shape "$3x$5+$5x$4" --cores "$6" --json \
        --target ascend910b2 --cxxflags="${flags[*]/#/-D}" |
        jq -r --arg title "$3x$4x$5, $1" --argjson us "$2" '.estimate_us as $ours |
            "| \($title) | \($us) | \(10 * $ours | round / 10) | \(100 * ($ours / $us - 1) | round)% |"'
}

estimates() {
    local small=BASE=64,64,256 usual=BASE=128,256,64 norm=CONFIG=CFG_NORM
    printf '| M×N×K, and variant | Published, µs | Estimated, µs | Error |\n|---|---|---|---|\n'
    variant 'base 64x64x256 on 4 Cube cores' 12045 4096 5120 4096 8 $small $norm
    variant 'on 20' 2532 4096 5120 4096 40 $small $norm
    variant 'base 128x256x64' 808 4096 5120 4096 40 $usual $norm
    variant 'and MDL' 591 4096 5120 4096 40 $usual
    variant mixed 17.85 128 30720 64 48 $usual
    variant 'Cube only' 11.21 128 30720 64 48 $usual ASCENDC_CUBE_ONLY
    variant 'constant tiling' 7.87 128 30720 64 48 $usual ASCENDC_CUBE_ONLY CONSTANT=128,1280,64
    variant Norm 83.68 128 30720 1024 48 $usual $norm ASCENDC_CUBE_ONLY
    variant MDL 53.4 128 30720 1024 48 $usual ASCENDC_CUBE_ONLY
    variant 'B as it is' 149.82 1024 4095 1024 48 $usual
    variant 'B converted by vector cores' 93.76 1024 4095 1024 48 $usual CONVERTS_B
    variant MDL 867 30720 4096 1024 48 $usual
}

case ${1:-} in
speed | estimates) "$1" ;;
*) echo "usage: $0 speed|estimates" >&2 && exit 2 ;;
esac
