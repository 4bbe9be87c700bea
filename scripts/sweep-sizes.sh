#!/usr/bin/env bash
# Throughput against size, from L1 out to memory.
# Further flags go to 'tilebench sweep'; an axis given there replaces its values here.
exec "${BUILD:-$(dirname "$0")/../build}/tilebench" sweep \
    --default op=add --default dtype=f32 --default shape=1K..64M \
    --default policy=auto --default tile=auto --default cores=1,all --default path=staged,direct \
    "$@"
