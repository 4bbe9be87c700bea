/* A profile has no addresses. So an input is taken to be the last output of its size and dtype, and
 * to be in the L2 still if little enough has passed through since. */
#include <search.h>
#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/sources/profile/profile.h"

enum { REMEMBERED = 4 };

/* Where in the stream of all bytes the last outputs of one size were written, the latest first. */
typedef struct {
    const profiled_tensor *like;
    double written_at[REMEMBERED];
    int count;
    const profile_row *reader; /* which has taken `taken` of them */
    int taken;
} history;

static int order_histories(const void *a, const void *b) {
    const profiled_tensor *x = ((const history *)a)->like, *y = ((const history *)b)->like;
    if (x->elements != y->elements)
        return x->elements < y->elements ? -1 : 1;
    return (x->dtype > y->dtype) - (x->dtype < y->dtype); /* equal names are one string */
}

static history *history_of(void **tree, const profiled_tensor *t) {
    history **found = tfind(&(history){.like = t}, tree, order_histories);
    if (found)
        return *found;
    history *made = allocate(1, sizeof *made);
    made->like = t;
    or_die(tsearch(made, tree, order_histories));
    return made;
}

static double warm_bytes(void **tree, const profile_row *l, double now, double reach) {
    const kernel_group *g = l->group;
    unsigned traits = g->known ? g->known->traits : 0;
    double warm = 0;
    for (int i = 0; i < g->inputs.count && !(traits & FILLS); i++) {
        history *h = history_of(tree, &g->inputs.items[i]);
        int earlier = h->reader == l ? h->taken : 0;
        h->reader = l;
        h->taken = earlier + 1;
        double bytes = (double)profiled_bytes(&g->inputs.items[i]);
        if (earlier < h->count && now - h->written_at[earlier] + bytes < reach)
            warm += traits & PICKS && i == 0 ? (double)g->written : bytes;
    }
    return warm;
}

static void note_outputs(void **tree, const kernel_group *g, double now) {
    tensor_list written = g->outputs;
    if (!written.count && g->known)
        written = (tensor_list){g->inputs.items, (int)tb_min(g->known->updates, g->inputs.count)};
    for (int i = 0; i < written.count; i++) {
        history *h = history_of(tree, &written.items[i]);
        h->count = (int)tb_min(h->count + 1, REMEMBERED);
        for (int k = h->count - 1; k > 0; k--)
            h->written_at[k] = h->written_at[k - 1];
        h->written_at[0] = now;
    }
}

void trace_reuse(profile *p, int64_t l2_bytes) {
    for (size_t i = 0; i < p->count; i++) {
        p->groups[i]->cold_share = 0;
        p->groups[i]->warm_calls = 0;
    }
    void *tree = NULL;
    double now = 0, l2 = (double)l2_bytes;
    for (const profile_row *l = p->rows; l < p->rows + p->row_count; l++) {
        kernel_group *g = l->group;
        double read = (double)g->read, moved = read + (double)g->written;
        if (moved == 0)
            continue;
        /* Half, since an L2 does not evict exactly its oldest lines. */
        double warm = moved < l2 ? warm_bytes(&tree, l, now, l2 / 2) : 0;
        g->cold_share += (1 - warm / moved) / (double)g->calls;
        g->warm_calls += moved < l2 && warm >= 0.99 * read;
        note_outputs(&tree, g, now += moved);
    }
    /* A kernel that reads nothing from memory drives nothing out, so its output stays too. */
    for (size_t i = 0; i < p->count; i++)
        if (2 * p->groups[i]->warm_calls > p->groups[i]->calls)
            p->groups[i]->cold_share = 0;
    tdestroy(tree, free);
}
