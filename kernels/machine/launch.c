#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "kernels/acl/allocations.h"
#include "kernels/machine/core.h"

enum { MOST_BLOCK_DIM = 65535 };

static bool open_tensor(const tb_launch *launch, const tb_global *global, tb_ac_tensor *t) {
    tb_ac_extents none = tb_ac_no_extents(global->bytes);
    *t = (tb_ac_tensor){global, global->data, .writes = none, .reads = none, .lines = none};
    static char nothing; /* kernels test the workspace for null, however little they asked for */
    if (global->role == TB_GLOBAL_WORKSPACE && !global->bytes)
        t->data = &nothing;
    if (launch->mode == TB_LAUNCH_UNCHECKED || !global->bytes)
        return true;
    if (!global->data && launch->mode == TB_LAUNCH_ADDRESSES) {
        char *addresses = mmap(NULL, global->bytes, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        t->data = addresses == MAP_FAILED ? NULL : addresses;
        return t->data;
    }
    tb_ac_guard_tensor(t);
    t->filler = global->data ? *t->data : 0;
    return true;
}

static void note_writes(const tb_ac_tensor *t) {
    tb_ac_site last = {0};
    for (int64_t at = 0, begin = 0, next; at < t->global->bytes; at = next) {
        next = t->global->bytes;
        const tb_ac_touch *by = tb_ac_touch_at(&t->writes, at, &next);
        int64_t end = by && !by->dropped ? next : at;
        if ((end == at || end == t->global->bytes) && end > begin)
            tb_note_written(t->data + begin, end - begin);
        begin = end == at ? next : begin;
        last = by ? by->site : last;
    }
    tb_note_writer(t->data, last.file, last.line);
}

static void close_tensor(tb_ac_tensor *t) {
    if (t->global->has_state && t->bytes_out)
        note_writes(t);
    if (t->data != t->global->data && t->global->bytes)
        munmap(t->data, t->global->bytes);
    tb_ac_free_extents(&t->writes);
    tb_ac_free_extents(&t->reads);
    tb_ac_free_extents(&t->lines);
}

static void explain(const tb_ac_run *run, const tb_footprint *moved, tb_estimate estimate) {
    const tb_target *target = run->launch->target;
    int size = run->crew.cubes + run->crew.vectors, groups = run->crew.groups_at_once;
    double sum_ns = 0;
    for (int group = 0; group < groups; group++) {
        double ns = 0;
        for (int i = 0; i < size; i++)
            ns = fmax(ns, tb_timeline_end(&run->lanes[group * size + i]));
        sum_ns += ns;
    }
    tb_launch_summary summary = {target,
                                 moved,
                                 estimate,
                                 groups,
                                 run->crew.cubes ? tb_cube_cores(target) : target->cores,
                                 1e-3 * sum_ns / groups / estimate.core_us};
    tb_explain(&run->record, &summary, run->launch->explanation);
}

static double busiest_ns(const tb_timeline *t) {
    double most = 0;
    for (int pipe = 0; pipe < TB_PIPE_COUNT; pipe++)
        most = fmax(most, t->busy_ns[pipe]);
    return most;
}

/* In a mixed block, the core that ends last may only have waited for another. So the busiest of
 * them stands for the block, with the pipes that only the other kind has. */
static tb_timeline slowest_lane(const tb_ac_run *run) {
    int last = 0, size = run->crew.cubes + run->crew.vectors;
    for (int i = 0; i < run->lane_count; i++)
        last = tb_timeline_end(&run->lanes[i]) > tb_timeline_end(&run->lanes[last]) ? i : last;
    const tb_timeline *block = run->lanes + last / size * size, *busiest = block;
    for (int i = 0; i < size; i++)
        busiest = busiest_ns(block + i) > busiest_ns(busiest) ? block + i : busiest;
    tb_timeline t = *busiest;
    t.target = run->launch->target; /* a lane in which no core came to its end has none */
    t.next[TB_PIPE_S].ns = tb_timeline_end(&run->lanes[last]);
    for (int i = 0; i < size * TB_PIPE_COUNT; i++)
        if (!(t.busy_ns[i % TB_PIPE_COUNT] > 0))
            t.busy_ns[i % TB_PIPE_COUNT] = block[i / TB_PIPE_COUNT].busy_ns[i % TB_PIPE_COUNT];
    return t;
}

/* Bytes that pass twice come from the L2, if their tensor fits there. */
static tb_estimate estimate(const tb_ac_run *run) {
    tb_footprint moved = {0};
    for (const tb_ac_tensor *t = run->tensors; t < run->tensors + run->launch->global_count; t++) {
        int64_t bytes = t->global->bytes;
        int64_t most = bytes <= run->launch->target->shared_cache_bytes ? bytes : INT64_MAX;
        moved.bytes_read += tb_min(t->bytes_in, most);
        moved.bytes_written += tb_min(t->bytes_out, most);
    }
    int cores = run->crew.groups_at_once;
    tb_timeline slowest = slowest_lane(run);
    tb_estimate e = tb_timeline_estimate(&slowest, cores, &moved);
    if (run->launch->explanation)
        explain(run, &moved, e);
    return e;
}

static void run_all_cores(tb_ac_run *run) {
    int cores = run->launch->cores;
    if (run->threads == 1) {
        bool skips = run->launch->only_last_core || run->launch->only_ends;
        if (run->launch->only_ends && cores > 1)
            tb_ac_run_cores(run, 0, 1);
        tb_ac_run_cores(run, skips ? cores - 1 : 0, cores);
        return;
    }
#pragma omp parallel num_threads(run->threads)
    {
        int64_t t = omp_get_thread_num(), busy = tb_min(omp_get_num_threads(), cores);
        if (t < busy)
            tb_ac_run_cores(run, (int)(t * cores / busy), (int)((t + 1) * cores / busy));
    }
}

/* False if there is no memory. */
static bool run_as(tb_ac_run *run, tb_kernel_type type) {
    run->wanted_type = type;
    run->crew = tb_ac_crew_of(run->launch, type);
    run->lane_count = run->crew.groups_at_once * (run->crew.cubes + run->crew.vectors);
    run->ended = false;
    if (run->launch->mode != TB_LAUNCH_UNCHECKED) {
        tb_record_free(&run->record);
        free(run->cleanings);
        free(run->lanes);
        run->cleanings = calloc(run->crew.count, sizeof *run->cleanings);
        run->lanes = calloc(run->lane_count, sizeof *run->lanes);
        if (!run->cleanings || !run->lanes)
            return false;
    }
    run_all_cores(run);
    return true;
}

static bool run_and_judge(tb_ac_run *run) {
    const tb_launch *launch = run->launch;
    if (!run_as(run, TB_MIX_AIV_1_0) || (run->wanted_type && !run_as(run, run->wanted_type)))
        return tb_fail(&run->result->found.fault.detail, "no memory to follow the cores");
    if (run->ended || launch->mode == TB_LAUNCH_UNCHECKED)
        return !run->ended;
    if (launch->target->timing)
        run->result->estimate = estimate(run);
    tb_ac_judge_cross_flags(run);
    tb_ac_judge_outputs(run);
    return !run->result->fault_count;
}

static bool run_launch(const tb_launch *launch, tb_launch_result *result) {
    bool checked = launch->mode != TB_LAUNCH_UNCHECKED;
    if (checked)
        *result = (tb_launch_result){0};
    result->fault_count = result->warning_count = result->waived_count = 0;
    /* What stands unless a core or the judge finds something else. */
    result->found =
        (tb_diagnostic){.fault = {"no-memory", .core = -1, .tile = -1}, .could_not_run = true};
    if (launch->cores < 1 || launch->cores > MOST_BLOCK_DIM) {
        result->found = (tb_diagnostic){.fault = {"out-of-bounds", .core = -1, .tile = -1}};
        return tb_fail(&result->found.fault.detail, "the block dim is %d, and must be 1 to %d",
                       launch->cores, MOST_BLOCK_DIM);
    }
    tb_ac_run run = {
        .launch = launch,
        .result = result,
        .tensors = malloc((launch->global_count + 1) * sizeof *run.tensors),
        .threads = checked || launch->cores == 1 ? 1 : (int)tb_max(launch->threads, 1),
        .narrowest = TB_AC_BLOCK,
        .origins = checked ? malloc(TB_AC_MOST_ORIGINS * sizeof *run.origins) : NULL,
        .origin_count = 1,
    };
    bool ready = run.tensors && (run.origins || !checked);
    int opened = 0;
    for (; ready && opened < launch->global_count; opened++) {
        const tb_global *global = &launch->globals[opened];
        ready = open_tensor(launch, global, &run.tensors[opened]);
        if (global->role <= TB_GLOBAL_OUTPUT)
            run.narrowest = (int)tb_min(run.narrowest, tb_dtype_size(global->dtype));
    }
    bool sound = ready ? run_and_judge(&run)
                       : tb_fail(&result->found.fault.detail, "no memory to follow the tensors");
    result->found.could_not_run &= !sound;
    while (opened--)
        close_tensor(&run.tensors[opened]);
    tb_ac_free_mailboxes(&run);
    free(run.services);
    tb_ac_free_cross_flags(&run);
    tb_record_free(&run.record);
    free(run.tensors);
    free(run.origins);
    free(run.lanes);
    free(run.cleanings);
    return sound;
}

bool tb_launch_run(const tb_launch *launch, tb_launch_result *result) {
    bool sound = run_launch(launch, result);
    if (!sound && !result->fault_count) /* no core has run */
        result->faults[result->fault_count++] = result->found;
    return sound;
}
