/* Sorting, from the highest score down. Of equal scores, the earlier comes first. */
#include <math.h>
#include <stdlib.h>

#include "kernels/machine/numbers.h"

enum { RECORD = 8, LISTS = 4 };

typedef struct {
    float score;
    int32_t place;
    uint8_t origin, index_origin;
    char bytes[RECORD];
} record;

static int by_falling_score(const void *first, const void *second) {
    const record *a = first, *b = second;
    if (a->score != b->score && !(isnan(a->score) && isnan(b->score)))
        return a->score > b->score || isnan(a->score) ? -1 : 1;
    return a->place - b->place;
}

static record load(tb_ac_core *c, tb_ac_type type, const tb_ac_view *scores, int64_t score_at,
                   const tb_ac_view *indices, int64_t index_at) {
    int size = tb_ac_size(type);
    record r = {tb_ac_float_of(c, type, c->local + scores->at + score_at),
                .origin = tb_ac_doubt(c, scores, score_at, size),
                .index_origin = tb_ac_doubt(c, indices, index_at, 4)};
    memcpy(r.bytes, c->local + scores->at + score_at, size);
    memcpy(r.bytes + 4, c->local + indices->at + index_at, 4);
    return r;
}

/* One score that cannot be trusted may displace all the others. */
static void store(tb_ac_core *c, int64_t at, const record *r, uint8_t order_origin) {
    memcpy(c->local + at, r->bytes, RECORD);
    tb_ac_mark(c, at, 4, order_origin);
    tb_ac_mark(c, at + 4, 4, tb_ac_worse(c, order_origin, r->index_origin));
}

/* Sorts the scores in `a`, with indices in `b`, in groups. */
void tb_ac_sort(tb_ac_core *c, const tb_ac_vector *v) {
    tb_ac_view to = tb_ac_open(c, v->to.local, "the destination", TB_AC_BLOCK);
    tb_ac_view scores = tb_ac_open(c, v->a.local, "the scores", TB_AC_BLOCK);
    tb_ac_view indices = tb_ac_open(c, v->b.local, "the indices", TB_AC_BLOCK);
    int64_t count = (int64_t)v->lanes.mask[0], size = tb_ac_size(v->a.type), group = v->mode;
    tb_ac_use(c, &to, 0, count * RECORD, true);
    tb_ac_use(c, &scores, 0, count * size, false);
    tb_ac_use(c, &indices, 0, count * 4, false);
    tb_ac_spend(c, tb_ac_bursts(&to, 1, count * RECORD, 0));
    if (count <= 0 || !c->has_data)
        return;
    record *records = malloc(count * sizeof *records);
    if (!records)
        tb_ac_give_up(c, "no-memory", NULL, "no memory to sort %" PRId64 " scores", count);
    for (int32_t i = 0; i < count; i++) {
        records[i] = load(c, v->a.type, &scores, i * size, &indices, INT64_C(4) * i);
        records[i].place = i;
    }
    for (int64_t first = 0; first < count; first += group) {
        qsort(records + first, group, sizeof *records, by_falling_score);
        uint8_t origin = 0;
        for (int64_t i = first; i < first + group; i++)
            origin = tb_ac_worse(c, origin, records[i].origin);
        for (int64_t i = first; i < first + group; i++)
            store(c, to.at + i * RECORD, &records[i], origin);
    }
    free(records);
}

static void merge_once(tb_ac_core *c, const tb_ac_merge *m, const tb_ac_view *to,
                       const tb_ac_view *lists, int64_t start) {
    uint8_t origin = 0;
    memset(c->self.merged, 0, sizeof c->self.merged);
    for (int64_t at = start;; at += RECORD) {
        record best = {.place = -1};
        for (int k = 0; k < m->count; k++) {
            if (c->self.merged[k] == m->lengths[k]) {
                if (m->until_one_ends && m->lengths[k])
                    return;
                continue;
            }
            int64_t head = start + c->self.merged[k] * RECORD;
            record r = load(c, m->type, &lists[k], head, &lists[k], head + 4);
            r.place = k;
            origin = tb_ac_worse(c, origin, r.origin);
            if (best.place < 0 || by_falling_score(&r, &best) < 0)
                best = r;
        }
        if (best.place < 0)
            return;
        c->self.merged[best.place]++;
        tb_ac_use(c, to, at, RECORD, true);
        store(c, to->at + at, &best, origin);
    }
}

void tb_ac_merge_sorted(tb_ac_site site, const tb_ac_merge *m) {
    if (tb_ac_skips(site, TB_UB))
        return;
    tb_ac_core *c = tb_ac_begin(site, m->type);
    tb_ac_view to = tb_ac_open(c, m->to, "the destination", TB_AC_BLOCK), lists[LISTS];
    int64_t total = 0;
    for (int k = 0; k < m->count; k++) {
        lists[k] = tb_ac_open(c, m->lists[k], "a list", RECORD);
        total += m->lengths[k] * RECORD;
    }
    for (int k = 0; k < m->count; k++)
        tb_ac_access(c, &lists[k],
                     tb_ac_bursts(&lists[k], m->repeats, m->lengths[k] * RECORD, total), false);
    for (int64_t r = 0; r < m->repeats; r++)
        merge_once(c, m, &to, lists, r * total);
    tb_ac_spend(c, tb_ac_bursts(&to, 1, m->repeats * total, 0));
}
