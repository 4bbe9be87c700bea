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
    for setting in OMP_PROC_BIND=true OMP_PLACES=threads OMP_DYNAMIC=true OMP_NUM_THREADS=1; do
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
