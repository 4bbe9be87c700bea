#include "bench/sources/ascendc/prelude.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/launches.h"
#include "bench/sources/ascendc/source_text.h"

static const struct {
    const char *name, *type;
} dtypes[] = {
#define ROW(name, number, bytes, type) [number] = {#name, #type},
    TB_HOST_DTYPES(ROW)
#undef ROW
};

static void write_dtypes(FILE *out, const tb_host_prototype *p, const tb_host_call *call) {
    for (int i = 0; i < p->input_count + p->output_count; i++) {
        if (call->tensors[i].is_absent)
            continue;
        char *name = format_text("%s", p->params[i].name);
        for (int input = 0; i >= p->input_count && input < p->input_count; input++)
            if (!strcmp(name, p->params[input].name))
                append_text(&name, "_", "ref");
        for (char *at = name; *at; at++)
            *at = word_length(at) ? toupper((unsigned char)*at) : '_';
        int dtype = call->tensors[i].dtype;
        fprintf(out, "#define DTYPE_%s %s\n#define ORIG_DTYPE_%s DT_%s\n", name, dtypes[dtype].type,
                name, dtypes[dtype].name);
        fprintf(out, "#define FORMAT_%s FORMAT_ND\n", name);
        free(name);
    }
}

static void write_structs(FILE *out, const tb_host_prototype *p) {
    for (const tb_host_struct *s = p->structs; s < p->structs + p->struct_count; s++) {
        if (s->is_ours || struct_named(p, s->name) != s)
            continue;
        fprintf(out, "struct alignas(8) %s {\n", s->name);
        for (const tb_host_field *f = p->fields + s->first_field;
             f < p->fields + s->first_field + s->field_count; f++) {
            if (f->count)
                fprintf(out, "    %s %s[%d] = {};\n", f->type, f->name, f->count);
            else
                fprintf(out, "    %s %s = {};\n", f->type, f->name);
        }
        fputs("};\n", out);
    }
}

/* Otherwise one build serves every key. */
static bool needs_constant_key(const char *code) {
    for (const char *at = code; (at = find_word(code, at, "TILING_KEY_IS")); at++) {
        const char *start = at;
        while (start > code && start[-1] != '\n')
            start--;
        const char *qualifier = find_word(code, start, "constexpr");
        if (*skip_space(start) == '#' || (qualifier && qualifier < at))
            return true;
    }
    return find_word(code, code, "TILING_KEY_VAR");
}

/* An entry may be named like a function of the C library, as hypot is. Returns its line. */
static int rename_entry(build_file *file, const project_op *op) {
    char *code = code_of(file->text);
    int line = 1;
    for (const char *at = code; (at = find_entry(op, code, at));) {
        size_t start = at - code + strlen(file->text) - strlen(code);
        replace_span(&file->text, start, start + word_length(at), "tb_user_kernel");
        line = line_at(code, at) - 1;
    }
    free(code);
    return line;
}

void add_kernel_unit(recipe *r, const host_build *host, const tb_host_call *call, uint64_t key) {
    int entry_line = rename_entry(&r->files[0], host->op);
    char *all = NULL, *text;
    for (size_t i = 0; i < r->file_count; i++)
        append_text(&all, "\n", "%s", r->files[i].text);
    char *code = code_of(all ? all : "");
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        die("out of memory");

    const tb_generation *chip = &tb_generations[call->chip.generation];
    fprintf(out, "#define __CCE_AICORE__ %d\n#define __NPU_ARCH__ %d\n", chip->core_macro,
            chip->arch_macro);
    if (strstr(code, "DTYPE_") || strstr(code, "FORMAT_"))
        write_dtypes(out, host->prototype, call);
    if (needs_constant_key(code))
        fprintf(out,
                "#define TILING_KEY_VAR %" PRIu64 "ULL\n"
                "#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))\n",
                key);
    fputs("#include <host/kernel_side.h>\n", out);
    write_structs(out, host->prototype);
    const tb_host_struct *tiling = tiling_struct(host, key);
    if (tiling && !find_word(code, code, "REGISTER_TILING_DEFAULT"))
        fprintf(out, "REGISTER_TILING_DEFAULT(%s);\n", tiling->name);
    else if (!find_word(code, code, "REGISTER_TILING_DEFAULT") &&
             find_word(code, code, "GET_TILING_DATA"))
        die("%s uses GET_TILING_DATA, but the host has no REGISTER_TILING_DATA_CLASS(%s, ...)",
            r->files[0].origin, host->op->class_name);
    const char *origin = strchr(r->files[0].text, '"');
    fprintf(out, "#include \"0.h\"\n#line %d %.*s\nTB_KERNEL_ENTRY(%d, %d)\n", entry_line,
            (int)strcspn(origin, "\n"), origin, call->input_count + call->output_count,
            strstr(code, "GET_TILING_DATA") != NULL);
    fclose(out);
    recipe_add(r, format_text("kernel.cpp"), text, true);
    free(code);
    free(all);
}
