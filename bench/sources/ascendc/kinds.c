#include "bench/sources/ascendc/kinds.h"

#include <stdio.h>
#include <stdlib.h>

#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/declarations.h"
#include "bench/sources/ascendc/launches.h"
#include "bench/sources/ascendc/loosen.h"

enum { CUBE = 1, VECTOR = 2, DECLARED = 4 };

/* What a name shows of the cores that its kernel needs. Those with tb_ come from our macros. */
static int evidence_of(const token *t) {
    static const struct {
        const char *name;
        int shows;
    } names[] = {{"Mmad", CUBE},
                 {"Fixpipe", CUBE},
                 {"MatmulImpl", CUBE},
                 {"tb_ac_cube_matmul_used", CUBE},
                 {"tb_ac_serve_matmuls", CUBE | VECTOR},
                 {"VECIN", VECTOR},
                 {"VECOUT", VECTOR},
                 {"VECCALC", VECTOR},
                 {"LCM", VECTOR},
                 {"UB", VECTOR},
                 {"Cast", VECTOR},
                 {"Duplicate", VECTOR},
                 {"CrossCoreSetFlag", VECTOR},
                 {"ffts_cross_core_sync", VECTOR},
                 {"tb_default_type", DECLARED},
                 {"tb_keyed_type", DECLARED},
                 {"tb_cores", DECLARED}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (is(t, names[i].name))
            return names[i].shows;
    bool is_in_ub =
        (is(t, "TBuf") || is(t, "LocalMemAllocator")) && (!is(t + 1, "<") || is(t + 2, ">"));
    return is_in_ub ? VECTOR : 0;
}

static bool declares_cube_cores(const token *t) {
    return is(t, "tb_cores") || (evidence_of(t) == DECLARED &&
                                 !is(partner((token *)t + 1) - 1, "KERNEL_TYPE_AIV_ONLY") &&
                                 !is(partner((token *)t + 1) - 1, "KERNEL_TYPE_MIX_AIV_1_0"));
}

bool may_have_cube_cores(const unit *u) {
    if (!next_entry(u->tokens - 1))
        return false;
    for (const token *t = u->tokens; t < u->end; t++)
        if (t->file && (evidence_of(t) & CUBE || declares_cube_cores(t)))
            return true;
    bool tests_kind = false; /* the preprocessor keeps no trace of its conditions */
    for (size_t i = 0; i < u->sources.count && !tests_kind; i++) {
        autofree char *text = read_text(u->sources.items[i], NULL);
        tests_kind = text && (strstr(text, "_CUBE__") || strstr(text, "_VEC__"));
    }
    return tests_kind;
}

/* What an entry reaches in one unit. */
typedef struct {
    int shows;
    bool declares_cubes;
    uint64_t digest;
    char *usual_type, *keyed_types; /* as C++: a type, and "KEY ? TYPE : " for each key */
} survey;

static void read_declared_type(survey *s, token *marker) {
    token *close = partner(marker + 1), *comma = end_of_item(marker + 2, close);
    autofree char *first = spell(marker + 2, comma - 1, " "),
                  *rest = spell(comma + 1, close - 1, " ");
    s->declares_cubes |= declares_cube_cores(marker);
    if (is(marker, "tb_keyed_type")) {
        append_text(&s->keyed_types, "", "::tilebench::has_key(%s) ? tb_kernel_type(%s) : ", first,
                    rest);
        return;
    }
    free(s->usual_type);
    s->usual_type = *rest ? format_text("::tilebench::type_with(%s, %s)", first, rest)
                          : format_text("tb_kernel_type(%s)", first);
}

static void survey_entry(survey *s, declarations *all, declaration *entry) {
    forget_reach(all);
    reach_from(all, entry);
    s->digest = 0;
    for (const declaration *d = all->items; d < all->items + all->count; d++)
        for (token *t = d->first; d->is_reached && t <= d->last; t++) {
            s->digest = hash_bytes(s->digest, t->at, t->length);
            s->shows |= evidence_of(t);
            if (evidence_of(t) == DECLARED)
                read_declared_type(s, t);
        }
}

static const char *inferred_type(int shows) {
    return !(shows & CUBE) ? "TB_MIX_AIV_1_0" : shows &VECTOR ? "TB_MIX_AIC_1_2" : "TB_MIX_AIC_1_0";
}

static char *text_of(const token *t) {
    return t->edit ? format_text("%s", t->edit) : spell(t, t, "");
}

static void add_after(token *t, const char *text) {
    autofree char *own = text_of(t);
    replace(t, t, format_text("%s%s", own, text));
}

/* The name of a parameter, from the comma or bracket after it; NULL if it has none. */
static const token *name_of_parameter(token *first, token *end) {
    for (token *t = first; t < end; t++)
        end = is(t, "=") ? t : end;
    return end - 1 > first && word_length(end[-1].at) ? end - 1 : NULL;
}

/* How the vector cores' entry calls the Cube's. A template's arguments travel as types. */
typedef struct {
    char *arguments, *tags, *tag_types, *instance;
} handover;

static handover hand_over(const declaration *entry, token *name) {
    handover h = {format_text("0"), format_text("int"), format_text("%s", ""), NULL};
    token *head = is(entry->first, "template") ? entry->first + 1 : NULL;
    int index = 0;
    for (token *t = head, *end; head && t + 1 < partner(head); t = end, index++) {
        const token *p = name_of_parameter(t + 1, end = end_of_item(t + 1, partner(head)));
        bool is_type = is(t + 1, "typename") || is(t + 1, "class");
        append_text(&h.arguments, ", ", "::tilebench::%s<%.*s>()", is_type ? "Type" : "Value",
                    p ? p->length : 0, p ? p->at : "");
        append_text(&h.tags, ", ", "T%d", index);
        append_text(&h.tag_types, "", "typename T%d, ", index);
        append_text(&h.instance, ", ", is_type ? "typename T%d::type" : "T%d::value", index);
    }
    for (token *t = name + 1, *end, *close = partner(t); t + 1 < close; t = end) {
        const token *p = name_of_parameter(t + 1, end = end_of_item(t + 1, close));
        if (!(is(t + 1, "void") && t + 2 == close))
            append_text(&h.arguments, ", ", "%.*s", p ? p->length : 2, p ? p->at : "0L");
    }
    return h;
}

/* Adds the call to `start`, and what it calls to `entries`. */
static void enter_cube_half(char **start, char **entries, const declaration *entry, token *name,
                            ptrdiff_t id) {
    handover h = hand_over(entry, name);
    autofree char *called = text_of(name);
    append_text(start, " ", "if (::tilebench::on_cube<%td>(%s)) return;", id, h.arguments);
    append_text(entries, "\n",
                "template <> struct CubeEntry<%td> { template <%stypename... A> static void "
                "enter(%s, A &...a) { ::tb_cube%s::%s%s%s%s(Recast<A>{a}...); } };",
                id, h.tag_types, h.tags, entry->scope, called, h.instance ? "<" : "",
                h.instance ? h.instance : "", h.instance ? ">" : "");
    free(h.arguments), free(h.tags), free(h.tag_types), free(h.instance);
}

/* The definition of the same entry in the other unit, or NULL. */
static declaration *twin_of(const token *name, const char *scope, unit *other,
                            const declarations *all) {
    autofree char *spelled = spell(name, name, "");
    for (token *t = other->text ? other->tokens - 1 : NULL; t && (t = next_entry(t));) {
        declaration *d = is(t, spelled) ? declaration_around(all, t) : NULL;
        if (d && d->body && !strcmp(d->scope, scope))
            return d;
    }
    return NULL;
}

/* The Cube's half. */

static void write_marker(FILE *out, const token *t) {
    fprintf(out, "\n# %d \"", t->line);
    for (const char *at = t->file; *at; at++)
        fprintf(out, strchr("\"\\\n", *at) ? "\\%03o" : "%c", *at);
    fputs("\"\n", out);
}

static void write_packing(FILE *out, const token *before, const token *t) {
    static const char pragma[] = "\n#pragma pack";
    for (const char *at = before->at; (at = memmem(at, t->at - at, pragma, strlen(pragma))); at++)
        fprintf(out, "%.*s\n", 1 + (int)strcspn(at + 1, "\n"), at);
}

/* A function that the user adds to our namespace is also found in the vector cores' half, by the
 * namespace of its operands. */
static void separate(unit *cube, const declarations *all, const char *messages) {
    for (declaration *d = all->items; d != all->items + all->count; d++)
        if (!d->is_reached || !strcmp(d->scope, "::std"))
            replace(d->first, d->last, format_text("%s", ""));
        else if (d->body)
            replace(d->last, d->last, format_text("}"));
    for (token *t = cube->tokens; t < cube->end; t++) {
        if (t->edit && !*t->edit)
            continue;
        if (is(t, "\"C\"") && is(t - 1, "extern"))
            replace(t, t, format_text("\"C++\""));
        else if (is_ambiguous_call(t, messages))
            replace(t, t, format_text(" ::tb_cube::AscendC::%.*s", t->length, t->at));
    }
}

/* What the user adds to one of our namespaces must not hide the rest of it. */
static void write_namespaces(FILE *out, const unit *cube) {
    static const char *const ours[] = {"AscendC", "matmul"};
    for (size_t i = 0; i < COUNT_OF(ours); i++) {
        const token *t = cube->tokens;
        while (t < cube->end && !(is(t, "namespace") && is(t + 1, ours[i]) && !is(t - 1, "using")))
            t++;
        if (t < cube->end)
            fprintf(out, " namespace %s { using namespace ::%s; }", ours[i], ours[i]);
    }
}

static char *cube_half(const unit *cube, const char *entries) {
    char *text;
    size_t size;
    FILE *out = or_die(open_memstream(&text, &size));
    fputs("\nnamespace tb_cube {", out);
    write_namespaces(out, cube);
    for (const token *t = cube->tokens, *last = NULL; t < cube->end; t++) {
        if (t > cube->tokens)
            write_packing(out, t - 1, t);
        if (!t->file || (t->edit && !*t->edit))
            continue;
        if (!last || last->line != t->line || last->file != t->file)
            write_marker(out, t);
        else if (last->at + last->length < t->at)
            fputc(' ', out);
        fprintf(out, "%.*s", t->edit ? (int)strlen(t->edit) : t->length, t->edit ? t->edit : t->at);
        last = t;
    }
    fprintf(out, "\n}\nnamespace tilebench { namespace {\n%s\n} }\n", entries);
    fclose(out);
    return text;
}

static void drop_attributes(unit *u) {
    for (token *t = u->tokens; t != u->end; t++)
        if (is(t, "tb_cores"))
            replace(t - 3, partner(t - 2), format_text("%s", ""));
}

void start_entries(unit *u, unit *cube, const char *messages) {
    bool any = cube->text;
    for (const token *t = u->tokens; t < u->end && !any; t++)
        any = evidence_of(t) == DECLARED;
    if (!any)
        return;
    declarations own = read_declarations(u),
                 other = cube->text ? read_declarations(cube) : (declarations){0};
    autofree char *entries = NULL;
    autofree bool *is_called = allocate(other.count + 1, sizeof *is_called);
    for (token *name = u->tokens - 1; (name = next_entry(name));) {
        declaration *entry = declaration_around(&own, name);
        if (!entry || !entry->body)
            continue;
        declaration *twin = twin_of(name, entry->scope, cube, &other);
        survey s = {0};
        if (twin)
            survey_entry(&s, &other, twin);
        uint64_t twins_digest = s.digest;
        survey_entry(&s, &own, entry);
        autofree char *start =
            format_text("tb_ac_start_as(%s%s);", s.keyed_types ? s.keyed_types : "",
                        s.usual_type ? s.usual_type : inferred_type(s.shows));
        bool has_cubes = s.declares_cubes || (s.shows & CUBE && !s.usual_type);
        if (twin && has_cubes && twins_digest != s.digest) {
            enter_cube_half(&start, &entries, entry, name, name - u->tokens);
            is_called[twin - other.items] = true;
        }
        add_after(entry->body, start);
        free(s.usual_type), free(s.keyed_types);
    }
    drop_attributes(u);
    if (entries) {
        forget_reach(&other);
        for (size_t i = 0; i < other.count; i++)
            if (is_called[i])
                reach_from(&other, &other.items[i]);
        drop_attributes(cube);
        separate(cube, &other, messages);
        u->appendix = cube_half(cube, entries);
    }
    declarations_free(&own);
    declarations_free(&other);
}
