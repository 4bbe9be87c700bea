#include "bench/sources/ascendc/constants.h"

#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/stamp.h"

typedef struct {
    const char *name, *word; /* as it was given, and its last word */
    definitions *found;      /* where to list them; or NULL */
    const char *value;       /* or else, for the one of that name */
} search;

typedef enum { NAMESPACE, CLASS, FUNCTION, METHOD } scope_kind;

static const char *last_word(const char *name) {
    return strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
}

/* Adds `A<T>::b`, which ends with this token, as "::A::b". */
static void append_name(char **name, token *last) {
    for (token *t = start_of_name(last); t <= last; t = is(t, "<") ? partner(t) + 1 : t + 1)
        if (word_length(t->at))
            append_text(name, "", "::%.*s", t->length, t->at);
}

/* Adds the name of the namespace, class or function that has this head; any other block has none.
 */
static scope_kind enter_scope(char **name, scope_kind outer, token *head, const token *brace) {
    scope_kind kind = outer;
    token *last = NULL;
    for (token *t = head; t < brace && outer < FUNCTION && !is(t, "="); t++) {
        if ((is(t, "<") && !is(t - 1, "operator")) || is(t, "[") ||
            (is(t, "(") && (is(t - 1, "alignas") || is(t - 1, "__attribute__")))) {
            t = partner(t);
        } else if ((is(t, "(") && word_length(t[-1].at)) || is(t - 1, "operator")) {
            append_name(name, t - 1);
            return outer == CLASS || is(t - 2, "::") ? METHOD : FUNCTION;
        } else if (is(t, "namespace") || is(t, "struct") || is(t, "class") || is(t, "union")) {
            kind = is(t, "namespace") ? NAMESPACE : CLASS;
            head = t, last = t;
        } else if (is(t, ":") && last) {
            break;
        } else if (last && word_length(t->at) && !is(t, "final")) {
            last = t;
        }
    }
    if (last && last != head)
        append_name(name, last);
    return kind;
}

/* The last token of an initialiser: before the semicolon, or before another declarator. */
static token *end_of_value(token *t) {
    for (; t->length && !is(t, ";") && !(is(t, ",") && (is(t + 2, "=") || is(t + 2, "{"))); t++)
        if (strchr("([{", *t->at))
            t = partner(t);
    return t - 1;
}

/* Its value is then read when the library is loaded. `auto` would take another type from that, so
 * it must not build. */
static void make_variable(token *name) {
    bool is_const = false;
    token *t = name;
    while (t[-1].length && !strchr(";{}", *t[-1].at))
        is_const |= is(--t, "const");
    for (; t < name; t++)
        if (is(t, "constexpr") || is(t, "auto"))
            replace(t, t, format_text("%s", is(t, "auto") ? "void" : is_const ? "" : "const"));
}

static void visit(const search *s, token *t, const char *scope, scope_kind kind) {
    autofree char *name = format_text("%s", scope);
    append_name(&name, t);
    if (s->found && !words_have(&s->found->names, name)) {
        words_add(&s->found->names, name);
        s->found->is_local |= kind == FUNCTION;
    }
    if (s->found)
        add_place(&s->found->places, t->file, t->line, name, false);
    if (s->found || strcmp(name, s->name) != 0)
        return;
    if (is_marked_value(s->value))
        make_variable(t);
    token *last = end_of_value(t + 1);
    if (last != t + 2 || !is(last, s->value)) /* the value as written needs no other build */
        replace(t + 1, last, format_text(" = %s", s->value));
}

/* Goes through a block, and returns its closing brace. */
static token *search_block(const search *s, token *t, const char *scope, scope_kind kind) {
    token *head = t;
    bool is_const = false;
    for (int depth = 0; t->length && !(t->file && is(t, "}")); t += t->length > 0) {
        if (!t->file) {
            head = t + 1;
            continue;
        }
        depth += is(t, "(") - is(t, ")");
        is_const |= !depth && (is(t, "const") || is(t, "constexpr"));
        if (is(t, "template") && is(t + 1, "<") && partner(t + 1)->length)
            head = 1 + (t = partner(t + 1));
        if (is_const && !depth && is(t, s->word) && (is(t + 1, "=") || is(t + 1, "{")) &&
            (word_length(t[-1].at) || strchr(",>:", *t[-1].at)))
            visit(s, t, scope, kind);
        if (is(t, "{")) {
            autofree char *inner = format_text("%s", scope);
            scope_kind inner_kind = enter_scope(&inner, kind, head, t);
            t = search_block(s, t + 1, inner, inner_kind);
        }
        if (!depth && (is(t, ";") || (is(t, "}") && !is(t + 1, ",") && !is(t + 1, "{"))))
            head = t + 1, is_const = false;
    }
    return t;
}

void find_definitions(unit *u, const char *name, definitions *found) {
    const search s = {name, last_word(name), found};
    search_block(&s, u->tokens, "", NAMESPACE);
    autofree char *global = format_text("::%s", s.word);
    for (const macro *m = u->macros; m != u->macros + u->macro_count; m++) {
        if (strcmp(m->name, s.word) != 0)
            continue;
        add_place(&found->places, m->file, m->line, global, true);
        if (!words_have(&found->names, global))
            words_add(&found->names, global);
    }
}

void set_constants(unit *u, const word_list *settings) {
    for (char **item = settings->items; item != settings->items + settings->count; item += 2)
        search_block(&(search){item[0], last_word(item[0]), NULL, item[1]}, u->tokens, "",
                     NAMESPACE);
}

static bool is_meant(const char *name, const char *definition) {
    ptrdiff_t extra = (ptrdiff_t)(strlen(definition) - strlen(name));
    return *name == ':'
               ? !strcmp(name, definition)
               : extra > 0 && definition[extra - 1] == ':' && !strcmp(name, definition + extra);
}

/* The host's copy of a kernel's constant lies in optiling, or in the tiling function. */
static bool are_copies(const definitions *host, const char *hosts, const char *kernels) {
    static const char usual[] = "::optiling::";
    return !strcmp(hosts, kernels) ||
           (!strncmp(hosts, usual, strlen(usual)) && !strcmp(hosts + strlen(usual) - 2, kernels)) ||
           (host->is_local && host->names.count == 1 && last_word(kernels) == kernels + 2);
}

static void choose_copies(const definitions found[2], word_list chosen[2]) {
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0;
             !chosen[side].count && chosen[!side].count && i < found[side].names.count; i++) {
            const char *each = found[side].names.items[i], *other = chosen[!side].items[0];
            if (side ? are_copies(found, other, each) : are_copies(found, each, other))
                words_add(&chosen[side], each);
        }
    }
}

bool choose_definitions(const char *name, const definitions found[2], word_list chosen[2],
                        tb_error *error) {
    autofree char *choices = NULL;
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < found[side].names.count; i++) {
            const char *each = found[side].names.items[i];
            append_text(&choices, ", ", "%s in the %s",
                        each + (last_word(each) == each + 2 ? 0 : 2), side ? "kernel" : "host");
            if (*name == '*' || is_meant(name, each))
                words_add(&chosen[side], each);
        }
    }
    choose_copies(found, chosen);
    size_t most = tb_max(chosen[0].count, chosen[1].count),
           least = tb_min(chosen[0].count, chosen[1].count);
    return *name == '*' ||
           (most <= 1 && (!least || are_copies(found, *chosen[0].items, *chosen[1].items))) ||
           tb_fail(error, "--set %s is ambiguous; give *::%s for all, or one of these: %s", name,
                   last_word(name), choices);
}
