#!/usr/bin/env bash
# Scaling from one model core to 64, beyond this machine's threads.
# Further flags go to 'tilebench sweep'; an axis given there replaces its values here.
exec "${BUILD:-$(dirname "$0")/../build}/tilebench" sweep \
    --default op=add,less_equal --default dtype=f32 --default shape=64K,1M,16M \
    --default policy=balanced,cyclic,dynamic --default tile=4K --default cores=1..64,all \
    "$@"
