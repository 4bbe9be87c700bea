#include "bench/sources/ascendc/kernel_unit.h"

#include <inttypes.h>
#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"

static const struct {
    const char *name, *type;
} dtypes[] = {
#define ROW(name, number, bytes, type) [number] = {#name, #type},
    TB_HOST_DTYPES(ROW)
#undef ROW
};

static const char *const formats[] = {
#define ROW(name, number) [number] = #name,
    TB_HOST_FORMATS(ROW)
#undef ROW
};

static void add_dtypes(word_list *options, const tb_host_prototype *p, const tb_host_call *call) {
    for (int i = 0; i < p->input_count + p->output_count; i++) {
        size_t dtype = call->tensors[i].dtype;
        if (call->tensors[i].is_absent || dtype >= COUNT_OF(dtypes) || !dtypes[dtype].name ||
            p->params[i].list_place)
            continue;
        const tb_host_param *param = &p->params[i];
        autofree char *name =
            format_text("%.*s", (int)strlen(param->name) - param->is_list, param->name);
        for (int input = 0; i >= p->input_count && input < p->input_count; input++)
            if (!strcmp(param->name, p->params[input].name))
                append_text(&name, "_", "ref");
        for (char *at = name; *at; at++)
            *at = word_length(at) ? toupper((unsigned char)*at) : '_';
        words_format(options, "-DDTYPE_%s=%s", name, dtypes[dtype].type);
        words_format(options, "-DORIG_DTYPE_%s=DT_%s", name, dtypes[dtype].name);
        words_format(options, "-DFORMAT_%s=FORMAT_%s", name, formats[tb_host_format(p, call, i)]);
    }
}

static void add_structs(word_list *options, const tb_host_prototype *p) {
    autofree char *text = format_text("-DTB_TILING_STRUCTS=");
    for (const tb_host_struct *s = p->structs; s < p->structs + p->struct_count; s++) {
        if (s->is_ours || struct_named(p, s->name) != s)
            continue;
        append_text(&text, "", "struct alignas(8) %s {", s->name);
        for (const tb_host_field *f = p->fields + s->first_field;
             f < p->fields + s->first_field + s->field_count; f++)
            append_text(&text, " ", f->count ? "%s %s[%d] = {};" : "%s %s = {};", f->type, f->name,
                        f->count);
        append_text(&text, "", "};");
    }
    words_add(options, text);
}

void add_kernel_macros(word_list *options, const tb_host_prototype *p, const tb_host_call *call,
                       uint64_t key) {
    const tb_generation *chip = &tb_generations[call->chip.generation];
    words_format(options, "-D__CCE_AICORE__=%d", chip->core_macro);
    words_format(options, "-D__NPU_ARCH__=%d", chip->arch_macro);
    words_format(options, "-DTILING_KEY_VAR=%" PRIu64 "ULL", key);
    add_dtypes(options, p, call);
    add_structs(options, p);
}

/* From the addresses of the prototype's tensors, the workspace and the tiling data. */
static char *entry_arguments(const tb_host_prototype *p) {
    char *text = NULL;
    int count = p->input_count + p->output_count;
    for (int i = 0, length; i < count + 2; i += length) {
        for (length = 1; i + length < count && p->params[i + length].list_place;)
            length++;
        if (i < count && p->params[i].is_implied)
            continue;
        if (i < count && p->params[i].is_list)
            append_text(&text, ", ", "::tb_host::tensor_list<%d>(addresses, tensors, %d).words",
                        length, i);
        else
            append_text(&text, ", ", "addresses[%d]", i);
    }
    return text;
}

/* As <A, B> for an entry that is a template, from the tiling key. Otherwise NULL. */
static char *template_arguments(token *name, uint64_t key) {
    token *open = name;
    while (open->length && !strchr(";{}", *open->at) && !is(open - 1, "template"))
        open--;
    if (!is(open, "<"))
        return NULL;
    char *text = NULL;
    int index = 0;
    for (const token *t = open, *close = partner(open); t < close; t++) {
        if (t > open && !is(t, ","))
            continue;
        bool is_type = is(t + 1, "typename") || is(t + 1, "class");
        append_text(&text, ", ", "%s%stb_key_template.unpack(%" PRIu64 "ULL, %d)%s",
                    index ? "" : "<", is_type ? "::tb_host::type_of_dtype<" : "", key, index,
                    is_type ? ">::type" : "");
        index++;
    }
    append_text(&text, "", ">");
    return text;
}

static char *entry_body(const unit *u, const host_build *host, token *name, uint64_t key) {
    bool reads_tiling = false, has_selection = false;
    for (const token *t = u->tokens; t < u->end; t++) {
        reads_tiling |= is(t, "tb_read_tiling");
        has_selection |= is(t, "tb_is_selected");
    }
    autofree char *instance = template_arguments(name, key),
                  *arguments = entry_arguments(host->prototype);
    char *body = NULL;
    if (instance && has_selection)
        append_text(&body, "",
                    "::tilebench::tb_assertion(tb_is_selected(%" PRIu64
                    "ULL), __builtin_FILE(), %d, \"that ASCENDC_TPL_SEL lists the tiling key\");",
                    key, name->line);
    append_text(&body, " ", "::tb_host::enter<%d>(tb_user_kernel%s, {%s});", reads_tiling,
                instance ? instance : "", arguments);
    return body;
}

