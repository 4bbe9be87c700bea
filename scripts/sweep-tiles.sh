#!/usr/bin/env bash
# Throughput against the tile size, in cache and in memory.
# Further flags go to 'tilebench sweep'; an axis given there replaces its values here.
exec "${BUILD:-$(dirname "$0")/../build}/tilebench" sweep \
    --default op=add,less_equal --default dtype=f16,f32 --default shape=256K,16M \
    --default policy=balanced --default tile=256..64K,max --default cores=all --default buffers=1,2 \
    "$@"
