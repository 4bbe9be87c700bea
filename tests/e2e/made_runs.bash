# Run files with known timings, for the commands that only read them.

# made_run POINTS [RUN]: both are jq expressions, for fields that replace the usual ones. A point's
# `time` scales its samples, and `drift` scales its limit loop too.
made_run() {
    jq -nc '{record: "run", format: 1, machine: {host: "a", cpus: 2, l1_bytes: 32768},
             settings: {repetitions: 10}} + '"${2:-null}"
    jq -nc "($1)"' | {record: "point", op: "add", dtype: "f32", shape: [1024], target: "host",
            policy: "even", tile: "4096", cores: 2, threads: 2, path: "staged", status: "ok",
            bytes: 12288, time: 1, drift: 1} + . |
        (1e-6 * .time * .drift) as $s | .limit_gbps = 20 / .drift | del(.time, .drift) |
        if .status == "ok" then .samples_s = [range(10) | $s * (1 + . / 1000)] else . end'
}

# holds FILTER: the JSON lines in $output, as a list, satisfy a jq filter.
# shellcheck disable=SC2154  # bats sets output
holds() {
    jq -es "$1" <<<"$output"
}
