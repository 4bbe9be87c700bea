#!/usr/bin/env bats
# The scripts that sweep and then report.
load common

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
    sed -i 's/,256x4096,4096x4096//; s/,4096x64,3x100003//; s/,4x4096+4096x4096,64x8192+8192x64//
        s/1024x1024+1024x1024/96x128+128x128/; s/24..384x64..512x64..256/24..48x64..128x64/' scripts/reference.sh
    BUILD=$BUILD scripts/reference.sh --repetitions 1 --min-time 1us
    python3 "$ROOT/tests/e2e/read_report.py" plots/reference | grep -q 'Reference run'
    ls plots/reference/figures/{add.tile,add.*.size,estimated-*.cores}.svg
    [[ -s results/reference.jsonl ]]
}
