#!/usr/bin/env bats
# A profile as a whole: kinds, matmuls, chains to fuse, and the files of msprof op.
# shellcheck disable=SC2154  # bats sets stderr
load common

set -o pipefail # jq -e passes an empty input
CSV=$ROOT/tests/e2e/fixtures/kernel_details.csv

# Reads lines of TYPE CORE US INPUTS OUTPUT [VECTOR_US SCALAR_US], whose tensors are f16.
profile_of() {
    head -1 "$CSV"
    awk '{ dtypes = $4; gsub(/[^;]+/, "FLOAT16", dtypes)
           printf "k,%s,%s,%d,%s,48,\"%s\",%s,\"%s\",FLOAT16,,,%s,%s\n", $1, $2, NR, $3, $4, dtypes, $5, $6, $7 }' |
        sed 's/,V,/,AI_VECTOR_CORE,/; s/,C,/,AI_CORE,/'
}

view() {
    tilebench profile "$1" --target ascend910b2 --json --by "$2" | jq -se "$3"
}

@test "the time is shown by kind and by type, before the vector kernels" {
    view "$CSV" kind 'map([.kind, .calls, .total_us]) ==
        [["vector", 10, 4234.75], ["cube", 1, 9000], ["communication", 1, 5000], ["other", 0, 0]]'
    view "$CSV" type '.[:3] | map(.type) == ["MatMulV2", "hcom_allReduce_", "Sort"]'
    view "$CSV" type 'map(select(.type == "Add")) == [{type: "Add", kind: "vector", calls: 3, total_us: 1321}]'
    run -0 tilebench profile "$CSV"
    [[ ${lines[1]} == "Time by kind:" && $output == *"cube "*" 9 ms "*"49%"*"vector kernels"* ]]
    [[ $(tilebench profile "$CSV" --by type --top 2) == *"8 more; --by type --top 10 shows all."* ]]
    [[ $(tilebench profile "$CSV" --by chain) == "Chains to fuse: none." ]]
    refused "--by 'size' is not kind, type" profile "$CSV" --by size
    tilebench report "$CSV" -o out
    grep -E '^. hcom.*communication .* 5 ms' out/report.md
}

@test "matmuls are set against their roofline, and against shapes of equal work" {
    profile_of >step.csv <<'END'
MatMulV3 C 200 4096,1024;1024,4096 4096,4096
MatMulV3 C 210 4096,1024;4096,1024 4096,4096
MatMulV3 C 300 4096,1024;4096,4096 1024,4096
BatchMatMulV2 C 100 8,1,4096;8,4096,2048 8,1,2048
Conv2D C 900 8,64,56,56;64,64,3,3 8,64,56,56
END
    # 24 Cube cores at 1800 MHz make 4096 products a cycle each.
    view step.csv matmul 'map(.flops) == [range(3) | 2 * 4096 * 4096 * 1024] + [2 * 8 * 4096 * 2048] and
        map(.roof) == ["cube", "cube", "cube", "memory"] and map(.gain_us) == [100, 0, 0, 0] and
        .[0].faster_shapes == [[4096, 1024], [1024, 4096]] and
        (.[0].limit_us - 4096 * 1024 / 24 / 1800 | fabs) < 1e-6'
    [[ $(tilebench profile step.csv) == *"1.50 times as long as 4096x1024+1024x4096"* ]]

    printf '%s\n' 'Type,Accelerator Core,Duration(us),Input Shapes,Input Data Types,Input Formats,Output Shapes,Output Data Types,Output Formats' \
        'MatMul,AI_CORE,9,"8,2,16,16;4,8,16,16",FLOAT16;FLOAT16,FRACTAL_NZ;FRACTAL_NZ,"4,2,16,16",FLOAT16,FRACTAL_NZ' >nz.csv
    view nz.csv matmul 'map(.flops) == [2 * 32 * 64 * 128]'
    tilebench profile step.csv --by matmul | grep '^1x2048x4096 '
}

@test "kernels in a row over one tensor are a chain, and a loop over tensors is none" {
    local x=4096,32768 step
    for step in 1 2; do
        cat <<END
MatMulV3 C 2000 4096,1024;1024,32768 $x
ReduceMax V 210 $x 4096,1
Sub V 410 $x;4096,1 $x
Exp V 41$step $x $x
Cast V 2 7 7
ReduceSum V 210 $x 4096,1
RealDiv V 410 $x;4096,1 $x
MatMulV3 C 2000 $x;32768,1024 4096,1024
Mul V 30 8000000;1 8000000
Mul V 30 8000000;1 8000000
Mul V 30 8000000;1 8000000
END
    done | profile_of >step.csv
    # Fused, it reads the tensor once and writes it once, where the five pass over it eight times.
    view step.csv chain 'length == 1 and (.[0] | .types == ["ReduceMax", "Sub", "Exp", "ReduceSum", "RealDiv"] and
        .calls == 2 and .total_us == 3303 and .fused_bytes == 2 * 2 * 4096 * 32768 and
        .gain_us > 0.7 * .total_us and .gain_us < 0.75 * .total_us)'
    [[ $(tilebench profile step.csv) == *"ReduceMax > Sub > Exp > ReduceSum > RealDiv  4096x32768 "* ]]
}

