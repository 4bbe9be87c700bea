#!/usr/bin/env bash
# Every policy on the costliest kernels of a profile, estimated for the chip.
# Further flags go to 'tilebench sweep', such as --target or --top; an axis given there replaces its
# values here.
[[ ${1:--} != -* ]] || { echo "usage: $0 FILE.csv [SWEEP FLAG...]" >&2 && exit 2; }
exec "${BUILD:-$(dirname "$0")/../build}/tilebench" sweep --estimate --top 20 \
    --default policy=all --default tile=4K,16K,auto --default cores=8,all --default buffers=1,2 \
    --profile "$@"
