#!/usr/bin/env bats
# Reading profiles, and fitting the cost model to them.
load common

set -o pipefail # jq -e passes an empty input
CSV=$ROOT/tests/e2e/fixtures/kernel_details.csv

# group TYPE CONDITION [FILE]
group() {
    tilebench profile "${3:-$CSV}" --json | jq -se --arg type "$1" \
        "map(select(.type == \$type)) | length == 1 and (.[0] | $2)"
}

same_as_the_original() {
    run -0 --separate-stderr tilebench profile "$@" --target ascend910b2 --json
    [[ -z $stderr && $output == "$(tilebench profile "$CSV" --target ascend910b2 --json)" ]]
}

# Casts of ELEMENTS:CORES on a chip with a launch of 2 us + 200 ns a core, and 500 GB/s.
slow_chip() {
    head -1 "$CSV"
    printf '%s\n' "$@" | awk -F: '{
        cores = 0.2 * ($2 - 1) + 0.25 + $1 * 4 / $2 / 84e3; memory = $1 * 6 / 500e3
        printf "c,Cast,AI_VECTOR_CORE,%d,%f,%d,%d,FLOAT,%d,FLOAT16,1,%d,0,0\n",
            NR, 2 + sqrt(cores ^ 2 + memory ^ 2), $2, $1, $1, 1700 * $2 }'
}
TINY=({100,200,300,400,500}:1 {1100,1200,1300}:8 {6100,6200,6300,6400}:40)
HUGE=({100,200,300,400,500}000000:40)

@test "vector kernels are grouped, counted and ranked by their gain" {
    tilebench profile "$CSV" --json | jq -se 'length == 8 and .[0].type == "Add" and
        (.[:7] | map(.gain_us) | . == (sort | reverse)) and .[7].type == "Sort" and
        all(.target == "ascend910b2" and .calibrated == false)'
    group Add '.op == "add" and .shapes == [[1024, 4096], [1024, 4096]] and
        .dtypes == ["f32", "bf16"] and .calls == 3 and .total_us == 1321 and .median_us == 420.5 and
        .bytes == 41943040 and .limit_us == 26.2144 and .estimate_us > .limit_us and
        .estimate_warm_us < .estimate_us / 2 and (.gain_us - 3 * (420.5 - .estimate_us) | fabs) < 1e-3'
    group ApplyAdamWV2 '.op == "stream" and (.shapes | length) == 4 and .bytes == 7 * 4 * 33554432'
    group Slice '.op == "stream" and .bytes == 2 * 65536 * 33 * 2 + 32'
    group Sort '.op == null and .estimate_us == null and .gain_us == null and .gbps > 6'
    [[ $(tilebench profile "$CSV" --json --top 2 | wc -l) -eq 2 ]]
}

@test "the best tiling is one that plan estimates alike" {
    tilebench profile "$CSV" --json --top 1 >add.json
    read -ra flags < <(jq -r '.tiling | "--cores \(.cores) --tile \(.tile_bytes) --buffers \(.buffers)"' add.json)
    tilebench plan --shape 1024x4096 --dtype f32+bf16 --target ascend910b2 "${flags[@]}" --json |
        jq -e --slurpfile group add.json '(.estimate_us / $group[0].estimate_us - 1 | fabs) < 1e-6'
}

@test "each group says why it is slow" {
    group Add '.why == "too few cores: 4 of 48"'
    group Mul '.why == "launch cost: it starts 48 cores, and needs 1"'
    group Slice '.why == "unaligned rows: 202 B is no multiple of 32"'
    group ApplyAdamWV2 '(.why | startswith("already at the limit")) and .median_us > .estimate_us and .gain_us == 0'
    group ReduceSum '.reason == "vector_work"'
    group Transpose '.reason == "scalar_work"'
    run -0 tilebench profile "$CSV"
    [[ $output == *"ascend910b2, uncalibrated, guessed from the file (48 cores, 1800 MHz"* ]]
    [[ $output == *"Add "*"too few cores"*"Not modelled"*"Sort "* ]]
}

