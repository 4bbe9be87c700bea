#include "tiling/matmul/cube_tiling.h"

#include <inttypes.h>
#include <stddef.h>

enum { BUFFERS = 2 };

const tb_named_variant tb_cube_variants[] = {{"usual", TB_USUAL_TILING},
                                             {"small-blocks", TB_SMALL_BLOCKS},
                                             {"other-order", TB_OTHER_ORDER},
                                             {"other-grid", TB_OTHER_GRID}};

static int64_t boxes_of(const tb_matmul_shape *shape, tb_mnk single) {
    tb_mnk grid = tb_grid_of(shape->size, single);
    return grid.m * grid.n * grid.k;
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

static int64_t wished_side(int64_t length, int64_t cores, int64_t single, int64_t align,
                           int64_t base, int64_t fractal) {
    int64_t unit = align ? align : base ? base : fractal;
    return tb_min(single ? single : tb_round_up(tb_ceil_div(length, cores), unit), length);
}

tb_mnk tb_wished_box(const tb_matmul_shape *shape, const tb_cube_wishes *w, tb_mnk cores) {
    tb_mnk size = shape->size, unit = tb_fractal_units(shape);
    return (tb_mnk){wished_side(size.m, cores.m, w->single.m, w->align.m, w->base.m, unit.m),
                    wished_side(size.n, cores.n, w->single.n, w->align.n, w->base.n, unit.n),
                    wished_side(size.k, cores.k, w->single.k, w->align.k, w->base.k, unit.k)};
}

/* Fills in the cores, the box and the block. */
static tb_cube_tiling ask_auto(const tb_matmul_shape *shape, const tb_cube_wishes *wishes) {
    tb_footprint footprint = {.elements = shape->size.m * shape->size.n, .matmul = *shape};
    footprint.matmul.batches = 1;
    const tb_tiling asked = {wishes->target, .cores = wishes->cores, .buffers = BUFFERS,
                             .split = !wishes->may_split_k, .block = wishes->base};
    const tb_request request = {.target = asked.target,
                                .elements = footprint.elements,
                                .cores = asked.cores,
                                .buffers = asked.buffers,
                                .footprint = &footprint,
                                .tiling = &asked};
    tb_cut cut = tb_cube_cut(&request, wishes);
    tb_mnk single = tb_wished_box(shape, wishes, cut.cores);
    return (tb_cube_tiling){(int)tb_min(boxes_of(shape, single), INT32_MAX), single, cut.block};
}

static tb_cube_tiling with_other_grid(const tb_matmul_shape *shape, tb_cube_wishes wishes,
                                      tb_cube_tiling usual) {
    wishes.shunned = usual.single;
    tb_cube_tiling other = ask_auto(shape, &wishes);
    bool is_likely = (other.single.m != usual.single.m || other.single.n != usual.single.n) &&
                     2 * other.cores > usual.cores && other.cores <= wishes.cores &&
                     tb_cube_tails(shape->size, other.single, other.base) <=
                         tb_cube_tails(shape->size, usual.single, usual.base);
    return is_likely ? other : usual;
}

static int64_t halved(int64_t side, int64_t wished, int64_t unit) {
    return !wished && side > 64 && side % (2 * unit) == 0 ? side / 2 : side;
}

/* A block that was asked for may leave no room for a second one. */
static tb_staging staging_for(const tb_matmul_shape *shape, const tb_target *target,
                              const tb_cube_tiling *t, int64_t *steps) {
    tb_staging staging = tb_usual_staging(shape, target, t->base, t->single.k, BUFFERS);
    *steps = staging.l1_a / BUFFERS;
    tb_buffer_use use[TB_CUBE_BUFFERS];
    tb_cube_use(shape, target, t->base, &staging, use);
    staging.l0a -= use[TB_IN_L0A].used > use[TB_IN_L0A].size;
    staging.l0b -= use[TB_IN_L0B].used > use[TB_IN_L0B].size;
    if (use[TB_IN_L1].used > use[TB_IN_L1].size)
        staging.l1_a = staging.l1_b = *steps;
    return staging;
}

bool tb_make_cube_tiling(const tb_matmul_shape *shape, const tb_cube_wishes *wishes,
                         tb_cube_tiling *made, tb_error *why_not) {
    if (!has_sizes(shape, why_not))
        return false;
    if (wishes->cores < 1 || wishes->cores > TB_MAX_CORES)
        return tb_fail(why_not, "a tiling needs 1 to %d cores, not %d", TB_MAX_CORES,
                       wishes->cores);
    tb_cube_tiling t = ask_auto(shape, wishes);
    tb_mnk unit = tb_fractal_units(shape), fixed = wishes->base;
    if (wishes->variant == TB_OTHER_GRID)
        t = with_other_grid(shape, *wishes, t);
    else if (wishes->variant != TB_USUAL_TILING)
        t.base = (tb_mnk){halved(t.base.m, fixed.m, unit.m), halved(t.base.n, fixed.n, unit.n),
                          halved(t.base.k, fixed.k, unit.k)};
    t.order = wishes->order                       ? wishes->order
              : wishes->variant == TB_OTHER_ORDER ? TB_ORDER_ROWS
                                                  : TB_ORDER_COLUMNS;
    t.staging = staging_for(shape, wishes->target, &t, &t.step_ka);
    t.step_m = t.step_n = 1;
    t.step_kb = t.step_ka;
    *made = t;
    tb_fault faults[TB_MAX_FAULTS];
    if (!tb_cube_tiling_faults(shape, wishes->target, wishes->cores, made, faults))
        return true;
    *why_not = faults[0].detail;
    return false;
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
