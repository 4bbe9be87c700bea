#!/usr/bin/env bash
# The row operators on short rows, a model's rows, rows too long for the UB, and a decode step.
# Further flags go to 'tilebench sweep'; an axis given there replaces its values here.
exec "${BUILD:-$(dirname "$0")/../build}/tilebench" sweep \
    --default op=softmax,rms_norm,layer_norm,reduce_sum --default dtype=f16,f32 \
    --default shape=1x4096,16384x64,512x4096,4x128000 \
    --default policy=all --default tile=4K,16K,auto --default cores=1,all,8 \
    "$@"
