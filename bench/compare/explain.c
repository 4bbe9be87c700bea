#include <math.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/compare/comparison.h"
#include "bench/results/run_file.h"

/* Below this, a copy's fixed cost shows. */
enum { SMALL_COPY_BYTES = 2048 };

static bool is_staged(const point *p) {
    return !p->path || strcmp(p->path, "direct") != 0;
}

static bool ub_beyond_l1(const point *p) {
    double l1 = p->origin ? run_number(p->origin, "machine", "l1_bytes") : 0;
    return is_measured(p) && is_staged(p) && l1 > 0 && (double)p->counts.ub_bytes > l1;
}

static bool far_apart(int64_t a, int64_t b) {
    return fmax((double)a, (double)b) >= 1.5 * fmin((double)a, (double)b) && a != b;
}

char *explain_gap(const pair *p) {
    const tb_counts *a = &p->candidate->counts, *b = &p->baseline->counts;
    char *text = format_text("%s", "");
    if (!a->cores_used || !b->cores_used)
        return text;
    if (fabs(a->imbalance - b->imbalance) >= 0.02)
        append_text(&text, "; ", "imbalance %.0f%% vs %.0f%%", 100 * a->imbalance,
                    100 * b->imbalance);
    if (a->cores_idle != b->cores_idle)
        append_text(&text, "; ", "idle cores %d vs %d", a->cores_idle, b->cores_idle);
    else if (a->cores_used != b->cores_used)
        append_text(&text, "; ", "busy cores %d vs %d", a->cores_used, b->cores_used);
    if (a->passes && b->passes && a->passes != b->passes)
        append_text(&text, "; ", "passes over a row %d vs %d", a->passes, b->passes);
    if (is_staged(p->candidate) && is_staged(p->baseline) &&
        far_apart(a->copy_bytes, b->copy_bytes))
        append_text(&text, "; ", "%scopies %s vs %s",
                    a->copy_bytes < SMALL_COPY_BYTES || b->copy_bytes < SMALL_COPY_BYTES ? "small "
                                                                                         : "",
                    show_bytes(a->copy_bytes).text, show_bytes(b->copy_bytes).text);
    bool a_beyond = ub_beyond_l1(p->candidate), b_beyond = ub_beyond_l1(p->baseline);
    if (a_beyond != b_beyond || (a_beyond && far_apart(a->ub_bytes, b->ub_bytes)))
        append_text(&text, "; ", "UB %s%s vs %s%s", show_bytes(a->ub_bytes).text,
                    a_beyond ? " (beyond L1)" : "", show_bytes(b->ub_bytes).text,
                    b_beyond ? " (beyond L1)" : "");
    return text;
}
