#!/usr/bin/env bash
# An Ascend C project's operators on small, ragged and large shapes, offered one core to all.
# Further flags go to 'tilebench sweep', such as --expect or --set BUFFER_NUM=1,2; an axis given there
# replaces its values here.
[[ ${1:--} != -* ]] || { echo "usage: $0 PROJECT [SWEEP FLAG...]" >&2 && exit 2; }
exec "${BUILD:-$(dirname "$0")/../build}/tilebench" sweep \
    --default shape=1999,8x2048,1025x100,256x4096 --default cores=1..all --ascendc "$@"
