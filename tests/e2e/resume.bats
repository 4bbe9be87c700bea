#!/usr/bin/env bats
# A resumed sweep must not mix points that were judged on different code, data or chips.
load common

SWEEP=(sweep --ascendc AddCustom --dtype f16 --estimate -o run.jsonl)

@test "--resume refuses a changed kernel, header, reference, data file or flag" {
    tilebench new ascendc AddCustom
    head -c 128 /dev/zero >x.bin
    local again=("${SWEEP[@]}" --resume --shape 64 --data x=x.bin)
    tilebench "${again[@]}" --expect 'x + y'
    cp run.jsonl before.jsonl

    refused 'add_custom has changed since: expect ["x + y"] and ["x - y"]' "${again[@]}" --expect 'x - y'
    refused 'like none and add' "${again[@]}" --like add
    again+=(--expect 'x + y')
    refused 'cxxflags [] and ["-DFAST"]' "${again[@]}" --cxxflags -DFAST
    refused 'data ["x=x.bin"] and' "${again[@]}" --data y=1
    local file
    for file in AddCustom/op_kernel/add_custom.cpp AddCustom/op_host/*.h; do
        cp "$file" saved
        echo 'constexpr int ADDED = 1;' >>"$file"
        refused 'add_custom has changed since: code' "${again[@]}"
        cp saved "$file"
    done
    cmp run.jsonl before.jsonl

    tilebench "${again[@]}" --cores 1,2
    head -c 128 /dev/zero | tr '\0' '\1' >x.bin
    refused 'data_files' "${again[@]}" --cores 1,2,3
}

@test "--resume takes a new platform file, and refuses one that has changed" {
    local again=(sweep --op add --dtype f16 --shape 4096 --estimate --resume -o run.jsonl)
    printf '[SoCInfo]\nbase_chip=ascend910b3\n' | tee a.ini >b.ini
    tilebench "${again[@]}" --target a.ini
    echo '; a comment' >>a.ini
    tilebench "${again[@]}" --target a.ini,b.ini
    printf '[CostModel]\nlaunch_us=9\n' >>b.ini
    refused 'b.ini has changed since' "${again[@]}" --target a.ini,b.ini
    tilebench "${again[@]}" --target a.ini
}
