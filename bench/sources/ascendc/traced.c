#include "bench/sources/ascendc/traced.h"

#include <inttypes.h>

#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"

#define MARK "tb_call_line "
#define FILE_MARK "tb_call_file "

static uint32_t file_id(const char *file) {
    return hash_bytes(0, file, strlen(file)) >> 34 | 1;
}

static void append_escaped(char **text, const char *backslash, const char *name) {
    for (const char *at = name; *at; at++)
        append_text(text, "", "%s%03o", backslash, (unsigned char)*at);
}

/* Each call's Site calls this. The compiler folds it to one mark and one call for each line. */
static void define_note_site(char **text, const word_list *sources) {
    for (size_t i = 0; i < sources->count; i++) {
        append_text(text, "\n", "asm(\".pushsection .rodata; .asciz \\\"" FILE_MARK);
        append_escaped(text, "\\\\", sources->items[i]);
        append_text(text, "", "\\\"; .popsection\");");
    }
    append_text(text, "\n",
                "# 1 \"<traced>\"\nextern \"C\" void tb_trace_line(uint64_t);\n"
                "inline int tilebench::note_site(const char *file, int line) {\nconst int id =");
    for (size_t i = 0; i < sources->count; i++) {
        append_text(text, " ", "!__builtin_strcmp(file, \"");
        append_escaped(text, "\\", sources->items[i]);
        append_text(text, "", "\") ? %" PRIu32 " :", file_id(sources->items[i]));
    }
    append_text(text, " ", "%s",
                "0;\nif (__builtin_constant_p(id) && __builtin_constant_p(line) && id) {\n"
                "asm volatile(\".pushsection .rodata; .asciz \\\"" MARK
                "%c0 %c1\\\"; .popsection\" : : \"i\"(id), \"i\"(line));\n"
                "tb_trace_line(uint64_t(id) << 32 | line);\n}\nreturn line;\n}\n");
}

/* The host is linked with -z defs, and its hooks lie in the worker. */
static void declare_hooks(char **text) {
    static const char *const hooks[] = {"pc",         "switch",     "cmpf",       "cmpd",
                                        "cmp1",       "cmp2",       "cmp4",       "cmp8",
                                        "const_cmp1", "const_cmp2", "const_cmp4", "const_cmp8"};
    for (size_t i = 0; i < COUNT_OF(hooks); i++)
        append_text(text, "\n", "asm(\".weak __sanitizer_cov_trace_%s\");", hooks[i]);
}

void trace_text(char **text, tracing level, half side, const word_list *sources) {
    if (side == HOST && level == TRACE_BLOCKS)
        declare_hooks(text);
    if (side == KERNEL && level && strstr(*text, "note_site")) {
        autofree char *definition = NULL; /* apart, since each addition copies the whole text */
        define_note_site(&definition, sources);
        append_text(text, "\n", "%s", definition);
    }
}

void trace_options(word_list *options, tracing level, half side) {
    if (level == TRACE_BLOCKS) {
        words_add(options, "-fsanitize-coverage=trace-pc,trace-cmp");
        /* A hook that is jumped to may return outside the library, at an offset that varies. */
        words_add(options, "-fno-optimize-sibling-calls");
    }
    if (side == KERNEL && level) /* whatever the user's flags say, or nothing would be folded */
        words_add(options, "-O1");
}

word_list list_marked_files(const char *library) {
    size_t size = 0;
    autofree char *bytes = read_text(library, &size);
    word_list files = {0};
    for (char *at = bytes;
         at && (at = memmem(at, bytes + size - at, FILE_MARK, strlen(FILE_MARK)));)
        if (!words_have(&files, at += strlen(FILE_MARK)))
            words_add(&files, at);
    return files;
}

call_line *list_call_lines(const user_library *kernel, size_t *count) {
    size_t size = 0;
    autofree char *bytes = read_text(kernel->path, &size);
    call_line *lines = NULL;
    *count = 0;
    for (char *at = bytes; at && (at = memmem(at, bytes + size - at, MARK, strlen(MARK)));) {
        uint64_t id = strtoull(at + strlen(MARK), &at, 10), line = strtoull(at, &at, 10);
        for (size_t i = 0; i < kernel->sources.count; i++) {
            if (file_id(kernel->sources.items[i]) != id)
                continue;
            lines = grow(lines, *count, sizeof *lines);
            lines[(*count)++] = (call_line){id << 32 | line, kernel->sources.items[i], (int)line};
        }
    }
    return lines;
}
