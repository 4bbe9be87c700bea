#!/usr/bin/env bats
# The report, mostly from made-up runs whose right answers fixtures/synthetic_run.jq states.
load common

# synthetic [AXES]: a run file, with these axes in place of the usual ones.
synthetic() {
    jq -nc -f "$ROOT/tests/e2e/fixtures/synthetic_run.jq" --argjson axes "$(jq -n "${1:-null}")"
}

# report ARGUMENT...: writes out/, with no warning, no broken link and no malformed page or plot.
report() {
    run -0 --separate-stderr tilebench report "$@" -o out
    echo "stderr: $stderr"
    [[ $output == out/index.html && -z $stderr ]]
    python3 "$ROOT/tests/e2e/read_report.py" out >seen.txt
}

# Both pages say this, as their readers see it.
says() {
    grep -qF -- "$1" seen.txt && grep -qF -- "$1" out/report.md
}

topics() {
    basename -s .svg -a out/figures/*.svg | cut -c5- | sort -u | xargs
}

# values TOPIC SERIES: the first two columns of a series, in the first plot on a topic.
values() {
    local files=(out/figures/???-"$1".dat)
    awk -v RS= -v name="# $2" 'index($0, name) == 1' "${files[0]}" | awk '!/^#/ { print $1, $2 }' | xargs
}

@test "findings and winners state what the run holds" {
    synthetic >run.jsonl
    report run.jsonl
    says "108 points in 4 workloads: 96 measured, 12 infeasible"
    says "The typical winner reaches 80% of the memory limit."
    says "Policy balanced is 1.25× as fast as ceil overall."
    says "Tile size clearly matters in 4 of 4 workloads."
    says "2 threads run 2.00× as fast as 1."
    says "do not predict an NPU's"
    says "elements do not divide into whole tiles"
    says "tilebench sweep -o 'my run.jsonl'"
    grep -F '| add f32 1048576 | balanced, tile 4 KiB, 2 cores | 80.0 | 80% | +11.1% |' out/report.md
}

@test "equal policies and equal tiles are not called different" {
    synthetic '{policy: ["ceil", "coarse"], tile: [1024, 2048]}' >run.jsonl
    report run.jsonl
    says "No policy is consistently faster than ceil."
    says "Tile size makes no clear difference."
    says "tie with 3"
}

@test "a baseline that beats every other policy is called the fastest" {
    synthetic '{policy: ["balanced", "coarse"]}' >run.jsonl
    report run.jsonl
    says "Policy balanced is the fastest overall."
}

@test "each plot holds the run's values, its limit and its marks" {
    synthetic >run.jsonl
    report run.jsonl
    [[ $(topics) == "cores dtypes heat-map overview policies size tile" ]]
    [[ $(values tile "'balanced'") == "1024 40 4096 80 65536 40" ]]
    [[ $(values tile "'even'") == "1024 32 4096 64" ]]
    [[ $(values cores "'ceil'") == "1 32 2 64 8 57.6" ]]
    [[ $(values cores "'limit'") == "1 50 2 100 8 100" ]]
    [[ $(values size "'balanced'") == "196608 80 12582912 80" ]]
    [[ $(values overview "'ceil'") == "1 80" ]]
    grep -q 'cores share 2 threads' out/figures/*-cores.svg
    grep -q 'buffers fill L1' out/figures/*-tile.svg
    grep -q 'L3 8 MiB' out/figures/*-size.svg
}

@test "a policy has the same style in every report" {
    for policies in '["balanced"]' '["auto", "balanced", "a_plugin"]'; do
        synthetic "{policy: $policies}" >run.jsonl
        report run.jsonl
        grep -q "^key_at.* = 2\.0*; key_text.* = 'balanced'" out/figures/*-tile.gp
    done
}

@test "png and pdf come on request, and a plot's script draws it again alone" {
    synthetic '{dtype: ["f32"]}' >run.jsonl
    report run.jsonl --format ' PNG, pdf' --detail 0
    cd out/figures
    for svg in *.svg; do
        [[ $(head -c4 "${svg%svg}png" | tail -c3) == PNG && $(head -c4 "${svg%svg}pdf") == %PDF ]]
        mv "${svg%svg}png" before
        gnuplot -e "format = 'png'" "${svg%svg}gp"
        cmp "${svg%svg}png" before
    done
}

@test "a run of one point" {
    synthetic '{dtype: ["f32"], shape: [64], policy: ["ceil"], tile: [4096], cores: [1]}' >run.jsonl
    report run.jsonl
    says "The winner reaches 32.0 GB/s, 64% of the memory limit."
    says "needs several feasible values of --tile"
    [[ $(topics) == policies ]]
}

@test "a run with no more fields than the format requires" {
    printf '%s\n' '{"record":"run","format":1}' \
        '{"record":"point","op":"add","dtype":"f32","shape":[8],"status":"ok","bytes":96,"samples_s":[1e-8]}' \
        '{"record":"point","op":"add","dtype":"f32","shape":[0],"status":"ok","bytes":0,"samples_s":[1e-8]}' \
        >run.jsonl
    report run.jsonl
    says "The fastest winner reaches 9.60 GB/s."
}

@test "a run with nothing feasible gives its reasons and no plot" {
    synthetic '{policy: ["even"], tile: [65536]}' >run.jsonl
    report run.jsonl
    says "Nothing was feasible"
    says "16384 elements do not divide"
    [[ ! -e out/figures ]]
}

@test "wrong points and warnings are among the findings" {
    synthetic '{policy: ["ceil"], point: {flags: ["throttled"]}}' >run.jsonl
    synthetic '{policy: ["cyclic"], point: {status: "wrong", reason: "element 7 is 1, not 2"}}' >>run.jsonl
    report run.jsonl
    grep -m1 '^- ' out/report.md | grep -F '36 points gave a wrong result.'
    says "element 7 is 1, not 2"
    says "36 throttled by a CPU quota"
    grep -q 'wrong result' out/figures/*-policies.svg
}

@test "threads get a plot when they are swept apart from cores" {
    synthetic '{cores: [1, 2], point: {cores: 8}}' >run.jsonl
    report run.jsonl
    [[ $(values threads "'ceil'") == "1 32 2 64" ]]
}

@test "runs are overlaid, and each has its own winners" {
    synthetic >old.jsonl
    synthetic '{speed: 1.1, run: {label: "new"}, point: {path: "direct"}}' >new.jsonl
    report old.jsonl new.jsonl
    says "The winners of new ran 1.10× as fast as those of old.jsonl."
    says "For new: direct."
    [[ $(values tile "'ceil' of 'old.jsonl'") == "1024 32 4096 64 65536 32" ]]
    [[ $(values tile "'ceil' of 'new'") == "1024 35.2 4096 70.4 65536 35.2" ]]
    grep -F '| add f16 16384 | new | balanced, tile 4 KiB, 2 cores, direct | 88.0 |' out/report.md
}

@test "a joined file keeps hosts apart, and says what it leaves out" {
    { synthetic; synthetic '{speed: 2, run: {id: "2", settings: {repetitions: 5}}, dtype: ["f16"]}'
      synthetic '{run: {machine: {host: "other"}}}'; } >run.jsonl
    report run.jsonl
    says "run.jsonl on box, run.jsonl on other"
    says "a later measurement of the same: 54 points"
    says "repetitions 10 and 5"
}

@test "estimates stand in plots of their own and change no measured figure" {
    synthetic >run.jsonl
    report run.jsonl
    cat out/figures/*.dat >measured
    synthetic '{cores: [1, 8], point: {estimated: true, target: "ascend910b2"}}' >>run.jsonl
    report run.jsonl
    says "Estimated, not measured: add f32 1048576 takes"
    [[ $(values estimated-cores "'ceil'") == "1 32 8 460.8" ]]
    grep -q 'all 48 cores' out/figures/*-estimated-cores.svg
    for plot in out/figures/*-estimated-*.svg; do grep -q 'estimated, not measured' "$plot"; done
    rm out/figures/*-estimated-*
    cat out/figures/*.dat | cmp - measured
}

@test "a large run has a short opening and a bounded number of plots" {
    synthetic '{op: ["add", "stack"], shape: [range(1; 211) * 64], tile: [1024, 4096], cores: [1, 2],
                policy: ["ceil"]}' >run.jsonl
    report run.jsonl
    says "12 of 840 winners"
    says "The first 200 of 420 rows."
    says "Lines are thinned to at most 200 places."
    [[ $(find out/figures -name '*.svg' | wc -l) -lt 100 ]]
}

@test "a plot with too many policies says so, and keeps the winner" {
    synthetic '{policy: ([range(20) | "a\(.)"] + ["balanced"]), dtype: ["f32"], shape: [64]}' >run.jsonl
    report run.jsonl --detail 0
    says "Only 16 of 21 policies are drawn."
    [[ $(values tile "'balanced'") == "1024 40 4096 80 65536 40" ]]
}

# shellcheck disable=SC2016
@test "labels, names and file names stay text, in any locale" {
    local texts=('<script>x</script>' '`touch ran`' "a'b\"c\\" '_a_ *b* @c {d} %s%n' '=1+1 中文|[a](b)'
        '&#x0; ]]> \U+41' '$(touch ran) $x$')
    for text in "${texts[@]}"; do
        text=$text synthetic '{run: {label: env.text, command: [env.text]}, policy: ["even", env.text],
                               dtype: ["f32"], shape: [64], cores: [1]}' >"${text//\//}.jsonl"
        text=$text synthetic '{op: [env.text], dtype: ["f32"], shape: [64], cores: [1]}' >"+${text//\//}"
        for locale in C C.UTF-8; do
            LC_ALL=$locale report "./${text//\//}.jsonl" "+${text//\//}" --detail 0
            for kind in html md svg; do
                grep "^$kind " seen.txt | grep -qF -- "$text"
            done
            grep '^html ' seen.txt | grep -qF -- ", +${text//\//}"
        done
    done
    [[ -z $(find . -name ran) ]]
}

@test "control characters, and file names that are not UTF-8, break nothing" {
    synthetic '{policy: ["a\nsystem \"touch ran\"\r\u001b\uffff"], cores: [1]}' >$'caf\xe9\n.jsonl'
    report caf* --detail 0
    [[ -z $(find . -name ran) ]]
}

@test "bad input is refused before anything is written" {
    synthetic >run.jsonl
    refused "name a run file" report -o out
    refused "-o DIR" report run.jsonl
    refused "'gone.jsonl'" report run.jsonl gone.jsonl -o out
    refused "'gif' is not a format of plots; choose from svg, png, pdf" report run.jsonl -o out --format gif
    refused "--detail '-1' is not" report run.jsonl -o out --detail -1
    refused "'run.jsonl/out': Not a directory" report run.jsonl -o run.jsonl/out
    [[ ! -e out ]]
}

@test "a missing or broken gnuplot is named before any file is read" {
    mkdir bin
    run -2 env PATH="$PWD/bin" "$BUILD/tilebench" report gone.jsonl -o out
    [[ $output == *"cannot run gnuplot"*gnuplot-nox* ]]
    ln -s "$(type -P false)" bin/gnuplot
    PATH=$PWD/bin:$PATH refused "cannot draw svg" report gone.jsonl -o out
}

# A tree in which the scripts find the built command, and leave their files.
scripts_tree() {
    cp -r "$ROOT/scripts" .
    echo 'install_packages() { :; }; BUILD_PACKAGES=(make)' >scripts/packages.sh
    ln -s "$BUILD" build
    echo 'all:' >Makefile
}

@test "the quick start can be run twice, and loses no run" {
    scripts_tree
    for _ in 1 2; do
        run -0 scripts/quickstart.sh --op add --dtype f32 --shape 4K --tile 1K --cores 1 \
            --repetitions 3 --min-time 10us
        [[ -s ${lines[-1]#Open the report: } ]]
    done
    [[ $(find results -name '*.jsonl' | wc -l) -eq 2 && $(find plots -name index.html | wc -l) -eq 2 ]]
    run -2 scripts/quickstart.sh --op nothing
}

@test "one script makes the reference run and its report" {
    scripts_tree
    sed -i 's/,16M,64M//; s/--shape [14]M/--shape 2K/' scripts/reference.sh
    BUILD=$BUILD scripts/reference.sh --repetitions 1 --min-time 1us
    python3 "$ROOT/tests/e2e/read_report.py" plots/reference | grep -q 'Reference run'
    ls plots/reference/figures/*-{heat-map,size,dtypes,estimated-cores}.svg
    [[ -s results/reference.jsonl ]]
}
