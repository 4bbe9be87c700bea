/* The forms of a call, from the plainest up. */
#include <inttypes.h>
#include <limits.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/search/attribute_guesses.h"
#include "bench/search/steered.h"
#include "bench/sources/ascendc/operator.h"

typedef struct {
    steering *s;
    const workload *base;
    int level, attribute;
    int inputs, required; /* of those that are not left out; up to the last required one */
} lister;

/* Each character is a size: a letter, or a digit. */
static extents shape_of(const char *text) {
    extents shape = {0};
    for (; *text; text++)
        shape.sizes[shape.rank++] = isdigit((unsigned char)*text) ? *text - '0' : -*text;
    return shape;
}

static void add_form(lister *l, form_kind kind, workload w) {
    steering *s = l->s;
    form f = {w, .kind = kind, .attribute = l->attribute, .level = l->level++, .is_first = true};
    if (!add_letters(&f.letters, &w, &s->error))
        return;
    for (size_t i = 0; i < s->form_count; i++)
        f.is_first &= s->forms[i].level != f.level;
    s->forms = grow(s->forms, s->form_count, sizeof f);
    s->forms[s->form_count++] = f;
}

static workload with_shapes(const lister *l, const extents *each, int count) {
    workload w = *l->base;
    w.shape = *each;
    w.shapes = (shape_list){count, pool_copy(&l->s->result->storage, each, count, sizeof *each)};
    return w;
}

static void add_with_omissions(lister *l, form_kind kind, workload w) {
    add_form(l, kind, w);
    extents each[TB_HOST_TENSORS];
    for (int i = 0; i < l->inputs; i++)
        each[i] = i < w.shapes.count ? w.shapes.each[i] : w.shape;
    int listed = w.shapes.count ? w.shapes.count : l->inputs;
    for (int count = listed - 1; listed <= l->inputs && count >= tb_max(l->required, 1); count--) {
        workload fewer = with_shapes(l, each, count);
        fewer.dtypes.count = (int)tb_min(fewer.dtypes.count, count);
        add_form(l, FORM_OMITS, fewer);
    }
}

/* What "..." stands for. Letters that users cannot write keep these apart from theirs. */
static const char *const LEADING[] = {"a", "", "ab", "a1b", "2a121b1", "2a12b1", "a2b1"};

/* What "broadcast" stands for: in the first input that has it, in the second, and in the rest. */
static const char *const BROADCASTS[][3] = {{"n", "n", "n"},
                                            {"mn", "n", "mn"},
                                            {"mn", "mn", "mn"},
                                            {"mn", "m1", "n"},
                                            {"n", "1", "n"},
                                            {"n", "mn", "m1"},
                                            {"m1", "mn", "1"},
                                            {"1", "n", "n"},
                                            {"m1", "1n", "mn"},
                                            {"kmn", "k1n", "m1"},
                                            {"k1n", "m1", "kmn"},
                                            {"kmn", "1m1", "11n"},
                                            {"1mn", "km1", "k11"},
                                            {"mn", "mn", "n"},
                                            {"jkmn", "k1n", "j111"},
                                            {"j1m1", "k1n", "n"},
                                            {"j1k12m1n", "2k2112n", "m1n"}};

/* False if a rank would be too high. */
static bool expand(extents *shape, const char *leading, const char *broadcast) {
    if (shape->rank && shape->sizes[0] == SIZE_BROADCAST)
        *shape = shape_of(broadcast);
    if (!shape->rank || shape->sizes[0] != SIZE_ELLIPSIS)
        return true;
    extents longer = shape_of(leading);
    if (longer.rank + shape->rank - 1 > TB_MAX_RANK)
        return false;
    for (int d = 1; d < shape->rank; d++)
        longer.sizes[longer.rank++] = shape->sizes[d];
    *shape = longer;
    return longer.rank;
}

/* A case has room for so many letters. The others get a small size, and take turns at that. */
static void fix_spare_letters(extents *each, int count, int turn) {
    letters found = {0};
    int64_t fixed[CHAR_MAX + 1] = {0};
    for (int n = 0; n < count * TB_MAX_RANK; n++) {
        extents *shape = &each[(n / TB_MAX_RANK + turn) % count];
        int64_t *size = &shape->sizes[n % TB_MAX_RANK];
        if (n % TB_MAX_RANK >= shape->rank || *size >= 0 ||
            memchr(found.names, (int)-*size, found.count))
            continue;
        if (found.count < MAX_LETTERS) {
            found.names[found.count++] = (char)-*size;
            continue;
        }
        fixed[-*size] = fixed[-*size] ? fixed[-*size] : 2 + (n + turn) % 2;
        *size = fixed[-*size];
    }
}

