/* What a steered search never reached, and whether the rest proves anything. */
#include <inttypes.h>

#include "bench/base/memory.h"
#include "bench/search/steered.h"
#include "bench/sources/ascendc/tiling.h"
#include "bench/sources/ascendc/traced.h"

enum { MOST_KEYS_BUILT = 3 };

static bool has(const uint64_t *items, size_t count, uint64_t item) {
    while (count && items[count - 1] != item)
        count--;
    return count;
}

static int by_place(const void *a, const void *b) {
    const tb_site *p = a, *q = b;
    return strcmp(p->file, q->file) ? strcmp(p->file, q->file) : p->line - q->line;
}

static void add_lines_not_run(steering *s, const user_library *kernel) {
    search_result *r = s->result;
    size_t count;
    autofree call_line *lines = list_call_lines(kernel, &count);
    for (size_t i = 0; i < count; i++) {
        if (!add_once(&s->lines_run, &s->line_count, lines[i].id))
            continue;
        r->lines_not_run = grow(r->lines_not_run, r->line_count, sizeof *r->lines_not_run);
        r->lines_not_run[r->line_count++] = (tb_site){lines[i].file, lines[i].line};
    }
}

/* Each key has a kernel of its own, which takes time to build. */
static void note_key(steering *s, const trial *t, uint64_t key) {
    search_result *r = s->result;
    size_t left_out = 0;
    for (size_t i = 0; i < r->key_count; i++) {
        if (r->keys[i].key == key)
            return;
        left_out += !r->keys[i].has_run;
    }
    bool has_run = has(s->keys_run, s->key_count, key);
    r->keys = grow(r->keys, r->key_count, sizeof *r->keys);
    r->keys[r->key_count++] = (tiling_key){key, has_run};
    if (has_run || r->finding_count || left_out >= MOST_KEYS_BUILT)
        return;
    const tb_tiling *on = &t->configuration.job.tiling;
    tb_host_call call = ((const ascendc_call *)t->call.front_state)->host;
    call.chip = tb_host_chip_of(on->target, on->cores);
    const user_library *kernel = build_kernel(t->tiling->host, &call, key, &(tb_error){""});
    if (kernel)
        add_lines_not_run(s, kernel);
}

void list_what_was_left_out(steering *s) {
    search_result *r = s->result;
    for (size_t k = 0; k < s->kernel_count; k++) {
        pool storage = {0};
        configuration made;
        steered_case c = s->kernels[k];
        c.probe = PROBE_TILING;
        trial *t = run_case(s, &c, true, &made, &storage);
        const user_library *kernel = t->verdict == TRIAL_SOUND ? t->tiling->kernel : NULL;
        if (!kernel) { /* the tiling function reads data */
            trial_close(t);
            t = run_case(s, &s->kernels[k], true, &made, &storage);
            kernel = t->tiling->kernel;
        }
        for (size_t i = 0; kernel && i < kernel->key_count; i++)
            note_key(s, t, kernel->keys[i]);
        if (kernel)
            add_lines_not_run(s, kernel);
        trial_close(t);
        pool_free(&storage);
    }
    if (r->line_count)
        qsort(r->lines_not_run, r->line_count, sizeof *r->lines_not_run, by_place);
}

void doubt_what_proves_nothing(steering *s) {
    search_result *r = s->result;
    if (!r->checked || r->finding_count || *r->doubt.message)
        return;
    for (size_t i = 0; s->request->is_full && i < r->key_count; i++)
        if (!r->keys[i].has_run)
            tb_fail(&r->doubt, "the search never reached the tiling key %" PRIu64, r->keys[i].key);
    if (!s->was_judged)
        tb_fail(&r->doubt, "the reference gave no value that an output can hold");
    if (!s->moved_data)
        tb_fail(&r->doubt, "no run moved any data");
}
