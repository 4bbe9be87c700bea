#!/usr/bin/env bats
load common
load made_runs

# Debian's own Python is the one that sees its pandas and SciPy.
PYTHON=/usr/bin/python3

@test "pandas reads the CSV, with numbers as numbers" {
    made_run '{inputs: 3, dim: -1, shape: [8, 2]}, {status: "infeasible", reason: "a, \"b\"\nc"}' \
        >run.jsonl
    tilebench export run.jsonl --format CSV >run.csv
    [[ $(head -n 1 run.csv | cut -d, -f1,2,8,11,21,27,36,50) == \
        label,op,attrs,policy,status,gbps,estimate_us,batch ]]
    $PYTHON - <<'END'
import pandas
ok, infeasible = pandas.read_csv("run.csv").to_dict("records")
assert (ok["shape"], ok["dim"], ok["cores"]) == ("8x2", -1, 2), ok
assert abs(ok["gbps"] - 12.288 / 1.0045) < 1e-6 and len(ok["samples_s"].split()) == 10
assert infeasible["reason"] == 'a, "b"\nc' and pandas.isna(infeasible["gbps"])
END
}

@test "labels stay text in CSV, under any locale" {
    local label labels=('=1+1' ' @SUM(A1)' '-2' '+x' "<script>\"a'\`id\`_;" '昇腾,测试')
    for label in "${labels[@]}"; do
        LABEL=$label made_run '{policy: env.LABEL}' '{label: env.LABEL}'
    done >run.jsonl
    LC_ALL=C tilebench export run.jsonl >run.csv
    LC_ALL=C.UTF-8 tilebench export run.jsonl | cmp - run.csv
    [[ $(head -c 3 run.csv) == $'\xef\xbb\xbf' ]]
    $PYTHON - "${labels[@]}" <<'END'
import pandas, sys
table = pandas.read_csv("run.csv")
expected = ["'" + label for label in sys.argv[1:5]] + sys.argv[5:]
assert list(table["label"]) == list(table["policy"]) == expected, table
END
}

@test "Google Benchmark's compare.py finds the planted slowdown" {
    made_run '{}, {policy: "b"}, {policy: "c", status: "infeasible"}' >old.jsonl
    made_run '{}, {policy: "b", time: 1.5}' '{label: "昇腾 \"x\""}' >new.jsonl
    tilebench export old.jsonl --format gbench >old.json 2>warning.txt
    tilebench export new.jsonl --format gbench >new.json
    grep 'left out: 1' warning.txt
    LC_ALL=C $PYTHON /usr/share/benchmark/compare.py --dump_to_json diff.json \
        benchmarks old.json new.json
    jq -e '.[0] | (.name | test("^add/dtype:f32/shape:1024/.*/policy:b/")) and
        .measurements[0].real_time == 1000 and .measurements[0].time == 0.5 and
        .utest.time_pvalue < 0.001 and .utest.nr_of_repetitions == 10' diff.json
}

@test "export refuses bad input with one line" {
    made_run '{}' >run.jsonl
    refused "name a run file" export --format csv
    refused "'xml' is unknown; choose csv or gbench" export run.jsonl --format xml
    run -2 bash -c 'tilebench export run.jsonl >/dev/full'
}

# The fixture is a real sweep of release 1.0.0. It is never regenerated.
@test "a format-1 file is still read in full" {
    local fixture=$ROOT/tests/fixtures/format-1.jsonl
    tilebench export "$fixture" >run.csv
    $PYTHON - "$fixture" <<'END'
import csv, json, math, sys
points = [json.loads(line) for line in open(sys.argv[1])][1:]
rows = list(csv.DictReader(open("run.csv")))
assert len(rows) == len(points) == 24
for point, row in zip(points, rows):
    for name in point.keys() - {"record"}:
        values, cells = [point[name]], [row[name]]
        if isinstance(point[name], list):
            values, cells = point[name], row[name].split("x" if name == "shape" else None)
        assert len(cells) == len(values), name
        for value, cell in zip(values, cells):
            assert cell == value or math.isclose(float(cell), value, rel_tol=1e-8), name
END
    run -0 tilebench compare "$fixture" --baseline cyclic --json
    holds 'map(select(.view == "like" and .candidate == "balanced" and .basis == "paired")) |
        length == 8'
}

@test "the CSV holds the figures of an estimate, and every round of a long run" {
    made_run '{estimated: true, estimate_us: 2, bottleneck: "copies"}, {}' |
        jq -c 'if .estimated or .format then . else .samples_s = [range(40000) + 1] end' >run.jsonl
    tilebench export run.jsonl >run.csv
    $PYTHON - <<'END'
import csv
csv.field_size_limit(1 << 20)
estimated, measured = csv.DictReader(open("run.csv"))
assert [estimated[name] for name in ("estimate_us", "estimate_gbps", "gbps")] == ["2", "6.144", ""]
assert measured["samples_s"].split() == [str(i + 1) for i in range(40000)]
assert measured["estimate_gbps"] == ""
END
}