static void add_stated(lister *l) {
    const workload *w = l->base;
    const extents *pattern = w->shapes.count ? w->shapes.each : &w->shape;
    bool has_leading = false, broadcasts = false;
    for (int i = 0; i < tb_max(w->shapes.count, 1); i++) {
        has_leading |= pattern[i].rank && pattern[i].sizes[0] == SIZE_ELLIPSIS;
        broadcasts |= pattern[i].rank && pattern[i].sizes[0] == SIZE_BROADCAST;
    }
    int count = w->shapes.count ? w->shapes.count : broadcasts ? l->inputs : 1;
    size_t ways = broadcasts ? COUNT_OF(BROADCASTS) : has_leading ? COUNT_OF(LEADING) : 1;
    if (!add_letters(&(letters){0}, w, &(tb_error){""}))
        ways = tb_max((int64_t)ways, count);
    for (size_t way = 0; way < ways && count <= TB_HOST_TENSORS; way++) {
        extents each[TB_HOST_TENSORS] = {0};
        bool fits = true;
        for (int i = 0, place = 0; i < count; i++) {
            each[i] = pattern[w->shapes.count ? i : 0];
            const char *broadcast = BROADCASTS[way % COUNT_OF(BROADCASTS)][tb_min(place, 2)];
            place += each[i].sizes[0] == SIZE_BROADCAST;
            fits &= expand(&each[i], LEADING[way % COUNT_OF(LEADING)], broadcast);
        }
        fix_spare_letters(each, count, (int)way);
        workload made = with_shapes(l, each, count);
        made.shapes.count = w->shapes.count || broadcasts ? count : 0;
        if (fits)
            (way || l->s->request->keeps_shapes ? add_form : add_with_omissions)(l, FORM_STATED,
                                                                                 made);
    }
    if (count > TB_HOST_TENSORS) /* which binding refuses */
        add_form(l, FORM_STATED, *w);
}

static workload with_one_shape(const lister *l, const char *shape) {
    workload w = *l->base;
    w.shape = shape_of(shape);
    return w;
}

/* The inputs from `first` to `last` have the other shape. */
static void add_related(lister *l, const char *usual, const char *other, int first, int last) {
    extents each[TB_HOST_TENSORS] = {0};
    for (int i = 0; i < l->inputs; i++)
        each[i] = shape_of(i >= first && i <= last ? other : usual);
    add_form(l, FORM_RELATED, with_shapes(l, each, l->inputs));
}

static void add_relations(lister *l) {
    static const char *const pairs[][2] = {{"N", "1"},     {"MN", "N"},  {"MN", "M1"},
                                           {"MN", "M"},    {"MN", "1N"}, {"MN", "KN"},
                                           {"KMN", "K1N"}, {"MK", "KN"}, {"N", "M"}};
    enum { BROADCASTING = 3, MOST_ALONE = 4 };
    for (size_t p = 0; l->inputs > 1 && p < COUNT_OF(pairs); p++) {
        add_related(l, pairs[p][0], pairs[p][1], 1, l->inputs);
        if (l->inputs > 3 && p < BROADCASTING)
            add_related(l, pairs[p][0], pairs[p][1], 2, l->inputs);
        for (int i = 0; p < BROADCASTING && i < tb_min(l->inputs, MOST_ALONE); i++)
            if (!i || l->inputs > 2)
                add_related(l, pairs[p][0], pairs[p][1], i, i);
    }
}

/* The generator's own InferShape gives the output the first input's shape. */
static void add_outputs(lister *l) {
    static const char *const pairs[][2] = {{"MN", "M"}, {"MN", "N"}, {"N", "1"}};
    for (size_t p = 0; p < COUNT_OF(pairs) && l->inputs < TB_HOST_TENSORS; p++) {
        extents each[TB_HOST_TENSORS] = {0};
        for (int i = 0; i <= l->inputs; i++)
            each[i] = shape_of(pairs[p][i == l->inputs]);
        add_form(l, FORM_OUTPUTS, with_shapes(l, each, l->inputs + 1));
    }
}

static void add_attribute(lister *l, form_kind kind, workload w, int a, const char *value) {
    const char *name = prototype_of(w.op)->attr_names[a];
    l->attribute = a;
    if (front_of(w.op)->set_attribute(&w, name, value, &l->s->result->storage, &l->s->error))
        add_form(l, kind, w);
}

/* A spec that takes a switch means both of its values, and one that takes a real number means those
 * near the default. They are as much meant as the form of this `kind` that they start from. */
