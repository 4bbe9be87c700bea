#include "bench/sources/ascendc/places.h"

#include "bench/base/memory.h"
#include "bench/base/text.h"

void add_place(place_list *list, const char *file, int line, const char *name, bool is_macro) {
    for (const source_place *p = list->each; p != list->each + list->count; p++)
        if (p->line == line && !strcmp(p->file, file) && !strcmp(p->name, name))
            return;
    list->each = grow(list->each, list->count, sizeof *list->each);
    list->each[list->count++] =
        (source_place){format_text("%s", file), format_text("%s", name), line, is_macro};
}

void places_free(place_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        free(list->each[i].file);
        free(list->each[i].name);
    }
    free(list->each);
    *list = (place_list){0};
}

void find_members(const unit *u, const char *name, const char *next, place_list *found) {
    for (const token *t = u->tokens; t < u->end; t++)
        if (t->file && is(t, name) && is(t + 1, next) &&
            (is(t - 1, ".") || (is(t - 1, ">") && is(t - 2, "-"))))
            add_place(found, t->file, t->line, name, false);
}

static bool is_constant(const token *name) {
    for (const token *t = name - 1; t->length && !strchr(";{}()", *t->at); t--)
        if (is(t, "const") || is(t, "constexpr"))
            return true;
    return false;
}

void find_numbers(const unit *u, place_list *found) {
    for (const token *t = u->tokens; t < u->end; t++) {
        if (!t->file || !is(t + 1, "=") || !t[2].length || !isdigit((unsigned char)*t[2].at) ||
            !is(t + 3, ";") || !is_constant(t))
            continue;
        autofree char *name = spell(t, t, "");
        add_place(found, t->file, t->line, name, false);
    }
    for (const macro *m = u->macros; m != u->macros + u->macro_count; m++)
        if (isdigit((unsigned char)m->value[strspn(m->value, " (")]))
            add_place(found, m->file, m->line, m->name, true);
}
