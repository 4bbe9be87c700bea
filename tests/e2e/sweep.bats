# shellcheck disable=SC2154  # bats sets stderr
load measuring

@test "a sweep records its run and every point, and names the winners" {
    run -0 --separate-stderr small_sweep --policy even,balanced --tile 256..4K --cache warm,cold \
        --label 'a "b" 表' --time-identical -o run.jsonl
    [[ ${lines[2]} == "add f32 4096  "*"%"* && ${lines[1]} == "add f32 4096, cold"* ]]
    [[ $stderr == *"workload 1 of 1"* && $stderr != *$'\r'* ]]
    head -1 run.jsonl | jq -e '.format == 1 and .label == "a \"b\" 表" and .machine.cpus > 0
        and .command[:2] == ["tilebench", "sweep"] and .settings.max_repetitions == 2'
    points run.jsonl 'length == 20 and all(.status == "ok" and .bytes == 49152
        and (.samples_s | length) == 2 and (.limit_samples_s | length) == 2
        and (.probe_samples_s | length == 2 and min > 0)
        and (.cpus | length) == .threads and (.gbps * .median_s * 1e9 / .bytes - 1 | fabs) < 1e-9
        and (.gbps > .limit_gbps) == (.flags | any(. == "above_limit")))'
    points run.jsonl 'group_by(.cache) | all(sort_by(.median_s) | map(has("recheck_samples_s"))
        | . == [range(10) < 4])'
}

@test "every operator is right in every dtype, layout and path" {
    small_sweep --op all --dtype all --shape 13x37 --layout all --path all --repetitions 1 \
        --threads 1 -o run.jsonl
    points run.jsonl 'all(.status != "wrong") and (map(select(.status == "ok")) | length) > 500'
}

@test "the tutorial's add runs under every policy on a chip, and infeasible points stay" {
    small_sweep --dtype f16 --shape 8x2048 --target ascend910b2 --cores 1,8,48 --policy all \
        --tile auto -o run.jsonl
    points run.jsonl 'length == 21 and (map(select(.status != "ok"))
        | map("\(.policy) \(.cores)") == ["dynamic 1", "dynamic 8", "even 48", "dynamic 48"]
        and all(.status == "infeasible" and .reason and (has("gbps") | not)))'
    run -2 small_sweep --op nan_to_num --dtype u64 -o none.jsonl
    [[ $output == *none*u64* ]]
}

@test "a wrong kernel and a faulty plan are recorded, not timed, and exit 1" {
    build_uneven_plugin
    run -1 small_sweep --plugin uneven.so --op forgetful --dtype i32 --tile 2K,1K \
        --policy balanced,short -o run.jsonl
    [[ $output == *"element 256 (core 0, tile 0)"* ]]
    points run.jsonl 'map(.status) == ["wrong", "ok", "wrong", "wrong"]
        and (.[2].reason | contains("gap")) and (.[0] | has("samples_s") | not)'
    run -1 small_sweep --plugin uneven.so --op forgetful --dtype i32 --tile 2K -o run.jsonl --resume
}

@test "Google Benchmark's variables change nothing" {
    BENCHMARK_DRY_RUN=1 BENCHMARK_LIST_TESTS=1 BENCHMARK_REPORT_AGGREGATES_ONLY=1 BENCHMARK_REPETITIONS=3 \
        BENCHMARK_DISPLAY_AGGREGATES_ONLY=1 BENCHMARK_FILTER=none BENCHMARK_OUT=stray \
        BENCHMARK_FORMAT=odd BENCHMARK_MIN_WARMUP_TIME=900 BENCHMARK_TIME_UNIT=odd \
        BENCHMARK_ENABLE_RANDOM_INTERLEAVING=1 BENCHMARK_PERF_COUNTERS=odd V=3 \
        small_sweep -o run.jsonl 2>log
    points run.jsonl '.[0].samples_s | length == 2'
    [[ ! -e stray && $(grep -vc 'workload\|warning' log) == 0 ]]
}

@test "a quick workload gets more rounds, unless their number is given" {
    tilebench sweep "${ONE[@]}" --cores 1 --min-time 1us -o usual.jsonl
    points usual.jsonl '.[0].samples_s | length > 25 and length <= 120'
    tilebench sweep "${ONE[@]}" --cores 1 --min-time 1us --repetitions 15 -o given.jsonl
    points given.jsonl '.[0].samples_s | length == 15'
}

