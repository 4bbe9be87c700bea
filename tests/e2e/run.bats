#!/usr/bin/env bats
load common

# pack FILE FORMAT NUMBERS: writes a Python list in one of the struct module's formats.
pack() {
    python3 -c "import struct, sys
from math import inf, nan
numbers = list($3)
sys.stdout.buffer.write(struct.pack('<%d$2' % len(numbers), *numbers))" >"$1"
}

add() {
    tilebench run --op add --dtype f32 --shape 10x100 --in a.bin,b.bin "$@"
}

write_sum() {
    pack a.bin f 'range(1000)'
    pack b.bin f '[0.5] * 1000'
    pack sum.bin f 'i + 0.5 for i in range(1000)'
}

@test "the output is written, and matches its golden file or the reference" {
    write_sum
    run -0 add --out y.bin --golden sum.bin
    [[ $output == *"against sum.bin, bit for bit: all 1000 elements match"* ]]
    cmp y.bin sum.bin
    run -0 add
    [[ $output == *"against the scalar reference"* ]]
}

@test "mismatches are shown with their core and tile, and tolerated only on request" {
    write_sum
    pack near.bin f 'i + 0.5 + (i in (130, 999)) / 4 for i in range(1000)'
    run -1 add --golden near.bin --out y.bin --policy cyclic --cores 3 --tile 256
    [[ $output == *"2 of 1000 elements differ"* ]]
    grep -E '^ +130 +\[1, 30\] +2 +0 +130.5 +130.75$' <<<"$output"
    grep -E '^ +999 +\[9, 99\] +0 +5 +999.5 +999.75$' <<<"$output"
    cmp y.bin sum.bin
    run -1 add --golden near.bin --policy dynamic --cores 3 --tile 256
    grep -E '^ +999 +\[9, 99\] +any +15 ' <<<"$output"
    run -0 add --golden near.bin --atol 0.25
    run -1 add --golden near.bin --rtol 0.001
    [[ $output == *"1 of 1000 elements differs"* ]]
}

@test "a NaN matches a NaN, and no tolerance makes it match a number" {
    pack x.bin e '[nan, inf, 1]'
    pack golden.bin e '[-nan, inf, 2]'
    run -0 tilebench run --op add --dtype half --shape 3 --in x.bin,x.bin --golden golden.bin
    run -1 tilebench run --op nan_to_num --dtype half --shape 3 --in x.bin --golden x.bin --atol 1e9
    [[ $output == *"2 of 3 elements differ, 2 in a NaN or an infinity"* ]]
}

@test "each input may have its own dtype and shape, and attributes apply" {
    pack a.bin b '[1, 2, 3, 4]'
    pack b.bin e '[0.5]'
    pack sum.bin d '[2, 3, 4, 5]'
    tilebench run --op add --dtype 'int8, F16' --shape 2x2,1 --in 'a.bin, b.bin' --attr alpha=2 \
        --out-dtype f64 --golden sum.bin
    pack stacked.bin b '[1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4]'
    tilebench run --op stack --dim 1 --inputs 3 --dtype i8 --shape 4 --in a.bin,a.bin,a.bin \
        --golden stacked.bin
    pack x.bin f '[nan, -inf]'
    pack clean.bin f '[7, -8]'
    tilebench run --op nan_to_num_inplace --dtype f32 --shape 2 --in x.bin --attr nan=7,neginf=-8 \
        --golden clean.bin
}

@test "bad input is refused, and no file is touched" {
    write_sum
    cp sum.bin kept.bin
    head -c 3996 sum.bin >short.bin
    local given=(run --op add --dtype f32 --shape 1000 --in 'a.bin,b.bin')
    refused "short.bin has 3996 bytes, but f32 [1000] needs 4000" "${given[@]}" \
        --golden short.bin --out sum.bin
    refused "a.bin has 4000 bytes, but f16 [1000] needs 2000" \
        run --op add --dtype f16 --shape 1000 --in a.bin,b.bin
    refused "'pow' is unknown; allowed: add," run --op pow --dtype f32 --shape 1000 --in a.bin
    refused "add takes 2 inputs, not 3" "${given[@]}" --in a.bin
    refused "--shape is missing" run --op add --dtype f32 --in a.bin,b.bin
    refused "--dtype has 3 values, but --in names 2" "${given[@]}" --dtype f32,f32
    refused "--inputs is 3, but --in names 2" "${given[@]}" --inputs 3
    refused "the axes describe 2" "${given[@]}" --buffers 1,2
    refused "would overwrite the input sum.bin" "${given[@]}" --golden sum.bin --out ./sum.bin
    refused "would overwrite the input b.bin" "${given[@]}" --out b.bin
    refused "cannot write .: Is a directory" "${given[@]}" --out .
    refused "cannot write /dev/full" "${given[@]}" --out /dev/full
    refused ". is not a regular file" "${given[@]}" --golden .
    refused "cannot read none.bin" "${given[@]}" --golden none.bin
    refused "cannot be cast" "${given[@]}" --out-dtype i32
    refused "out has the dtype f16, but must have self's, f32" \
        run --op nan_to_num --dtype f32 --shape 1000 --in a.bin --out-dtype f16
    for alpha in 0.5 1e30 inf; do
        refused "i32 tensors need a whole number of 64 bits" \
            run --op add --dtype i32 --shape 1000 --in a.bin,b.bin --attr "alpha=$alpha"
    done
    refused "--atol 'nan' is not a finite number" "${given[@]}" --atol nan
    refused "there is no plan: dynamic" "${given[@]}" --policy dynamic --target ascend910b2 --out y.bin
    cmp sum.bin kept.bin
    [[ ! -e y.bin ]]
}
