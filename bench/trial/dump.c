#include "bench/trial/dump.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/tensor/reference.h"

enum { NUMBERS_PER_ROW = 4, BITS_PER_ROW = 64 };

typedef struct {
    tb_checked_hooks hooks;
    int core;
    int64_t tile;
    tb_event stage;
    FILE *out; /* a checked run may start over, so nothing is printed until it has ended */
} dumper;

__attribute__((noinline)) void tb_stop_at_tile(int core, const tb_tile *tile) {
    __asm__ volatile("" : : "r"(core), "r"(tile) : "memory");
}

static void print_element(FILE *out, const tb_ub_tensor *t, int64_t index) {
    tb_dtype dtype = t->local.dtype;
    int64_t byte = index * tb_dtype_bits(dtype) / 8;
    const uint8_t *element = (const uint8_t *)t->local.data + byte;
    bool written = !t->unwritten || !t->unwritten[byte];
    if (dtype == TB_MASK)
        fprintf(out, "%s%c", index % 8 ? "" : " ",
                written ? '0' + (*element >> index % 8 & 1) : '-');
    else
        fprintf(out, " %14s", written ? tb_show_element(dtype, element).text : "-");
}

static void print_tensor(FILE *out, const tb_ub_tensor *t) {
    static const char *const positions[] = {
        [TB_SLOT_IN] = "VECIN", [TB_SLOT_OUT] = "VECOUT", [TB_SLOT_TEMP] = "VECCALC"};
    fprintf(out, "  buffer %d at %s: %" PRId64 " %s", t->buffer, positions[t->kind], t->local.count,
            tb_dtype_name(t->local.dtype));
    int per_row = t->local.dtype == TB_MASK ? BITS_PER_ROW : NUMBERS_PER_ROW;
    for (int64_t i = 0; i < t->local.count; i++) {
        if (i % per_row == 0)
            fprintf(out, "\n  %6" PRId64 ":", i);
        print_element(out, t, i);
    }
    fputc('\n', out);
}

static void watch(tb_checked_hooks *hooks, const tb_core *core, tb_event event,
                  const tb_ub_tensor *tensors, int count) {
    dumper *d = (dumper *)hooks;
    const tb_tile *tile = &core->tile;
    if (core->index != d->core || tile->index != d->tile)
        return;
    if (event == TB_STAGE_COMPUTE)
        tb_stop_at_tile(core->index, tile);
    if (event != TB_STAGE_END)
        d->stage = event;
    if (event != TB_STAGE_END || d->stage == TB_STAGE_COPY_OUT)
        return;
    fprintf(d->out,
            "core %d, tile %" PRId64 " (%" PRId64 " elements from %" PRId64
            " on), where %s ends:\n",
            d->core, d->tile, tile->count, tile->start, tb_stage_name(d->stage));
    for (const tb_ub_tensor *t = tensors; t < tensors + count; t++)
        if (t->tile == d->tile)
            print_tensor(d->out, t);
}

static void start_over(tb_checked_hooks *hooks) {
    (void)hooks;
    worker_empty_file(main_worker(), NULL);
}

/* Checked cores run one after the other, so under a dynamic plan the first takes every tile. */
static bool has_tile(const trial *t, int core, int64_t tile, tb_error *error) {
    const tb_plan *plan = &t->plan;
    if (tb_is_matmul(&t->footprint))
        return tb_fail(error, "--dump shows the UB, which matmul does not use");
    int cores = plan->dynamic ? 1 : plan->cores;
    if (core >= cores)
        return tb_fail(error, "--dump names core %d, and the tiles run on cores 0 to %d", core,
                       cores - 1);
    int64_t tiles = tb_plan_turns(&t->footprint, plan, core);
    return tile < tiles ||
           tb_fail(error, "--dump names tile %" PRId64 ", and core %d has tiles 0 to %" PRId64,
                   tile, core, tiles - 1);
}

trial_verdict dump_tile(trial *t, const planned_job *j, int core, int64_t tile, FILE *out) {
    if (!has_tile(t, core, tile, &t->why_not))
        return t->verdict = TRIAL_UNABLE;
    dumper d = {{start_over, watch}, core, tile, .out = worker_file(t->worker)};
    t->criteria.checked = true;
    t->watcher = &d.hooks;
    t->watcher_bytes = sizeof d;
    trial_passes_of(t, j);
    t->watcher = NULL;
    worker_empty_file(t->worker, out);
    return t->verdict;
}
