/* The fields of a hand-written tiling structure, which only its text can tell. */
#include <stdio.h>
#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/source_text.h"
#include "bench/sources/ascendc/tiling.h"

static bool read_type(const char *at, tb_host_field *field) {
    static const struct {
        const char *name;
        char kind;
        int size;
    } types[] = {{"int8_t", 'i', 1},   {"uint8_t", 'u', 1},  {"int16_t", 'i', 2},
                 {"uint16_t", 'u', 2}, {"int32_t", 'i', 4},  {"uint32_t", 'u', 4},
                 {"int64_t", 'i', 8},  {"uint64_t", 'u', 8}, {"int", 'i', 4},
                 {"size_t", 'u', 8},   {"bool", 'u', 1},     {"float", 'f', 4},
                 {"double", 'f', 8}};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (find_word(at, at, types[i].name) == at) {
            *field = (tb_host_field){.kind = types[i].kind, .size = types[i].size};
            return true;
        }
    }
    return false;
}

/* Members of the form `TYPE NAME;` or `TYPE NAME[4];`, with any initialiser. */
static bool read_members(const char *at, tb_host_field *fields, int *count, uint64_t size) {
    int end = 0, widest = 1;
    for (*count = 0; *(at = skip_space(at)) != '}'; at += strcspn(at, ";") + 1) {
        tb_host_field *f = &fields[(*count)++];
        if (*count == TB_HOST_LIST || !strchr(at, ';') || !read_type(at, f))
            return false;
        const char *name = skip_space(at + word_length(at));
        snprintf(f->name, sizeof f->name, "%.*s", (int)word_length(name), name);
        at = skip_space(name + word_length(name));
        f->count = *at == '[' ? (int)tb_min(strtol(at + 1, NULL, 10), TB_HOST_TILING_BYTES) : 0;
        if (!strchr(";={[", *at) || (*at == '[' && f->count < 1))
            return false;
        f->offset = (int)tb_round_up(end, f->size);
        end = f->offset + f->size * (int)tb_max(f->count, 1);
        widest = (int)tb_max(widest, f->size);
    }
    return (uint64_t)tb_round_up(end, widest) == size;
}

int plain_tiling_fields(const own_tiling *tiling, tb_host_field fields[TB_HOST_LIST]) {
    char *all = format_text("%s", "");
    for (size_t i = 0; i < tiling->kernel->sources.count; i++) {
        char *text = read_source(tiling->kernel->sources.items[i]);
        append_text(&all, "\n", "%s", text);
        free(text);
    }
    char *code = code_of(all);
    const char *end = find_word(code, code, "REGISTER_TILING_DEFAULT");
    end = end ? strchr(end, ')') : NULL;
    const char *start = end;
    while (end && word_length(start - 1))
        start--;
    char *name = format_text("%.*s", (int)(end - start), end ? start : "");
    int count = 0;
    bool found = false;
    for (const char *at = code; *name && !found && (at = find_word(code, at, name)); at++) {
        const char *brace = skip_space(at + strlen(name));
        found = *brace == '{' && read_members(brace + 1, fields, &count, tiling->result.size);
    }
    free(name);
    free(code);
    free(all);
    return found ? count : 0;
}
