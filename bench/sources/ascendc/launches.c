#include "bench/sources/ascendc/launches.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/sources/ascendc/source_text.h"

static const char *before_space(const char *code, const char *at) {
    while (at > code && isspace((unsigned char)at[-1]))
        at--;
    return at;
}

/* The start of a name such as `ns::kernel<half, 2>` that ends here. */
static const char *start_of_name(const char *code, const char *end) {
    const char *at = before_space(code, end);
    for (int depth = 0; at > code && (depth || at[-1] == '>'); at--)
        depth += (at[-1] == '>') - (at[-1] == '<');
    at = before_space(code, at);
    while (at > code && (word_length(at - 1) || at[-1] == ':'))
        at--;
    return at;
}

bool rewrite_launches(char **text) {
    char *code = code_of(*text), *rewritten = NULL;
    size_t size;
    FILE *out = open_memstream(&rewritten, &size);
    const char *done = code;
    for (const char *open = code; out && (open = strstr(open, "<<<")); open += 3) {
        const char *name = start_of_name(code, open), *close = strstr(open, ">>>");
        if (!close || name < done || find_word(code, name, "operator") == name)
            continue;
        close += strspn(close, ">") - 3;
        fwrite(*text + (done - code), 1, name - done, out);
        fprintf(out, "::tilebench::kernel([&](auto &&...tb_a) { %.*s(tb_a...); }).on(%.*s)",
                (int)(open - name), *text + (name - code), (int)(close - open - 3),
                *text + (open - code) + 3);
        done = close + 3;
    }
    if (!out || fputs(*text + (done - code), out) < 0 || fclose(out))
        die("out of memory");
    bool any = done != code;
    free(code);
    free(*text);
    *text = rewritten;
    return any;
}

static void write_header(const char *folder, const char *name, const char *declaration) {
    char *path = format_text("%s/aclrtlaunch_%s.h", folder, name);
    FILE *out = fopen(path, "w");
    if (!out ||
        fprintf(out, "#pragma once\n#include \"device/launch.h\"\n%s;\nTB_AC_LAUNCHER(%s)\n",
                declaration, name) < 0 ||
        fclose(out))
        die("cannot write '%s': %s", path, strerror(errno));
    free(path);
}

void write_launch_headers(const char *source, const char *folder) {
    char *code = code_of(source);
    for (const char *at = code; (at = find_word(code, at, "__global__")); at++) {
        const char *open = strchr(at, '('), *close = open ? strchr(open, ')') : NULL;
        if (!close)
            break;
        const char *start = start_of_name(code, open), *before = before_space(code, at);
        char *name = format_text("%.*s", (int)word_length(start), start);
        char *declaration =
            format_text("%svoid %s%.*s", before > code && before[-1] == '"' ? "extern \"C\" " : "",
                        name, (int)(close + 1 - open), open);
        write_header(folder, name, declaration);
        free(declaration);
        free(name);
    }
    free(code);
}