@test "a chain's gain leaves its vector work, and what else is slow in it" {
    profile_of <<<$'Exp V 100 8000000 8000000 95 0\nTanh V 100 8000000 8000000 95 0' >busy.csv
    view busy.csv chain '.[0].gain_us < 10'
    profile_of <<<$'Exp V 900 8000000 8000000\nTanh V 900 8000000 8000000' >slow.csv
    view slow.csv chain '.[0].gain_us > 24 and .[0].gain_us < 26'
}

@test "the pipes' times or ratios come before a guess from the shape" {
    profile_of <<<'Mul V 400 65536,101;65536,1 65536,101 10 300' >times.csv
    tilebench profile times.csv --json | jq -e '.reason == "scalar_work" and .pipes_us.scalar == 300'
    sed '1s/aiv_scalar_time(us)/aiv_scalar_ratio/; 2s/300$/0.75/' times.csv >ratios.csv
    tilebench profile ratios.csv --json | jq -e '.why == "scalar work takes 75% of it"'
    sed '1s/aiv_scalar_time/aiv_mte2_time/; s/,101/,128/g' times.csv >copies.csv
    tilebench profile copies.csv --json | jq -e '.why | startswith("copies in take 75%")'
}

@test "msprof op's kernel has its name, and its cores' mean time in each pipe" {
    mkdir op
    printf '%s\n' 'Op Name,Op Type,Task Duration(us),Block Dim,Mix Block Dim,Current Freq,' \
        'gate,vector,9.5,2,NA,1650,' >op/OpBasicInfo_0102.csv
    tilebench profile op/*.csv --json | jq -e '.type == "gate" and .pipes_us == null'
    printf '%s\n' 'block_id,aic_time(us),aiv_time(us),aiv_vec_time(us),aiv_mte2_ratio,' \
        0,NA,8,1,0.5, 1,NA,8,3,0.25, 2,5,NA,NA,NA, >op/PipeUtilization_0102.csv
    tilebench profile op/*.csv --json | jq -e '.total_us == 9.5 and .pipes_us.vector == 2 and .pipes_us.mte2 == 3'
    [[ $(tilebench profile op/OpBasicInfo_0102.csv) == *"gate "*"vector 2 us, mte2 3 us"* ]]
    refused "give the OpBasicInfo.csv" profile op/Pipe*
    sed -i s/vector/cube/ op/OpBasicInfo_0102.csv
    view op/OpBasicInfo_0102.csv type 'map([.type, .kind]) == [["gate", "cube"]]'
}

@test "plan takes the chip of its profile" {
    tilebench plan --profile "$CSV" --top 1 --json | jq -e '.target == "ascend910b2"'
    tilebench plan --profile "$CSV" --top 1 --target host --json | jq -e '.target == "host"'
}

@test "calibrate keeps the chip's values where its fit is no better" {
    # The model's own estimates, each off by a seeded error that no parameter explains.
    local n cores us
    for n in 300 500 900 2000 5000 9000 30000 70000 200000000 300000000 400000000 500000000; do
        cores=$((n < 2000 ? 1 : n < 30000 ? 8 : 40))
        us=$(awk -v n="$n" -v c="$cores" 'BEGIN { t = 0.12 * (c - 1) + 0.26 + n * 6 / c / 130e3
            print (1.1 + sqrt(t ^ 2 + (n * 6 / 1328e3) ^ 2)) * (n ~ /^[39]/ ? 1.25 : 1) }')
        echo "c,Cast,AI_VECTOR_CORE,$n,$us,$cores,$n,FLOAT,$n,FLOAT16,,,0,0"
    done | cat <(head -1 "$CSV") - >noisy.csv
    run -0 --separate-stderr tilebench calibrate noisy.csv --target ascend910b3 -o my.ini --json
    [[ $stderr == *"keeps that chip's values"* ]]
    jq -e '.kept and (.parameters | all(.after == .before and (.fitted | not)))' <<<"$output"
    diff <(tilebench plan --shape 8M --target my.ini --json | jq '.estimate_us, .calibrated') \
        <(tilebench plan --shape 8M --target ascend910b3 --json | jq '.estimate_us, .calibrated')
}

@test "idle time is what no kernel covers, and rounded start times give none" {
    {
        head -1 "$CSV"
        printf 'k,Add,AI_VECTOR_CORE,%s,48,8;8,FLOAT;FLOAT,8,FLOAT,,,,\n' 1000,300 1100,100 1250,150 1900,100
    } >step.csv
    [[ $(tilebench profile step.csv) == "The profile spans 1 ms. For 500 us of that, or 50%, no kernel runs."* ]]
    tilebench report step.csv -o out
    grep -F "For 500 us of that" out/report.md
    sed -i -E 's/CORE,[0-9]+,/CORE,1.7E+15,/' step.csv
    [[ $(tilebench profile step.csv) == "Time by kind:"* ]]
}