@test "a file that has been through a spreadsheet gives the same result" {
    /usr/bin/python3 - "$CSV" <<'END'
import csv, sys
rows = list(csv.reader(open(sys.argv[1])))
def save(name, rows, encoding="utf-8", **dialect):
    csv.writer(open(name, "w", newline="", encoding=encoding), **dialect).writerows(rows)
save("excel.csv", [r + ["", ""] for r in rows] + [[""] * 16, []], "utf-8-sig")
save("quoted.csv", [[f" {c} " for c in reversed(r)] for r in rows], quoting=csv.QUOTE_ALL)
save("german.csv", [[c.replace(".", ",") for c in r] for r in rows], delimiter=";")
save("mac.csv", [[c.upper() for c in rows[0]]] + rows[:0:-1], lineterminator="\r")
save("bare.csv", [[c.strip('"\t') for c in r] for r in rows], delimiter="\t")
save("titled.csv", [["My model, step 3"], []] + rows[:3] + [[c.lower() for c in rows[3]]] +
     [["2,000.0" if c == "2000" else c for c in r] for r in rows[4:]])
save("mixed.csv", [["2.000" if c == "2000" else c.replace(".", ",") for c in r] for r in rows],
     delimiter=";")
save("wide.csv", rows, "utf-16")
END
    for file in excel quoted german mac bare titled; do
        same_as_the_original $file.csv
    done
    refused "thousands separators" profile mixed.csv
    refused "UTF-8" profile wide.csv
}

@test "msprof's names and slices give the same result" {
    sed '1s/^Name,Type,Accelerator Core/Op Name,OP Type,Task Type/; 1s/Duration/Task &/
         1s/Block Dim/Block Num/' "$CSV" >all.csv
    head -4 all.csv >1.csv
    sed 2,4d all.csv >2.csv
    cat 1.csv 2.csv >joined.csv
    same_as_the_original 1.csv 2.csv
    same_as_the_original joined.csv
}

@test "where every kernel is on an AI_CORE, the pipes tell vector kernels" {
    printf '%s\n' 'Type,Accelerator Core,Duration(us),mac_time(us)' Mine,AI_CORE,5,0.0 \
        Conv2D,AI_CORE,9,3.5 Add,AI_CPU,7,N/A >first.csv
    tilebench profile first.csv --json | jq -se 'map(.type) == ["Mine"]'
}

@test "a bad row is named by its line and skipped" {
    {
        head -2 "$CSV"
        echo 'a,Add,AI_VECTOR_CORE,1,fast,4,1,FLOAT,1,FLOAT,1,1,1,1'
        echo 'a,Add,AI_VECTOR_CORE,1,2,4,"""1,x""",FLOAT,1,FLOAT,1,1,1,1'
        echo 'a,Add,AI_VECTOR_CORE,1,2,4,"""1,2'
        sed 1,2d "$CSV"
        echo 'a,Add,AI_VECTOR_CORE,1,2,4,"""99999999,99999999""",FLOAT,1,FLOAT,1,1,1,1'
        echo 'a,Add,AI_VECTOR_CORE,1,2,4,1;1,FLOAT,1,FLOAT,1,1,1,1'
        echo 'a,Add,AI_VECTOR_CORE,1,-2,4,1,FLOAT,1,FLOAT,1,1,1,1'
        echo 'Total,,,,4700,,,,,,,,,'
        printf 'a,Add,AI_VECT'
    } >bad.csv
    run -0 --separate-stderr tilebench profile bad.csv --target ascend910b2 --json
    [[ $output == "$(tilebench profile "$CSV" --target ascend910b2 --json)" ]]
    [[ $stderr == *"csv:3:"*"'fast'"*"csv:4:"*"'1,x'"*"csv:5:"*quote*"csv:17:"*"2^48"* ]]
    [[ $stderr == *"csv:18:"*"2 shapes for 1"*"csv:19:"*"'-2'"*"csv:20:"*"no core"*"csv:21:"*"fewer cells"* ]]
}

