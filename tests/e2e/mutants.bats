#!/usr/bin/env bats
# The runner of the mutation benchmark, scripts/mutants.sh.

bats_require_minimum_version 1.5.0

setup() {
    scripts=$BATS_TEST_DIRNAME/../../scripts
    export TILEBENCH=${BUILD:-$scripts/../build}/tilebench
    export TILEBENCH_CACHE=$BATS_TEST_TMPDIR/cache
    cd "$BATS_TEST_TMPDIR" || return
}

# A benchmark of BiasAdd alone, with the edits on standard input.
benchmark() {
    export MUTANTS=$PWD/operators
    mkdir operators
    cp -r "$scripts"/mutants/{BiasAdd,common} operators
    cat >operators/edits.txt
}

@test "every edit of the mutation benchmark applies, and changes its operator" {
    run -0 "$scripts/mutants.sh" -m apply -k made
    edits=$(grep -cE '^(bug|harmless) ' "$scripts/mutants/edits.txt")
    originals=(made/*/original)
    [[ $output == "made $((edits + ${#originals[@]})) projects" ]]
    distinct=$(for project in made/*/*; do cat "$project"/*/* | cksum; done | sort -u | wc -l)
    ((distinct == edits + ${#originals[@]}))
}

@test "an edit whose text is absent or ambiguous stops the benchmark" {
    benchmark <<'END'
bug BiasAdd/absent: no source has this
- tileDepth
+ 1
bug BiasAdd/ambiguous: both halves have this
- extraRows
+ 0
END
    for name in absent ambiguous; do
        run -2 "$scripts/mutants.sh" -m apply "*/$name"
        [[ $output == *"BiasAdd/$name: "*"must stand exactly once"* ]]
    done
}

@test "the benchmark counts finds, misses, false alarms and checks that could not run" {
    benchmark <<'END'
bug BiasAdd/subtracts: only a reference shows this
- Muls(b, b, T(t.alpha), width);
+ Muls(b, b, T(-t.alpha), width);
harmless BiasAdd/mislabelled: the same bug, which counts as a false alarm here
- Muls(b, b, T(t.alpha), width);
+ Muls(b, b, T(-t.alpha), width);
bug BiasAdd/unbuildable: the host does not compile
- #include "host_helpers.h"
+ #error
END
    # One shape keeps the checks short.
    printf '#!/bin/sh\nexec "%s" "$@" --dtype f32 --shape 3x8+8\n' "$TILEBENCH" >brief
    chmod +x brief
    TILEBENCH=$PWD/brief run -0 "$scripts/mutants.sh" '*/subtracts' '*/mislabelled' '*/unbuildable'
    [[ $output == *"spec  bug       found   BiasAdd/subtracts"* ]]
    [[ $output == *"none  bug       MISSED  BiasAdd/subtracts"* ]]
    [[ ${lines[-2]} == "with a spec: found 1 of 2 bugs (50%); false alarms: 1 of 1; errors: 1" ]]
    [[ ${lines[-1]} == "without a spec: found 0 of 2 bugs (0%); false alarms: 0 of 1; errors: 1" ]]
}
