#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2030,SC2031  # bats sets stderr, and gives each test its own PATH
load common
unset MAKEFLAGS

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    tilebench new op square
    make -C square CFLAGS='-g -Wall -Wextra -Werror'
    export SQUARE=$BATS_FILE_TMPDIR/square/square.so
}

# plugin NAME BODY: builds NAME.so, whose TB_PLUGIN has this body and may use `policy`.
plugin() {
    cat >"$1.c" <<END
#include <tilebench/plugin.h>
static bool cut(const tb_request *r, tb_plan *p, tb_error *e) { return tb_fail(e, "from $PWD"); }
static tb_policy policy = {"$1", 0, cut};
TB_PLUGIN(plugin) { $2; }
END
    build_plugin "$1.c" "$1.so"
}

ADD='tb_plugin_add_policy(plugin, &policy)'

@test "a new operator works in every command that runs one" {
    local point=(--plugin "$SQUARE" --op square --dtype f32 --shape 4 --cores 1)
    tilebench list ops --plugin="$SQUARE" | grep '^square '
    tilebench info --plug "$SQUARE" | grep -F "$SQUARE"
    tilebench plan "${point[@]}"
    tilebench check "${point[@]}" | grep 'the kernel is sound'
    tilebench trace "${point[@]}"
    tilebench sweep "${point[@]}" --policy auto --tile auto --path staged,direct --repetitions 3 |
        grep 'Points: 2 ok'
    tilebench tune "${point[@]}" --policy auto --repetitions 3 --json | jq -e '.status == "ok"'
    tilebench test --plugin "$SQUARE" "${SQUARE%/*}/cases.json" | grep '^2 passed'
    printf '\3\0\0\0' >x.bin
    tilebench run --plugin "$SQUARE" --op square --dtype i32 --shape 1 --in x.bin --out y.bin
    cmp y.bin <(printf '\11\0\0\0')
}

@test "the documented diagnostic is what a faulty square gets" {
    tilebench new op square
    cd square
    sed -i 's/tb_mul(.*/tb_muls(core, tile->out, tile->out, tb_int(0));/' square.c
    make
    run -1 tilebench check --plugin square.so --op square --policy balanced
    [[ $(<"$ROOT/docs/debugging.md") == *"square: FAULTY${output#*square: FAULTY}"* ]]
}

@test "a project builds against an installed tilebench, and deploys into it" {
    make -C "$ROOT" BUILD="$BUILD" \
        -o "$BUILD/tilebench" -o "$BUILD/libtilebench.so.1" -o "$BUILD/libtilebench.a" \
        BUILD="$BUILD" PREFIX="$PWD/my tools" install
    PATH="$PWD/my tools/bin:$PATH"
    tilebench new op cube
    run -0 make -C cube install
    [[ $output == *'my\ tools/include'* && -f "my tools/lib/tilebench/plugins/cube.so" ]]
    tilebench list ops | grep '^cube '
}