@test "what is no profile is refused" {
    printf 'a,b\n1,2\n' >other.csv
    touch empty.csv
    head -1 "$CSV" >heading.csv
    refused "other.csv is not a profile" profile other.csv
    refused "empty.csv is empty" profile empty.csv
    refused "has no kernel" profile heading.csv
    refused "cannot read missing.csv" profile missing.csv
    refused "cannot read ." profile .
    refused "name a profiler's" profile
    refused "host has no cost model" profile "$CSV" --target host
    slow_chip "${TINY[@]}" >slow.csv
    refused "1700 MHz" profile "$CSV" slow.csv
}

@test "a profile without shapes names the setting, and is ranked by time" {
    printf '%s\n' 'Name,Type,Accelerator Core,Duration(us)' Relu,N/A,N/A,5 Cast_1,N/A,N/A,4 \
        Cast_22,N/A,N/A,3 hcom,N/A,HCCL,99 >level0.csv
    run -0 --separate-stderr tilebench profile level0.csv --json
    [[ $stderr == *Level1* ]]
    jq -se 'map([.type, .total_us, .bytes]) == [["Cast", 7, null], ["Relu", 5, null]]' <<<"$output"
    refused "Level1" calibrate level0.csv --target ascend910b2 -o my.ini
}

@test "a kernel's type stays text" {
    printf 'Type,Duration(us)\n"%%s<b>\033[2J\t""\n昇",5\n' >odd.csv
    tilebench profile odd.csv --json | jq -e '.type == "%s<b>\u001b[2J\t\"\n昇"'
    [[ $(tilebench profile odd.csv) == *'%s<b>?[2J?"?昇  '* ]]
}

@test "calibrate finds a chip's parameters, and its file is a target" {
    slow_chip "${TINY[@]}" "${HUGE[@]}" >slow.csv
    tilebench calibrate slow.csv --target ascend910b3 -o my.ini --json | jq -e '.mhz == 1700 and
        (.parameters | map(.after) as [$launch, $core, $memory] |
            [$launch / 2, $core / 200, $memory / 500] | all(. > 0.95 and . < 1.05)) and
        (.held_out_error | .groups == 17 and .before.median > 0.3 and .after.median < 0.03)'
    tilebench plan --op cast --out-dtype f16 --shape 100000000 --target my.ini --json |
        jq -e '.calibrated and .cores_used <= 40 and .estimate_us > 1150 and .estimate_us < 1270'
    run -0 tilebench profile slow.csv --target my.ini
    [[ $output == *"my.ini, calibrated on profiles"* ]]
    cp my.ini first.ini
    tilebench calibrate slow.csv --target first.ini -o my.ini
}

@test "calibrate's error is on groups that the fit did not see" {
    # Two groups alone show the memory, too few once either is left out.
    slow_chip "${TINY[@]:0:8}" "${HUGE[@]:0:2}" >slow.csv
    tilebench calibrate slow.csv --target ascend910b3 -o my.ini --json |
        jq -e '.parameters.memory_gbps.fitted and .held_out_error.after.p90 > 0.5'
}

@test "calibrate fits nothing that the profile cannot determine" {
    slow_chip "${TINY[@]}" >tiny.csv
    run -0 tilebench calibrate tiny.csv --target ascend910b3 -o my.ini
    grep -E '^memory_gbps +1328 +1328 +not fitted' <<<"$output"
    slow_chip "${HUGE[@]}" {6,7,8,9}00000000:40 >huge.csv
    tilebench calibrate huge.csv --target ascend910b3 -o my.ini --json |
        jq -e '.parameters | map(.fitted) == [false, false, true, false]'
    slow_chip "${HUGE[@]}" >few.csv
    refused "there are 5" calibrate few.csv --target ascend910b3 -o few.ini
    [[ ! -e few.ini ]]
}

@test "calibrate overwrites only its own files" {
    slow_chip "${TINY[@]}" >tiny.csv
    echo '[SoCInfo]' >mine.ini
    refused "no calibration" calibrate tiny.csv --target ascend910b3 -o mine.ini
    refused "-o MY.ini" calibrate tiny.csv --target ascend910b3 -o tiny.csv
    [[ $(<mine.ini) == '[SoCInfo]' ]]
    run -0 tilebench calibrate tiny.csv --target ascend910b2 -o mine.ini --force
    [[ $output == *"has 48 cores, but the profile looks like"* ]]
}