@test "bad input is refused before a file is made" {
    refused "--policy 'best'" sweep --policy best -o run.jsonl
    refused "--repetitions '0'" sweep --repetitions 0 -o run.jsonl
    refused "below --repetitions" sweep --repetitions 9 --max-repetitions 3 -o run.jsonl
    refused "--min-time 'nan'" sweep --min-time nan -o run.jsonl
    refused "--shard '0/2'" sweep --shard 0/2 -o run.jsonl
    refused "--shard '3'" sweep --shard 3 -o run.jsonl
    refused "--attr 'beta'" sweep --attr beta=1 -o run.jsonl
    refused "--default 'size=1'" sweep --default size=1 -o run.jsonl
    refused "of memory" sweep --shape 1K,64T -o run.jsonl
    refused "10000000 points" sweep --shape 1..9000:1 --cores 1..64:1 -o run.jsonl
    refused "--target host" sweep --estimate --target host -o run.jsonl
    refused "only one" sweep --resume --force -o run.jsonl
    refused "-o RUN.jsonl" sweep --resume
    refused "no/such/run.jsonl" sweep -o no/such/run.jsonl
    [[ ! -e run.jsonl ]]
}

@test "a run file is replaced only when asked, and has one writer" {
    echo precious >run.jsonl
    refused "already exists" sweep "${ONE[@]}" -o run.jsonl
    refused "line 1" sweep "${ONE[@]}" -o run.jsonl --resume
    run -2 flock run.jsonl tilebench sweep "${ONE[@]}" -o run.jsonl --force
    [[ $output == *"another tilebench"* && $(cat run.jsonl) == precious ]]
    echo -n '{"precious":' >other.json
    refused "cannot resume" sweep "${ONE[@]}" -o other.json --resume
    small_sweep -o run.jsonl --force
    points run.jsonl 'length == 1'
    small_sweep
    points tilebench-*.jsonl 'length == 1'
}

@test "--resume repairs the last line and measures only what is missing" {
    small_sweep --shape 1K..4K --tile 512,max -o whole.jsonl --resume
    for cut in 1 40; do
        head -5 whole.jsonl | head -c -$cut >run.jsonl
        run -0 small_sweep --shape 1K..4K --tile 512,max -o run.jsonl --resume --dry-run
        [[ $output == *"$((cut == 1 ? 4 : 3)) already in the file"* ]]
        small_sweep --shape 1K..4K --tile 512,max -o run.jsonl --resume
        cmp <(head -4 run.jsonl) <(head -4 whole.jsonl)
        points run.jsonl 'length == 6 and (unique_by(.shape, .tile) | length) == 6
            and (unique_by(.run) | length) == 1 and .[5].batch > .[2].batch'
    done
    cp run.jsonl before.jsonl
    run -0 small_sweep --shape 1K..4K --tile 512,max -o run.jsonl --resume
    [[ $output == *"6 ok"* ]]
    cmp run.jsonl before.jsonl
}

@test "--resume names what differs, and leaves the file alone" {
    small_sweep -o run.jsonl
    again=(sweep "${ONE[@]}" "${QUICK[@]}" --resume -o)
    refused "seed 1 and 2" "${again[@]}" run.jsonl --seed 2
    refused "without --estimate" "${again[@]}" run.jsonl --estimate
    for change in machine.host build.id; do
        jq -c "if .record == \"run\" then .$change = \"other\" else . end" run.jsonl |
            head -c -9 | tee copy.jsonl >moved.jsonl
        refused "${change/./: } other and" "${again[@]}" moved.jsonl
        cmp moved.jsonl copy.jsonl
    done
    head -1 run.jsonl | jq -c '.machine.memory_bytes += 4096' >rebooted.jsonl
    head -c 50 run.jsonl >barely-begun.jsonl
    for file in rebooted.jsonl barely-begun.jsonl; do
        tilebench "${again[@]}" $file
        points $file 'length == 1'
    done
}

@test "a signal costs only the workload in progress" {
    for signal in 2 15 9; do
        rm -f run.jsonl
        # The first workload is infeasible, and so is written at once. The second takes minutes.
        tilebench sweep "${ONE[@]}" --op nan_to_num --dtype u64,f32 --min-time 10 -o run.jsonl 3>&- &
        for _ in {1..500}; do
            grep -qs infeasible run.jsonl && break
            sleep 0.02
        done
        kill -$signal $!
        status=0
        wait $! || status=$?
        ((status == 128 + signal))
        points run.jsonl 'length == 1'
    done
}

@test "a full disk leaves whole workloads, which --resume completes" {
    limited() {
        ulimit -f 4
        small_sweep --shape 1K..8K --tile 256,512 -o run.jsonl
    }
    run -2 limited
    [[ $output == *"cannot write to 'run.jsonl'"* ]]
    points run.jsonl 'length == 2 or length == 4'
    small_sweep --shape 1K..8K --tile 256,512 -o run.jsonl --resume
    points run.jsonl 'length == 8'
    refused "No space left" sweep "${ONE[@]}" -o /dev/full
}

