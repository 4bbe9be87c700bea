#!/usr/bin/env bats
# Installing, and using what was installed.
load common

make_in_source() {
    MAKEFLAGS='' make -s -C "$ROOT" BUILD="$(realpath --relative-base="$ROOT" "$BUILD")" "$@"
}

setup_file() {
    export PREFIX=$BATS_FILE_TMPDIR/prefix
    export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig
    make_in_source install
}

# The code block of this language in the library's page.
from_docs() {
    sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/d;p}" "$ROOT/docs/library.md"
}

# completions WORD...: what Tab offers for the last word.
completions() {
    # shellcheck source=scripts/completion.bash
    source "$PREFIX/share/bash-completion/completions/tilebench"
    COMP_WORDS=(tilebench "$@") COMP_CWORD=$#
    _tilebench tilebench "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

@test "the example in the docs builds as C, as C++, statically and without installing" {
    not_under_sanitizers "a static program would need their libraries"
    from_docs c >example.c
    expected=$(from_docs console | tail -1)
    read -ra flags < <(pkg-config --cflags --libs tilebench)
    read -ra static < <(pkg-config --static --cflags --libs tilebench)
    read -ra built < <(PKG_CONFIG_PATH=$BUILD pkg-config --cflags --libs tilebench)
    cc -std=c99 -Wall -Wextra -pedantic -Werror example.c "${flags[@]}" -o c
    c++ -Wall -Wextra -Werror -x c++ example.c "${flags[@]}" -o c++
    "${CC:-cc}" example.c "${static[@]/#-ltilebench/-l:libtilebench.a}" -o static
    cc example.c "${built[@]}" -o built
    "${CC:-cc}" -static example.c "${static[@]}" -o alone
    for program in c c++ static alone built; do
        [[ $(./$program) == "$expected" ]]
    done
    [[ $(ldd ./c) == *"libtilebench.so.1 => $PREFIX/lib/"* ]]
    [[ $(ldd ./static) != *libtilebench* && $(nm static) != *udev_new* ]]
}

@test "the library makes do with the threads that can start" {
    not_under_sanitizers "they map more than its limit"
    from_docs c | sed 's/^int main/static int example/' >large.c
    cat >>large.c <<'END'
int main(void) {
    static float x[1024 * 1024] = {[1024 * 1024 - 1] = 2}, one = 1;
    aclTensor *tensor = matrix(x, 1024, 1024);
    uint64_t bytes;
    aclOpExecutor *executor;
    return aclnnAddGetWorkspaceSize(tensor, tensor, aclCreateScalar(&one, ACL_FLOAT), tensor, &bytes,
                                    &executor) ||
           aclnnAdd(NULL, 0, executor, NULL) || x[1024 * 1024 - 1] != 4 || example();
}
END
    read -ra flags < <(pkg-config --cflags --libs tilebench)
    cc large.c "${flags[@]}" -o large
    ulimit -v 1000000
    OMP_NUM_THREADS=2000 ./large
    OMP_STACKSIZE=2G ./large
    OMP_STACKSIZE=16K ./large
}

@test "each header compiles alone, and none shadows CANN's" {
    read -ra flags < <(pkg-config --cflags tilebench)
    find "$PREFIX"/include/tilebench{,-acl} -name '*.h' -exec cc -std=c11 -fsyntax-only "${flags[@]}" {} +
    [[ $(cd "$PREFIX/include" && echo *) == "tilebench tilebench-acl tilebench-ascendc" ]]
}

@test "the installed command builds a program that launches a kernel" {
    "$PREFIX/bin/tilebench" cxx -O0 "$ROOT/tests/e2e/fixtures/ascendc/launch.asc" -o add
    ldd add | grep -F "$PREFIX/lib"
    [[ $(./add 2048 cpu) == *"2048 of 2048"* ]]
}

@test "the shared library exports what the headers declare and nothing else" {
    nm -D --defined-only -j "$PREFIX/lib/libtilebench.so" | sort >exported
    # The names in plugin.h are the command's.
    grep -rhzoP --exclude=plugin.h '(?m)^(ACL|TB|TB_AC)_API [^(;]*?\K\w+(?=\()' "$PREFIX/include" |
        tr '\0' '\n' >declared
    # Only our host headers, and the code that tilebench adds to a kernel, call these.
    printf '%s\n' tb_host_tile_matmul tb_trace_line __wrap___sanitizer_cov_trace_pc >>declared
    diff <(sort declared) exported
    grep -qx aclnnStack exported
}

@test "the static library's names cannot clash with a program's" {
    not_under_sanitizers "they add names"
    nm -g --defined-only -j "$PREFIX/lib/libtilebench.a" >names
    run -1 grep -Ev '^(tb_|acl|rtGetSocVersion$|\.gomp|__wrap___sanitizer_cov_trace_pc$|$)|:$' names
}

@test "the installed command sweeps and reports, and does not know where its sources were" {
    PATH=$PREFIX/bin:$PATH
    tilebench sweep --op add --dtype f32 --shape 4K --repetitions 3 -o run.jsonl
    tilebench report run.jsonl -o report
    grep -q add report/report.md
    strip -o stripped "$PREFIX/bin/tilebench"
    run -1 grep -F "$ROOT/" stripped
}

@test "the man page is well formed, and covers every command and axis" {
    run -0 --separate-stderr man --warnings -l "$PREFIX/share/man/man1/tilebench.1"
    # shellcheck disable=SC2154  # bats sets it
    [[ -z $stderr ]]
    for command in $(tilebench --help | awk '/^  [a-z]/ { print $1 }'); do
        grep -Eq "^ {7}$command( |\$)" <<<"$output"
    done
    for axis in $(tilebench sweep --help | grep -Eo '^ *--[a-z-]+=LIST' | cut -d= -f1); do
        grep -q -e "$axis\b" <<<"$output"
    done
}

@test "completion offers commands, flags and values" {
    [[ $(completions sw) == sweep ]]
    [[ $(completions sweep --dry) == --dry-run ]]
    [[ $(completions sweep --policy ba) == balanced ]]
    [[ $(completions sweep --dtype = f16,bf) == f16,bf16 ]]
    [[ $(completions sweep --path =) == "staged direct" ]]
    [[ $(completions sweep --layout contiguous,t) == contiguous,transposed ]]
    [[ $(completions compare --by til) == "tile tiling" ]]
    [[ $(completions list p) == policies ]]
    [[ -z $(completions compare run) ]]
}

@test "DESTDIR stages, and uninstall leaves only the user's plug-ins" {
    where=(DESTDIR="$PWD/a stage" PREFIX="/opt/my tools")
    make_in_source install "${where[@]}"
    cd "a stage/opt/my tools"
    [[ $(PKG_CONFIG_PATH=lib/pkgconfig pkg-config --libs tilebench) == '-L/opt/my\ tools/lib '* ]]
    touch lib/tilebench/plugins/mine.so
    make_in_source uninstall "${where[@]}"
    [[ $(find . ! -type d) == ./lib/tilebench/plugins/mine.so ]]
    [[ -z $(ls include) ]]
}

@test "a relative PREFIX is refused" {
    run -2 make_in_source install PREFIX=here
    [[ $output == *"PREFIX is 'here'"* ]]
}

@test "the archive holds all that the build needs, and install-lib none of the command" {
    make_in_source dist
    tar -xzf "$BUILD"/tilebench-*.tar.gz
    cd tilebench-*/
    [[ ! -e build && ! -e .git ]]
    MAKEFLAGS='' make -n install >everything
    grep -q -e -lbenchmark everything
    MAKEFLAGS='' make -n install-lib >library
    run -1 grep -E -e '-lbenchmark|-ljansson|gnuplot| bench/' library
}