@test "a profile's groups are workloads, with their axes and their calls" {
    tilebench sweep --profile "$CSV" --estimate --target ascend910b2 --policy auto --tile auto \
        --cores 48 -o run.jsonl
    jq -se 'map(select(.record == "point") | {(.op): .}) | add |
        (.add | .calls == 3 and .dtypes == ["f32", "bf16"] and .estimate_warm_us < .estimate_us) and
        (.reduce_sum | .shape == [8, 512, 64] and .dim == 1) and
        .mul.shapes == [[2048], [1]] and .cast.out_dtype == "bf16" and .transpose.attrs == "order=201"' run.jsonl
    tilebench plan --profile "$CSV" --top 1 --json | jq -se 'map(.op) == ["add"]'
    tilebench plan --profile "$CSV" --op mul --json | jq -se 'map(.op) == ["mul"]'
    refused "no kernel that exp models" plan --profile "$CSV" --op exp
    slow_chip "${HUGE[@]}" >slow.csv
    tilebench tune --profile slow.csv --top 1 --estimate --json | jq -se '.[0].target == "ascend910b4"'
    [[ $(tilebench profile slow.csv --target ascend310p3 2>&1) == *"has 8 cores, but"* ]]
    refused "--top needs --profile" plan --top 1
}

@test "each policy has one total, of its best times weighed by the calls" {
    axes=(--profile "$CSV" --op "add,mul" --estimate --target ascend910b2 --cores "7,48"
        --policy "even,ceil,auto" --tile "auto,1K" --buffers 2)
    run -0 tilebench sweep "${axes[@]}" -o run.jsonl
    [[ $output == *"Total over the calls of 2 workloads, estimated for ascend910b2 (uncalibrated)"* ]]
    tilebench tune "${axes[@]}" --json | jq -se --slurpfile run run.jsonl '
        def total($policy): $run | map(select(.status == "ok" and (.policy | test($policy)))) |
            group_by(.op) | map(map(.estimate_us * .calls) | min) | add;
        map(select(.record == "total")) | length >= 3 and
        (map(select(.policy != "even") | .total_us / total(.policy // "") - 1 | fabs) | max < 1e-9)'
    run -0 tilebench tune --profile "$CSV" --op mul --policy ceil,cyclic --repetitions 2 --min-time 10us
    [[ $output == *"measured on the host"*"  ceil "* && $output == *"  cyclic  "*%* ]]
}

@test "report takes a profile, and its types stay text" {
    sed 's/,Sort,/,<script>,/' "$CSV" >odd.csv
    tilebench report odd.csv -o page --target ascend910b3
    grep -q 'too few cores: 4 of 40' page/index.html
    grep -q '&lt;script&gt;' page/index.html
    grep -q 'Add 1024x4096' page/figures/gains.svg
    refused "by itself" report odd.csv run.jsonl -o page
}

@test "a profile without pipe times says what that hides" {
    sed '1s/aiv_vec_time/other/; 1s/aiv_scalar_time/another/' "$CSV" >bare.csv
    run -0 tilebench profile bare.csv
    [[ $output == *'no times for the vector pipe'* && $output != *'short or scattered'* ]]
    run -0 --separate-stderr tilebench profile bare.csv --json
    [[ $stderr == *PipeUtilization* ]]
    [[ $(tilebench profile "$CSV") != *PipeUtilization* ]]
}

@test "a stream's tile fits the UB, and a broadcast column is no unaligned row" {
    head -1 "$CSV" >two.csv
    cat >>two.csv <<'END'
s,Slice,AI_VECTOR_CORE,1,900,48,"""4096,64,512;3;3""",DT_BF16;INT64;INT64,"""4096,64,256""",DT_BF16,1,1,1,1
m,Mul,AI_VECTOR_CORE,2,90,48,"""4096,1;64""",FLOAT;FLOAT,"""4096,64""",FLOAT,1,1,1,1
END
    group Slice '2 * .tiling.buffers * .tiling.tile_bytes | . > 0 and . <= 196608' two.csv
    group Mul '.reason != "unaligned_rows"' two.csv
}