@test "shards take each workload once" {
    for i in 1 2 3 4; do
        small_sweep --shape 1K..4K --tile 256,512 --shard $i/4 -o "part$i.jsonl"
    done
    points part2.jsonl 'map(.shape[0]) == [2048, 2048]'
    points <(cat part?.jsonl) 'length == 6 and (unique_by(.shape, .tile) | length) == 6'
}

@test "--estimate runs nothing, so any size will do" {
    run -0 small_sweep --estimate --shape 1T --cores 1..48:1 -o run.jsonl
    [[ $output == *estimated*ascend910b2* && $output != *GB/s* ]]
    points run.jsonl 'map(.cores) == [range(1; 49)] and .[0].estimate_us > .[47].estimate_us
        and all(.estimated and (has("samples_s") or has("gbps") | not))'
}

@test "--dry-run counts and writes nothing" {
    run -0 small_sweep --dry-run --shape 1000,1M --policy even,ceil -o run.jsonl
    [[ $output == "4 points"*"3 to measure, 1 infeasible"*"12 MiB"*"time: "* && ! -e run.jsonl ]]
}

@test "a terminal gets a progress bar" {
    script -qec "tilebench sweep ${ONE[*]} ${QUICK[*]} -o run.jsonl" log </dev/null
    grep -q $'\r\\[ *\\] .*workload 1 of 1' log
}

@test "the ready sweeps pass flags on" {
    for name in tiles cores dtypes sizes policies; do
        BUILD=$BUILD "$ROOT/scripts/sweep-$name.sh" --op add --shape 2K "${QUICK[@]}" -o "$name.jsonl"
        points "$name.jsonl" 'all(.shape == [2048]) and (map(select(.status == "ok")) | length) > 1'
    done
}

@test "list and info" {
    run -0 tilebench list
    [[ $output == *less_equal_select*balanced*ascend910b2*bfloat16* ]]
    run -0 tilebench list POLICIES
    [[ $output == *cyclic* && $output != *ascend* ]]
    refused "'chips'" list chips
    run -0 tilebench info
    [[ $output == *"$(nproc) CPUs"* && $output == *pinning*works* ]]
}

@test "a run on standard output is not mixed with the table" {
    small_sweep -o - 2>table | tilebench export - >run.csv
    [[ $(wc -l <run.csv) -eq 2 && ! -e - && $(<table) == *"Points: 1 ok"* ]]
    small_sweep -o /dev/stdout >run.jsonl
    points run.jsonl 'length == 1'
}

@test "an empty shard, or a torn one that was joined, does not hide the others" {
    small_sweep --shard 1/2 --tile 1K,2K -o one.jsonl
    small_sweep --shard 2/2 --tile 1K,2K -o none.jsonl
    run -0 --separate-stderr tilebench export none.jsonl one.jsonl none.jsonl
    [[ ${#lines[@]} -eq 3 && $stderr == *"none.jsonl holds no points"* ]]
    refused "holds no points" export none.jsonl
    head -c -20 one.jsonl | cat - one.jsonl >joined.jsonl
    run -0 --separate-stderr tilebench export joined.jsonl
    [[ ${#lines[@]} -eq 4 && $stderr == *"line 3 begins with a record that was cut short"* ]]
}

@test "compare takes every axis by its flag's name, and says why estimates match nothing" {
    small_sweep --attr alpha=1,2 -o run.jsonl
    tilebench compare run.jsonl --by attr --json | jq -e '.by == "attr"'
    small_sweep --estimate -o estimate.jsonl
    run -2 tilebench compare run.jsonl estimate.jsonl
    [[ $output == *"estimates are never compared with measurements"* ]]
}

@test "help comes however it is asked for" {
    usage=$(tilebench sweep --help)
    [[ $(tilebench help sweep) == "$usage" && $(tilebench sweep -h) == "$usage" ]]
}

@test "under ulimit -v, what the program has mapped is not free" {
    not_under_sanitizers "they map more than that"
    ulimit -v 262144
    refused "are free" sweep --op add --dtype f32 --shape 21M -o run.jsonl
    [[ ! -e run.jsonl ]]
}

@test "a sweep with no feasible point exits 2, unless it is a shard" {
    local flags=(--op add --dtype bf16 --shape 1000 --target ascend910a --estimate)
    run -2 tilebench sweep "${flags[@]}" -o none.jsonl
    [[ $output == *"no point is feasible"* ]]
    grep -q 'has no bf16' none.jsonl
    run -2 tilebench sweep "${flags[@]}" -o none.jsonl --resume
    run -0 tilebench sweep "${flags[@]}" -o shard.jsonl --shard 1/2
    run -0 tilebench sweep "${flags[@]}" -o some.jsonl --dtype f16
}
