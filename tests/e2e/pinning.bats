# What the environment can do to hwloc and OpenMP.
load measuring

# The CPUs that this test may use, as a JSON list.
usable() {
    sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status |
        jq -Rc '[split(",")[] | split("-") | map(tonumber) | range(first; last + 1)]'
}

@test "threads stay within taskset, which need not include CPU 0" {
    cpu=$(usable | jq last)
    taskset -c "$cpu" tilebench sweep "${ONE[@]}" "${QUICK[@]}" --threads auto,2 --pin all -o run.jsonl
    points run.jsonl "map(.threads) == [1, 1, 1, 2, 2, 2] and all(.cpus | unique == [$cpu])
        and (.[3:] | all(.flags | any(. == \"oversubscribed\")))"
}

@test "OpenMP's own binding does not hide CPUs" {
    (($(nproc) > 1)) || skip "needs two CPUs"
    for setting in OMP_PROC_BIND=true OMP_PLACES=threads "OMP_PLACES={$(usable | jq first)}" \
        OMP_DYNAMIC=true OMP_NUM_THREADS=1 OMP_STACKSIZE=16K; do
        env "$setting" tilebench sweep "${ONE[@]}" "${QUICK[@]}" --force -o run.jsonl
        points run.jsonl '.[0] | (.cpus | unique | length) == 2 and (.flags | all(. != "unpinned"))'
    done
}

@test "a limit on threads lowers the default, and refuses more" {
    export OMP_THREAD_LIMIT=1
    refused "OMP_THREAD_LIMIT" sweep "${ONE[@]}" --threads 2 -o run.jsonl
    small_sweep -o run.jsonl
    points run.jsonl '.[0].threads == 1'
}

@test "a run on a synthetic topology says that it is unpinned" {
    HWLOC_SYNTHETIC="pack:2 core:2 pu:2" run -0 small_sweep --pin compact,none -o run.jsonl
    [[ $output == *"could not be pinned"* ]]
    points run.jsonl 'map(.flags | any(. == "unpinned")) == [true, false]'
}

@test "OpenMP's own binding does not escape taskset" {
    cpu=$(usable | jq last)
    GOMP_CPU_AFFINITY=0-$cpu taskset -c "$cpu" tilebench sweep "${ONE[@]}" "${QUICK[@]}" -o run.jsonl
    points run.jsonl ".[0].cpus == [$cpu]"
}

@test "threads that cannot start are a bad environment, not a wrong result" {
    not_under_sanitizers "they map more than that"
    ulimit -v 4000000
    OMP_STACKSIZE=1G run -2 small_sweep --cores 8 --threads 8 -o run.jsonl
    [[ $output == *"cannot start the threads"* ]]
}

@test "a sweep keeps to the fast cores unless asked, and says so" {
    pkg-config --atleast-version 2.4 hwloc || skip "this hwloc knows no kinds of CPU"
    export HWLOC_XMLFILE=$ROOT/tests/e2e/fixtures/hybrid.xml
    run -0 small_sweep -o fast.jsonl
    [[ $output == *"using 2 CPUs of the fast kind, and leaving out 1"* ]]
    jq -se '.[0].machine | .cpus == 2 and .slower_cpus == 1 and .l3_bytes == 10485760' fast.jsonl
    tilebench info | grep -E '^pin compact +1 2$'
    run -0 small_sweep --all-cpus -o all.jsonl
    [[ $output != *"fast kind"* ]]
    jq -se '.[0].machine | .cpus == 3 and .l3_bytes == 11534336' all.jsonl
}

@test "a machine that reports no caches is said to" {
    HWLOC_SYNTHETIC="core:2 pu:1" run -0 small_sweep -o run.jsonl
    [[ $output == *"--cache cold takes them to hold up to 64 MiB"* ]]
}

@test "the Slurm script tells a refused job from a failed one" {
    printf '#!/bin/sh\necho "sbatch: error: no such partition" >&2\nexit 1\n' >sbatch
    chmod +x sbatch
    export PATH=$PWD:$PATH TILEBENCH=$BUILD/tilebench
    run -2 "$ROOT/scripts/slurm-sweep.sh" 2 run.jsonl "${ONE[@]}"
    [[ $output == *"no such partition"*"sbatch refused the job"* ]]
    printf '#!/bin/sh\necho 17\nexit 1\n' >sbatch
    run -2 "$ROOT/scripts/slurm-sweep.sh" 2 run.jsonl "${ONE[@]}"
    [[ $output == *"shard 1 did not finish"* ]]
    run -2 "$ROOT/scripts/slurm-sweep.sh" 1001 other.jsonl "${ONE[@]}"
    [[ $output == *"1 to 1000"* ]]
}
