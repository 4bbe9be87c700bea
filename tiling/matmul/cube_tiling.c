#include "tiling/matmul/cube_tiling.h"

#include <inttypes.h>
#include <stddef.h>

static int64_t boxes_of(const tb_matmul_shape *shape, tb_mnk single) {
    return tb_ceil_div(shape->size.m, single.m) * tb_ceil_div(shape->size.n, single.n) *
           tb_ceil_div(shape->size.k, single.k);
}

static bool has_sizes(const tb_matmul_shape *shape, tb_error *why_not) {
    tb_mnk size = shape->size;
    return (tb_min(size.m, tb_min(size.n, size.k)) > 0 &&
            (double)size.m * (double)size.n * (double)size.k <= (double)TB_MAX_TERMS) ||
           tb_fail(why_not,
                   "M, N and K are %" PRId64 ", %" PRId64 " and %" PRId64
                   ", and must be positive, with a product up to 2^60",
                   size.m, size.n, size.k);
}

bool tb_make_cube_tiling(const tb_matmul_shape *shape, const tb_tiling *asked, tb_cube_tiling *made,
                         tb_error *why_not) {
    if (!has_sizes(shape, why_not))
        return false;
    if (asked->cores < 1 || asked->cores > TB_MAX_CORES || asked->buffers < 1)
        return tb_fail(why_not, "a tiling needs 1 to %d cores and a buffer, not %d and %d",
                       TB_MAX_CORES, asked->cores, asked->buffers);
    tb_footprint footprint = {.elements = shape->size.m * shape->size.n, .matmul = *shape};
    footprint.matmul.batches = 1;
    const tb_request request = {.target = asked->target,
                                .elements = footprint.elements,
                                .cores = asked->cores,
                                .buffers = asked->buffers,
                                .footprint = &footprint,
                                .tiling = asked};
    tb_cut cut = tb_cube_cut(&request, false);
    tb_mnk single = tb_largest_box(&request, &cut);
    tb_staging staging =
        tb_usual_staging(shape, asked->target, cut.block, single.k, asked->buffers);
    *made = (tb_cube_tiling){.cores = (int)boxes_of(shape, single),
                             .single = single,
                             .base = cut.block,
                             .step_m = 1,
                             .step_n = 1,
                             .step_ka = staging.l1_a / asked->buffers,
                             .step_kb = staging.l1_b / asked->buffers,
                             .staging = staging,
                             .order = cut.order ? cut.order : TB_ORDER_ROWS};
    return tb_fits_cube(shape, asked->target, cut.block, &staging, why_not);
}

static bool has_numbers(const tb_cube_tiling *t, tb_findings *findings) {
    const struct {
        const char *name;
        int64_t value, most;
    } fields[] = {
        {"singleCoreM", t->single.m, INT32_MAX},
        {"singleCoreN", t->single.n, INT32_MAX},
        {"singleCoreK", t->single.k, INT32_MAX},
        {"baseM", t->base.m, INT32_MAX},
        {"baseN", t->base.n, INT32_MAX},
        {"baseK", t->base.k, INT32_MAX},
        {"stepM", t->step_m, INT32_MAX},
        {"stepN", t->step_n, INT32_MAX},
        {"stepKa", t->step_ka, INT32_MAX},
        {"stepKb", t->step_kb, INT32_MAX},
        {"depthA1", t->staging.l1_a, INT32_MAX},
        {"depthB1", t->staging.l1_b, INT32_MAX},
        {"dbL0A", t->staging.l0a, 2},
        {"dbL0B", t->staging.l0b, 2},
        {"dbL0C", t->staging.l0c, 2},
    };
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        if (fields[i].value < 1 || fields[i].value > fields[i].most)
            return tb_fail(tb_found(findings, "bad-tiling", -1, -1),
                           "%s is %" PRId64 ", and must be from 1 to %" PRId64, fields[i].name,
                           fields[i].value, fields[i].most);
    return true;
}

static bool holds_steps(const char *name, int64_t depth, int64_t steps, tb_findings *findings) {
    return depth == steps || depth == 2 * steps ||
           tb_fail(tb_found(findings, "bad-tiling", -1, -1),
                   "%s is %" PRId64 ", and must be its steps' %" PRId64 " blocks, or twice that",
                   name, depth, steps);
}

static void check_fractals(const tb_matmul_shape *shape, tb_mnk base, tb_findings *findings) {
    int64_t unit_k =
        shape->b_transposed && !shape->a_transposed ? tb_fractal_units(shape).k : TB_FRACTAL_ROWS;
    if (base.m % TB_FRACTAL_ROWS || base.n % TB_FRACTAL_ROWS || base.k % unit_k)
        tb_fail(tb_found(findings, "unaligned", -1, -1),
                "baseM, baseN and baseK are %" PRId64 ", %" PRId64 " and %" PRId64
                ", and must be multiples of 16, 16 and %" PRId64,
                base.m, base.n, base.k, unit_k);
}

int tb_cube_tiling_faults(const tb_matmul_shape *shape, const tb_target *target, int cores,
                          const tb_cube_tiling *tiling, tb_fault faults[TB_MAX_FAULTS]) {
    tb_findings findings = {faults, 0};
    tb_error why;
    if (!has_sizes(shape, &why))
        *tb_found(&findings, "bad-tiling", -1, -1) = why;
    if (findings.count || !has_numbers(tiling, &findings))
        return findings.count;
    int64_t boxes = boxes_of(shape, tiling->single);
    if (tiling->cores != boxes)
        tb_fail(tb_found(&findings, tiling->cores < boxes ? "gap" : "out-of-bounds", -1, -1),
                "usedCoreNum is %d, but the single-core sizes cut the product into %" PRId64
                " parts",
                tiling->cores, boxes);
    if (tiling->cores > cores)
        tb_fail(tb_found(&findings, "too-many-cores", -1, -1),
                "usedCoreNum is %d, and there are %d cores", tiling->cores, cores);
    if (holds_steps("depthA1", tiling->staging.l1_a, tiling->step_m * tiling->step_ka, &findings))
        holds_steps("depthB1", tiling->staging.l1_b, tiling->step_n * tiling->step_kb, &findings);
    check_fractals(shape, tiling->base, &findings);
    tb_check_cube(shape, target, tiling->base, &tiling->staging, -1, &findings);
    return findings.count;
}