@test "a project finds the command that made it, and needs a place to deploy to" {
    tilebench new policy mine
    PATH=${PATH//"$BUILD:"/} make -C mine
    run -2 make -C mine install
    [[ $output == *"Set TILEBENCH_PLUGIN_PATH"* ]]
}

@test "the documented operator is sound as C and as C++" {
    awk '/^```/ { inside = $0 == "```c"; next } inside' "$ROOT/docs/plugins.md" >twice.c
    build_plugin twice.c c.so -std=c99 -Wall -Wextra -Wpedantic -Werror
    CC=${CXX:-c++} build_plugin twice.c cxx.so -x c++ -std=c++11 -fvisibility=hidden -Wall -Wextra \
        -Wpedantic -Werror
    for file in c.so cxx.so; do
        tilebench check --plugin $file --op twice --policy balanced | grep 'the kernel is sound'
    done
}

@test "folders are searched in order, and a given file stands in for its deployed copy" {
    mkdir first second fresh
    for folder in first second fresh; do (cd $folder && plugin mine "$ADD"); done
    (cd second && plugin other "$ADD")
    export TILEBENCH_PLUGIN_PATH=absent::first:second:first/
    tilebench plan --policy mine | grep "from $PWD/first"
    tilebench plan --policy other | grep "from $PWD/second"
    tilebench plan --policy mine --plugin fresh/mine.so --plugin ./fresh/mine.so |
        grep "from $PWD/fresh"
    TILEBENCH_PLUGIN_PATH=first/mine.so refused "plug-in folder 'first/mine.so'" list
}

@test "a file that is no plug-in is refused" {
    refused "cannot read plug-in 'absent.so': No such file" list --plugin absent.so
    refused "plug-in '.' is not a file" list --plugin .
    echo 'int x;' >plain.c
    refused "cannot load plug-in 'plain.c'" list --plugin plain.c
    build_plugin plain.c plain.so
    refused "'plain.so' is not a tilebench plug-in" list --plugin plain.so
}

@test "a plug-in that was built with other headers is told to rebuild" {
    echo 'const int tb_plugin_version = 1;' >old.c
    build_plugin old.c old.so
    refused "'old.so' was built for another version of tilebench; rebuild it" list --plugin old.so
    echo 'void tb_plugin_add_sized_op(void); void tb_plugin_main(void) { tb_plugin_add_sized_op(); }' >>old.c
    build_plugin old.c old.so
    refused "calls tb_plugin_add_sized_op, which this tilebench lacks; rebuild it" list --plugin old.so
    mkdir tilebench && cp "$ROOT"/{kernels,tiling}/include/tilebench/*.h tilebench
    sed -i 's/^} tb_tile;/long later; &/' tilebench/op.h
    plugin later "$ADD"
    "${CC:-cc}" -shared -fPIC -I. -o later.so later.c
    refused "'later.so' was built for another version of tilebench; rebuild it" list --plugin later.so
}

@test "a temporary as buffer 0 leaves the stages a tile apart" {
    build_plugin "$BATS_TEST_DIRNAME/fixtures/shift.c" shift.so -Wall -Wextra -Werror
    local point=(--plugin shift.so --op shift --policy one_core --dtype f32 --cores 1)
    tilebench check "${point[@]}" --target ascend910b2 | grep 'shift: the kernel is sound'
    tilebench trace "${point[@]}" --shape 24 --tile 32
    jq -e '[.traceEvents[] | select(.args.count) | "\(.name) \(.args.tile)"][:3] ==
        ["CopyIn 0", "CopyIn 1", "Compute 0"]' trace.json
}

@test "what a plug-in adds is checked" {
    plugin idle ''
    refused "adds no operator and no policy" list --plugin idle.so
    plugin Balanced "$ADD"
    refused "'Balanced.so': there is already a policy named 'Balanced'" list --plugin Balanced.so
    plugin a,b "$ADD"
    refused "adds 'a,b', but a name is" list --plugin a,b.so
    plugin bare 'tb_plugin_add_op(plugin, &(tb_op){"bare", "nothing"})'
    refused "'bare' needs the functions infer, reference and compute" list --plugin bare.so
    cp "$SQUARE" copy.so
    refused "already an operator named 'square'" list --plugin "$SQUARE" --plugin copy.so
}

@test "a crash while loading names the file" {
    plugin broken '__builtin_abort()'
    refused "broken.c:4: its code crashed: it aborted" list --plugin broken.so
    plugin broken 'void _exit(int); _exit(0)'
    refused "cannot load plug-in 'broken.so': its code called exit(0)" list --plugin broken.so
}

@test "new refuses bad input, and overwrites nothing" {
    refused "say what to make" new op
    refused "cannot make a new 'kernel'" new kernel x
    refused "cannot use the name '../x'" new op ../x
    refused "cannot use the name 'ALL'" new policy ALL
    refused "already an operator named 'Add'" new op Add
    refused "already a policy named 'even'" new policy even
    refused "unexpected argument 'y'" new op x y
    mkdir taken
    refused "cannot make the folder 'taken'" new OP taken
    [[ $(find . -type f -not -name 'separate-stderr*') == "" ]]
}