/* An entry may be named like a function of the C library, as hypot is. */
static bool add_entry(unit *u, const host_build *host, uint64_t key) {
    bool is_defined = false;
    for (token *name = u->tokens - 1; (name = next_entry_of(host->op, name));) {
        replace(name, name, format_text("tb_user_kernel"));
        token *body = name;
        while (body->length && !is(body, "{") && !is(body, ";"))
            body++;
        if (!is(body, "{"))
            continue;
        token *end = partner(body);
        autofree char *call = entry_body(u, host, name, key);
        replace(end, end,
                format_text("}\n# %d\nextern \"C\" __attribute__((visibility(\"default\"))) "
                            "void " KERNEL_ENTRY
                            "(uint8_t *const *addresses, void *tensors) { %s }\n# %d\n",
                            name->line, call, end->line));
        is_defined = true;
    }
    return is_defined;
}

/* The names that start with tb_ come from the macros of kernel_side.h. */
bool complete_kernel(unit *u, const host_build *host, uint64_t key, bool *has_own_struct,
                     tb_error *error) {
    const project_op *op = host->op;
    const tb_host_struct *tiling = tiling_struct(host, key);
    for (const token *t = u->tokens; t < u->end; t++)
        *has_own_struct |= is(t, "tb_tiling_type") && is(t - 1, "using");
    for (token *t = u->tokens; t < u->end; t++) {
        if (is(t, "tb_tiling_type") && !*has_own_struct) {
            if (!tiling)
                return tb_fail(error,
                               "%s uses GET_TILING_DATA, but the host has no "
                               "REGISTER_TILING_DATA_CLASS(%s, ...)",
                               op->builds->kernel_file, op->class_name);
            replace(t, t, format_text("::%s", tiling->name));
        } else if (is(t, "tb_key_test")) { /* + KEY == (tested) */
            autofree char *tested = spell(t + 4, partner(t + 4), " ");
            replace(t, t,
                    format_text(
                        "::tb_host::tested_key<__builtin_constant_p%s ? uint64_t%s : ~0ULL>::zero",
                        tested, tested));
        }
    }
    return add_entry(u, host, key) ||
           tb_fail(error,
                   "%s has no kernel: %s does not define '__global__ __aicore__ void %s(...)'",
                   op->class_name, op->builds->kernel_file, op->name);
}

static void add_key(user_library *library, uint64_t key) {
    size_t place = 0;
    while (place < library->key_count && library->keys[place] < key)
        place++;
    if (key == NO_KEY || (place < library->key_count && library->keys[place] == key))
        return;
    uint64_t *keys = library->keys = grow(library->keys, library->key_count, sizeof key);
    memmove(keys + place + 1, keys + place, (library->key_count++ - place) * sizeof key);
    keys[place] = key;
}

bool is_same_but_for_key(const unit *untested, const unit *keyed) {
    autofree char *no_key = format_text("%" PRIu64 "ULL", NO_KEY);
    const token *a = untested->tokens, *b = keyed->tokens;
    while (a != untested->end && b != keyed->end &&
           (is(a, no_key) || (a->length == b->length && !memcmp(a->at, b->at, a->length))))
        a++, b++;
    return a == untested->end && b == keyed->end;
}

static bool is_in_condition(const char *text, const char *at) {
    const char *directive = directive_around(text, at);
    return !strncmp(directive, "if", 2) || !strncmp(directive, "elif", 4);
}

/* The preprocessor keeps no trace of its conditions, so only the files can tell of these. */
void add_conditional_keys(user_library *library, const unit *u) {
    for (size_t i = 0; i < u->sources.count; i++) {
        autofree char *text = read_text(u->sources.items[i], NULL);
        for (const char *at = text; at && (at = strstr(at, "TILING_KEY_IS")); at++) {
            const char *key = at + word_length(at);
            key += strspn(key, "( \t\\\r\n");
            for (size_t m = u->macro_count; m--;)
                if (is(&(token){key, (int)word_length(key)}, u->macros[m].name))
                    key = u->macros[m].value + strspn(u->macros[m].value, "( ");
            if (isdigit((unsigned char)*key) && is_in_condition(text, at))
                add_key(library, strtoull(key, NULL, 0));
        }
    }
}

void add_compiled_keys(user_library *library) {
    static const char mangled[] = "_ZN7tb_host10tested_keyILm";
    size_t size = 0;
    autofree char *bytes = read_text(library->path, &size);
    for (const char *at = bytes;
         at && (at = memmem(at, bytes + size - at, mangled, strlen(mangled)));)
        add_key(library, strtoull(at += strlen(mangled), NULL, 10));
}