static void add_attributes(lister *l, form_kind kind, workload w) {
    static const char *const values[][6] = {[TB_HOST_INT] = {"0", "1", "2", "-1", "3"},
                                            [TB_HOST_FLOAT] = {"0", "1", "0.5", "-2"},
                                            [TB_HOST_BOOL] = {"false", "true"}};
    const tb_host_prototype *p = prototype_of(w.op);
    for (int a = 0; a < p->attr_count; a++) {
        const tb_host_value *usual = &p->attr_defaults[a];
        const char *name = p->attr_names[a];
        if (usual->type > TB_HOST_BOOL || !usual->is_set || sets_attribute(&w, name))
            continue;
        bool is_taken = ((const ascendc_op *)w.op)->spec.takes_attribute[a];
        double number = attribute_number(usual);
        autofree char *near = format_text("%g", fabs(number) < 0.01 ? 0.125 : 0.75 * number);
        if (is_taken && usual->type == TB_HOST_FLOAT)
            add_attribute(l, kind, w, a, near);
        for (const char *const *value = values[usual->type]; *value; value++)
            if (number != (**value == 't' ? 1 : strtod(*value, NULL)))
                add_attribute(l, is_taken && usual->type == TB_HOST_BOOL ? kind : FORM_ATTRIBUTE, w,
                              a, *value);
    }
}

static void add_guesses(lister *l) {
    static const char *const ranks[] = {"MN", "KMN", "JKMN", "J1K21M1N"};
    add_with_omissions(l, FORM_EQUAL, with_one_shape(l, "N"));
    for (size_t i = 0; i < COUNT_OF(ranks); i++)
        add_form(l, FORM_EQUAL, with_one_shape(l, ranks[i]));
    add_relations(l);
    if (!l->s->domain->is_given)
        add_outputs(l);
    add_attributes(l, FORM_EQUAL, with_one_shape(l, "MN"));
}

/* Each guess at the attributes that have no default gets forms of its own, as a dtype does. */
static void add_all_guesses(lister l) {
    const workload *given = l.base;
    for (int guess = 0; guess < ATTRIBUTE_GUESSES; guess++) {
        workload w = *given;
        autofree char *names =
            l.s->domain->is_given ? NULL : guess_attributes(&w, guess, &l.s->result->storage);
        if (names && !l.s->guesses_attributes)
            warning("%s has no default for %s, so a few values are guessed; --attr gives others",
                    w.op->name, names);
        l.s->guesses_attributes |= names != NULL;
        l.base = &w;
        l.level = 0;
        add_guesses(&l);
        if (!names)
            return;
    }
}

bool list_forms(steering *s) {
    const search_request *all = s->request;
    const tb_host_prototype *p = prototype_of(all->workloads->op);
    lister l = {s};
    for (int i = 0; i < p->input_count; i++) {
        l.inputs += !is_left_out(data_for(all->workloads->op, i));
        l.required = p->params[i].is_optional ? l.required : l.inputs;
    }
    for (l.base = all->workloads; l.base < all->workloads + all->workload_count; l.base++) {
        size_t first = s->form_count;
        l.level = 0;
        if (!all->keeps_shapes && !has_letters(l.base) && !s->domain->states_shapes) {
            add_all_guesses(l);
            continue;
        }
        add_stated(&l);
        if (!all->keeps_shapes && s->form_count > first)
            add_attributes(&l, FORM_STATED, s->forms[first].workload);
    }
    return !*s->error.message &&
           (s->form_count || tb_fail(&s->error, "no shapes of up to 8 dimensions fit --shape"));
}

extents sizes_in(const form *other, const steered_case *c, int64_t size) {
    const char *names = c->form->letters.names;
    extents at = {other->letters.count};
    for (int i = 0; i < at.rank; i++) {
        const char *same = memchr(names, other->letters.names[i], c->at.rank);
        at.sizes[i] = same ? c->at.sizes[same - names] : size;
    }
    return at;
}

double elements_of(const steered_case *c) {
    pool storage = {0};
    workload w = with_sizes(&c->form->workload, &c->form->letters, &c->at, &storage);
    double most = product_of(&w.shape);
    for (int i = 0; i < w.shapes.count; i++)
        most = fmax(most, product_of(&w.shapes.each[i]));
    pool_free(&storage);
    return most;
}

char *shapes_of(const steered_case *c) {
    pool storage = {0};
    workload w = with_sizes(&c->form->workload, &c->form->letters, &c->at, &storage);
    char *text = axis_text(AXIS_SHAPE, &w, NULL);
    pool_free(&storage);
    return text;
}
