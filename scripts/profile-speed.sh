#!/usr/bin/env bash
# Measures `tilebench profile` on a million rows as wide as the profiler's, of few and of many
# distinct shapes. Fails unless each takes under 5 s and 200 MB.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh
install_packages time
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

write_profile() {
    awk -v groups="$1" 'BEGIN {
        printf "Name,Type,Accelerator Core,Start Time(us),Duration(us),Block Dim,Input Shapes,"
        printf "Input Data Types,Output Shapes,Output Data Types,aiv_vec_time(us)"
        for (i = 0; i < 36; i++) {
            printf ",other %d", i
            others = others ",0.125"
        }
        split("Add Mul RmsNorm ReluGrad", types)
        for (row = 0; row < 1000000; row++) {
            group = row * 7919 % groups
            shape = (1 + int(group / 4)) ",1024"
            printf "\naclnnKernel_KernelAiCore_Kernel,%s,AI_VECTOR_CORE,%.3f\t,%.3f,40,", \
                types[1 + group % 4], 1.7e15 + 50 * row, 5 + 40 * rand()
            printf "\"\"\"%s;1024\"\"\",DT_BF16;DT_BF16,\"\"\"%s\"\"\",DT_BF16,1.5%s", \
                shape, shape, others
        }
    }'
}

status=0
for groups in 200 100000; do
    write_profile $groups >"$work/profile.csv"
    command time -f '%e %M' -o "$work/time" "${BUILD:-build}/tilebench" profile "$work/profile.csv" \
        >/dev/null
    awk -v groups=$groups -v size="$(du -m "$work/profile.csv" | cut -f1)" '{
        met = $1 < 5 && $2 * 1024 < 200e6
        printf "%d MiB, %6d groups: %.2f s, %.0f MB  %s\n", size, groups, $1, $2 * 1024 / 1e6,
            met ? "ok" : "MISSED"
        exit !met }' "$work/time" || status=1
done
exit $status
