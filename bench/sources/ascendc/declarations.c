#include "bench/sources/ascendc/declarations.h"

#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"

typedef struct declared_name {
    const token *name;
    size_t declaration;
} declared_name;

static int compare_names(const void *a, const void *b) {
    const token *x = ((const declared_name *)a)->name, *y = ((const declared_name *)b)->name;
    return x->length != y->length ? x->length - y->length : memcmp(x->at, y->at, x->length);
}

static void add_name(declarations *all, const token *name) {
    all->names = grow(all->names, all->name_count, sizeof *all->names);
    all->names[all->name_count++] = (declared_name){name, all->count - 1};
    all->items[all->count - 1].has_name = true;
}

static bool is_word(const token *t) {
    return word_length(t->at) && !isdigit((unsigned char)*t->at);
}

static token *past_arguments(token *name) {
    return is(name + 1, "<") && partner(name + 1)->length && partner(name + 1) > name + 1
               ? partner(name + 1) + 1
               : name + 1;
}

static bool is_specifier(const token *t) {
    return is(t, "__attribute__") || is(t, "alignas") || is(t, "decltype") || is(t, "noexcept");
}

/* A member that is defined outside its class goes by the name of the class. */
static void add_declarator(declarations *all, token *name) {
    name -= is(name - 1, "~");
    if (is(name - 1, "::"))
        name = is(name - 2, ">") ? partner(name - 2) - 1 : name - 2;
    if (!is(name, "operator") && !is(name, "static_assert"))
        add_name(all, name);
}

/* Returns its last token. */
static token *read_declaration(declarations *all, token *t) {
    declaration *d = &all->items[all->count - 1];
    bool is_function = false, is_enum = false, in_value = is(t, "using") && is(t + 1, "namespace");
    for (; t->length && !is(t, ";"); t++) {
        is_enum |= is(t, "enum");
        if ((is(t, "template") && is(t + 1, "<")) || (is_specifier(t) && is(t + 1, "("))) {
            t = partner(t + 1);
        } else if (is(t, "{") && is_function) {
            d->body = t;
            if (!is((t = partner(t)) + 1, ",") && !is(t + 1, "{"))
                break;
        } else if (strchr("([{", *t->at)) {
            for (token *in = t, *end = partner(t); is_enum && in < end; in++)
                if (is(in, "{") || is(in, ","))
                    add_name(all, in + 1);
            in_value &= !is(t, "{");
            t = partner(t);
        } else if (is_word(t) && !in_value && !is_function) {
            token *next = is(t, "operator") ? t + 1 : past_arguments(t);
            is_function = is(t, "operator") || is(next, "(");
            if (is_function || (next->length == 1 && strchr("=;{[,:", *next->at)) ||
                is(next, "final"))
                add_declarator(all, t);
            t = next - 1;
        } else if (is(t, "=") || is(t, ":") || is(t, ",")) {
            in_value = !is(t, ",");
        }
        if (!t->length)
            break;
    }
    return t->length ? t : t - 1;
}

/* The { of a namespace or a linkage block that starts here, or NULL. */
static token *opening(token *t) {
    if (is(t, "extern") && *t[1].at == '"')
        return is(t + 2, "{") ? t + 2 : NULL;
    t += is(t, "inline");
    if (!is(t, "namespace"))
        return NULL;
    while (is_word(t) || is(t, "::"))
        t++;
    return is(t, "{") ? t : NULL;
}

/* Returns the } that ends the scope. */
static token *read_scope(declarations *all, unit *u, token *t, const char *scope) {
    for (; t < u->end && !(t->file && is(t, "}")); t++) {
        token *open = t->file ? opening(t) : NULL;
        if (open) {
            token *name = t + is(t, "inline") + 1;
            autofree char *own = is(t, "extern") || name == open ? NULL : spell(name, open - 1, "");
            autofree char *inner = format_text("%s%s%s", scope, own ? "::" : "", own ? own : "");
            t = read_scope(all, u, open + 1, pool_text(&u->storage, inner));
        } else if (t->file) {
            all->items = grow(all->items, all->count, sizeof *all->items);
            all->items[all->count++] = (declaration){t, .scope = scope};
            t = read_declaration(all, t);
            all->items[all->count - 1].last = t;
        }
    }
    return t;
}

declarations read_declarations(unit *u) {
    declarations all = {0};
    for (token *t = u->tokens; t < u->end; t++)
        t = read_scope(&all, u, t, "");
    if (all.names)
        qsort(all.names, all.name_count, sizeof *all.names, compare_names);
    return all;
}

void declarations_free(declarations *all) {
    free(all->items);
    free(all->names);
}

declaration *declaration_around(const declarations *all, const token *t) {
    for (declaration *d = all->items; d != all->items + all->count; d++)
        if (d->first <= t && t <= d->last)
            return d;
    return NULL;
}

static bool launches(const declaration *d) {
    for (const token *t = d->first; t < d->last; t++)
        if ((is(t, "<") && is(t + 1, "<") && is(t + 2, "<")) || is(t, "tb_a"))
            return true;
    return false;
}

static void reach_name(declarations *all, const token *name) {
    declared_name key = {name}, *end = all->names + all->name_count;
    declared_name *found = bsearch(&key, all->names, all->name_count, sizeof key, compare_names);
    while (found && found > all->names && !compare_names(found - 1, &key))
        found--;
    for (; found && found < end && !compare_names(found, &key); found++)
        reach_from(all, &all->items[found->declaration]);
}

void reach_from(declarations *all, declaration *start) {
    if (start->is_reached || launches(start))
        return;
    start->is_reached = true;
    for (const token *t = start->first; t <= start->last; t++) {
        const token *before = t - 1 - is(t - 1, "template");
        if (is_word(t) && !is(before, ".") && !(is(before, ">") && is(before - 1, "-")))
            reach_name(all, t);
    }
}

void forget_reach(declarations *all) {
    for (size_t i = 0; i < all->count; i++)
        all->items[i].is_reached = false;
    for (size_t i = 0; i < all->count; i++)
        if (!all->items[i].has_name)
            reach_from(all, &all->items[i]);
}

token *end_of_item(token *t, const token *close) {
    for (; t < close && !is(t, ","); t++)
        if (strchr("([{<", *t->at))
            t = partner(t);
    return t < close ? t : (token *)close;
}
