#!/usr/bin/env bash
# All policies, on lengths that divide evenly and lengths that do not.
# Further flags go to 'tilebench sweep'; an axis given there replaces its values here.
exec "${BUILD:-$(dirname "$0")/../build}/tilebench" sweep \
    --default op=add,less_equal --default dtype=f16,f32 --default shape=1999,8x2048,1000003,1M \
    --default policy=all --default tile=auto,4K --default cores=all,8,48 \
    "$@"
