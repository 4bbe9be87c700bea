#!/usr/bin/env bash
# Every dtype under each of the four operators.
# Further flags go to 'tilebench sweep'; an axis given there replaces its values here.
exec "${BUILD:-$(dirname "$0")/../build}/tilebench" sweep \
    --default op=add,nan_to_num,less_equal,stack --default dtype=all --default shape=1M \
    --default policy=auto --default tile=auto --default cores=all --default path=staged,direct \
    "$@"
