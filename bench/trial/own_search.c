/* The sizes at which only a kernel with its own tiling goes wrong: those that fill the UB of every
 * core, and those that overflow 32 bits. */
#include "bench/trial/own.h"

static bool fails_with(kernel_search *s, workload w, int64_t size, bool is_probe) {
    w.shape = (extents){1, {size}};
    for (size_t i = 0; i < s->configuration_count; i++) {
        trial *t = trial_open(&w, s->criteria);
        t->own->is_probe = is_probe;
        trial_verdict verdict = trial_run(t, &s->configurations[i]);
        s->runs += verdict != TRIAL_INFEASIBLE;
        if (verdict == TRIAL_WRONG) {
            if (s->failing)
                trial_close(s->failing);
            s->failing = t;
            return true;
        }
        trial_close(t);
    }
    return false;
}

void search_large_sizes(kernel_search *s, const workload *first, const workload *end) {
    /* Not 2^32 itself, which wraps to a size of 0 that the tiling function may well refuse. */
    const int64_t beyond = (INT64_C(1) << 32) + (1 << 20), filling = 3000017;
    for (const workload *w = first; w < end && !s->failing && s->runs; w++)
        if (!fails_with(s, *w, filling, false) && fails_with(s, *w, beyond, true))
            for (int bits = 30; bits <= 32 && !fails_with(s, *w, INT64_C(1) << bits, true);)
                bits++;
}
