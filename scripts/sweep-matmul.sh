#!/usr/bin/env bash
# Matmul's policies and blocks, on a small, a ragged, a tall, a deep, a decode and a large product.
# Further flags go to 'tilebench sweep'; an axis given there replaces its values here.
shapes=64x64+64x64,250x1000+1000x333,8192x128+128x128,64x8192+8192x64
exec "${BUILD:-$(dirname "$0")/../build}/tilebench" sweep \
    --default op=matmul --default dtype=f16,f32 \
    --default shape="$shapes,4x4096+4096x4096,1024x1024+1024x1024" \
    --default policy=all --default block=auto,48..192x64..256x64..256 --default cores=all \
    "$@"
