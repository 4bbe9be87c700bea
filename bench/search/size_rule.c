#include "bench/search/size_rule.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/base/random.h"
#include "bench/base/text.h"

/* Two letters, which may be the same, are each a multiple of something; one may have a bound. */
typedef struct {
    int letters[2];
    int64_t multiples[2];
    int bounded; /* or -1 */
    int64_t most;
} rule;

typedef struct {
    size_cell *cells; /* those that are sound or bad */
    size_t count;
    rule best;
    double best_score;
} finder;

static bool has_multiples(const rule *r, const extents *s) {
    return s->sizes[r->letters[0]] % r->multiples[0] == 0 &&
           s->sizes[r->letters[1]] % r->multiples[1] == 0;
}

/* Sets the bound to the largest sound size below every bad one, and counts the sound cells within.
 * 0 unless each letter that the rule names took several sizes among those. */
static int64_t count_covered(const finder *f, rule *r) {
    int64_t below = INT64_MAX, covered = 0;
    for (const size_cell *c = f->cells; c < f->cells + f->count; c++) {
        if (c->verdict == CASE_SOUND || !has_multiples(r, &c->at))
            continue;
        if (r->bounded < 0)
            return 0;
        below = tb_min(below, c->at.sizes[r->bounded]);
    }
    const int named[] = {r->letters[0], r->letters[1], r->bounded < 0 ? 0 : r->bounded};
    int64_t first[3] = {0}, second[3] = {0};
    bool varied[] = {r->multiples[0] == 1, r->multiples[1] == 1, r->bounded < 0};
    for (const size_cell *c = f->cells; c < f->cells + f->count; c++) {
        if (c->verdict != CASE_SOUND || !has_multiples(r, &c->at) ||
            (r->bounded >= 0 && c->at.sizes[r->bounded] >= below))
            continue;
        covered++;
        r->most = tb_max(r->most, c->at.sizes[named[2]]);
        for (int i = 0; i < 3; i++) {
            int64_t size = c->at.sizes[named[i]];
            if (!first[i])
                first[i] = size;
            else if (!second[i] && size != first[i])
                second[i] = size;
            else
                varied[i] |= size != first[i] && size != second[i];
        }
    }
    varied[2] |= r->most == 1; /* one row alone often passes */
    return varied[0] && varied[1] && varied[2] && (r->bounded < 0 || below < INT64_MAX) ? covered
                                                                                        : 0;
}

/* Of two rules that cover about as much, the one with fewer terms wins. */
static void weigh(finder *f, rule r, int letter_count) {
    for (r.bounded = -1; r.bounded < letter_count; r.bounded++) {
        int terms = (r.multiples[0] > 1) + (r.multiples[1] > 1) + (r.bounded >= 0);
        r.most = 0;
        double score = terms ? (double)count_covered(f, &r) / (terms + (r.bounded >= 0) * 3) : 0;
        if (score > f->best_score) {
            f->best = r;
            f->best_score = score;
        }
    }
}

static size_rule describe(const letters *l, const rule *r) {
    char *terms = NULL;
    for (int letter = 0; letter < l->count; letter++) {
        for (int i = 0; i < 2; i++)
            if (r->letters[i] == letter && r->multiples[i] > 1)
                append_text(&terms, " and ", "%c is a multiple of %" PRId64, l->names[letter],
                            r->multiples[i]);
        if (r->bounded == letter)
            append_text(&terms, " and ", "%c is %s%" PRId64, l->names[letter],
                        r->most > 1 ? "at most " : "", r->most);
    }
    size_rule described;
    snprintf(described.text, sizeof described.text, "%s", terms ? terms : "");
    free(terms);
    return described;
}

static bool choose_rule(finder *f, int letter_count) {
    static const int64_t multiples[] = {1,  2,  3,  4,  6,   8,   12,  16,  24,
                                        32, 48, 64, 96, 128, 256, 512, 1024};
    f->best_score = 0;
    for (int a = 0; a < letter_count; a++)
        for (int b = a + (letter_count > 1); b < letter_count; b++)
            for (size_t i = 0; i < COUNT_OF(multiples); i++)
                for (size_t k = 0; k < (a == b ? 1 : COUNT_OF(multiples)); k++)
                    weigh(f, (rule){{a, b}, .multiples = {multiples[i], multiples[k]}},
                          letter_count);
    return f->best_score > 0;
}

/* Sizes of every magnitude that meet the rule. */
static extents sizes_within(const rule *r, int letter_count, int64_t most, generator *g) {
    extents at = {letter_count};
    double room = pow((double)most, sqrt(random_unit(g)));
    for (int n = 0, i = (int)random_between(g, 0, letter_count - 1); n < letter_count;
         n++, i = (i + 1) % letter_count) {
        int64_t unit = i == r->letters[0]   ? r->multiples[0]
                       : i == r->letters[1] ? r->multiples[1]
                                            : 1;
        int64_t size = (int64_t)pow(fmax(room, 1), n == letter_count - 1 ? 1 : random_unit(g));
        if (i == r->bounded && size > r->most)
            size = random_between(g, 1, r->most);
        at.sizes[i] = tb_max(size / unit, 1) * unit;
        room /= (double)at.sizes[i];
    }
    return at;
}

size_rule find_size_rule(const letters *l, const size_cell *cells, size_t count, case_verdict bad,
                         size_trier trier, int64_t most) {
    enum { RULES = 4, TRIES = 100 };
    autofree size_cell *known = allocate(count + (size_t)RULES * TRIES, sizeof *cells);
    finder f = {known};
    bool is_refuted = false;
    for (const size_cell *c = cells; c < cells + count; c++) {
        if (c->chosen && (c->verdict == CASE_SOUND || c->verdict == bad))
            f.cells[f.count++] = *c;
        is_refuted |= c->chosen && c->verdict == bad;
    }
    generator g = {1};
    for (int n = 0; is_refuted && n < RULES && choose_rule(&f, l->count); n++) {
        is_refuted = false;
        for (int i = 0; i < TRIES && !is_refuted; i++) {
            size_cell c = {sizes_within(&f.best, l->count, most, &g), true};
            c.verdict = trier.attempt(trier.state, &c.at);
            if (c.verdict == CASE_HANGS)
                return (size_rule){""};
            is_refuted = c.verdict == bad || c.verdict == CASE_FAULTY;
            if (is_refuted || c.verdict == CASE_SOUND)
                f.cells[f.count++] = c;
        }
        if (!is_refuted)
            return describe(l, &f.best);
    }
    return (size_rule){""};
}
