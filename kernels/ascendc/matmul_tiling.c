/* GetTiling, for the classes of matmul_tiling: the auto policy's answer as a TCubeTiling. */
#include <stdio.h>

#include "kernels/ascendc/include/host/matmul_request.h"
#include "kernels/machine/runtime.h"
#include "tiling/matmul/cube_tiling.h"
#include "tiling/target.h"

/* Each number is ge's, but matmul_tiling has a second one for bfloat16. */
static const struct known_type {
    int dtype;
    tb_ac_type type;
    int bytes; /* int4 is tiled as int8 is */
} types[] = {{0, TB_AC_F32, 4},   {1, TB_AC_F16, 2}, {2, TB_AC_I8, 1},
             {3, TB_AC_I32, 4},   {4, TB_AC_U8, 1},  {27, TB_AC_BF16, 2},
             {33, TB_AC_BF16, 2}, {29, TB_AC_I4, 1}, {-1, TB_AC_NO_TYPE, 0}};

static const struct known_type *type_of(const tb_host_matrix *matrix) {
    const struct known_type *t = types;
    while (t->bytes && !(matrix->is_set && t->dtype == matrix->dtype))
        t++;
    return t;
}

static int bytes_of(const tb_host_matrix *matrix, int unless_set) {
    return matrix->is_set ? type_of(matrix)->bytes : unless_set;
}

static int64_t given_or(int64_t value, int64_t otherwise) {
    return value > 0 ? value : otherwise;
}

static tb_mnk sides_or(tb_host_sides sides, tb_mnk otherwise) {
    return (tb_mnk){given_or(sides.m, otherwise.m), given_or(sides.n, otherwise.n),
                    given_or(sides.k, otherwise.k)};
}

static tb_mnk sides_of(tb_host_sides sides) {
    return sides_or(sides, (tb_mnk){0});
}

static tb_matmul_shape shape_of(const tb_host_matmul *r) {
    const tb_host_matrix *a = &r->operands[TB_AC_A], *b = &r->operands[TB_AC_B];
    return (tb_matmul_shape){1,
                             sides_or(r->shape, sides_of(r->whole)),
                             .in_bytes = (int)tb_max(bytes_of(a, 2), bytes_of(b, 2)),
                             .out_bytes = bytes_of(&r->operands[TB_AC_C], 4),
                             .bias_bytes = r->has_bias ? bytes_of(&r->operands[TB_AC_BIAS], 4) : 0,
                             .a_transposed = a->transposed,
                             .b_transposed = b->transposed};
}

/* The chip, with no more room than SetBufferSpace leaves. It points into itself. */
typedef struct {
    tb_target target;
    tb_generation generation;
    tb_cube cube;
} narrowed_chip;

static void narrow(const tb_host_matmul *r, narrowed_chip *chip) {
    chip->generation = tb_generations[r->chip.generation];
    chip->target =
        *tb_chip_find(chip->generation.usual_chip ? chip->generation.usual_chip : TB_USUAL_CHIP);
    tb_cube *cube = &chip->cube;
    *cube = *chip->generation.cube;
    cube->l1_bytes = tb_min(cube->l1_bytes, given_or(r->l1_bytes, INT32_MAX));
    cube->l0c_bytes = tb_min(cube->l0c_bytes, given_or(r->l0c_bytes, INT32_MAX));
    cube->bias_bytes = tb_min(cube->bias_bytes, given_or(r->bias_bytes, INT32_MAX));
    chip->generation.cube = cube;
    chip->target.generation = &chip->generation;
}

static tb_cube_wishes wishes_of(const tb_host_matmul *r, const tb_matmul_shape *shape,
                                const tb_target *target) {
    int64_t ub_bytes = given_or(r->ub_bytes, r->chip.ub_bytes);
    return (tb_cube_wishes){
        target,
        r->cores,
        r->may_split_k,
        sides_of(r->single),
        sides_of(r->base),
        sides_of(r->align),
        (tb_block_order[]){TB_ORDER_AUTO, TB_ORDER_COLUMNS, TB_ORDER_ROWS}[r->order],
        r->operands[TB_AC_C].in_ub ? ub_bytes / shape->out_bytes : 0,
        r->chip.cube_variant};
}

static bool bound(int64_t *wish, int64_t made, int64_t least, int64_t most) {
    int64_t within = tb_min(tb_max(made, least), given_or(most, INT32_MAX));
    return !*wish && within != made && (*wish = within);
}

/* Fixes each side that has left its range. True if there was one. */
static bool bound_sides(tb_mnk *wish, tb_mnk made, tb_host_sides least, tb_host_sides most) {
    int fixed = bound(&wish->m, made.m, least.m, most.m);
    fixed += bound(&wish->n, made.n, least.n, most.n);
    return fixed + bound(&wish->k, made.k, least.k, most.k);
}

static int32_t what_it_was_told(const tb_host_matmul *r) {
    int32_t told = TB_AC_TOLD_MARK;
    for (const tb_host_matrix *m = r->operands + TB_AC_OPERANDS; m-- > r->operands;)
        told = told << TB_AC_TOLD_BITS | (int32_t)type_of(m)->type |
               m->transposed * TB_AC_TOLD_TRANSPOSED | m->is_nz * TB_AC_TOLD_NZ;
    return told;
}

static void fill_in(const tb_host_matmul *r, const tb_matmul_shape *shape, const tb_cube_tiling *t,
                    tb_ac_tiling *to) {
    tb_mnk whole = sides_or(r->whole, shape->size);
    to->usedCoreNum = t->cores;
    to->M = (int32_t)whole.m;
    to->N = (int32_t)whole.n;
    to->Ka = (int32_t)whole.k;
    to->Kb = (int32_t)given_or(r->whole_kb, whole.k);
    to->singleCoreM = (int32_t)t->single.m;
    to->singleCoreN = (int32_t)t->single.n;
    to->singleCoreK = (int32_t)t->single.k;
    to->baseM = (int32_t)t->base.m;
    to->baseN = (int32_t)t->base.n;
    to->baseK = (int32_t)t->base.k;
    to->depthA1 = (int32_t)t->staging.l1_a;
    to->depthB1 = (int32_t)t->staging.l1_b;
    to->stepM = (int32_t)t->step_m;
    to->stepN = (int32_t)t->step_n;
    to->stepKa = (int32_t)t->step_ka;
    to->stepKb = (int32_t)t->step_kb;
    to->dbL0A = (int32_t)t->staging.l0a;
    to->dbL0B = (int32_t)t->staging.l0b;
    to->dbL0C = (int32_t)t->staging.l0c;
    to->isBias = r->has_bias;
    to->iterateOrder = t->order == TB_ORDER_ROWS;
    to->batchM = to->batchN = to->singleBatchM = to->singleBatchN = 1;
    to->reserved = what_it_was_told(r);
}

/* Boxes of a size that was asked for may outnumber the cores, which then take several each. */
static bool tile_boxes(tb_matmul_shape shape, tb_cube_wishes wishes, tb_cube_tiling *made,
                       tb_error *why_not) {
    tb_mnk box = tb_wished_box(&shape, &wishes, (tb_mnk){1, 1, 1});
    tb_mnk grid =
        tb_min(box.m, tb_min(box.n, box.k)) > 0 ? tb_grid_of(shape.size, box) : (tb_mnk){0};
    int cores = wishes.cores;
    if ((double)grid.m * (double)grid.n * (double)grid.k <= cores)
        return tb_make_cube_tiling(&shape, &wishes, made, why_not);
    shape.size = box;
    wishes.cores = 1;
    bool is_made = tb_make_cube_tiling(&shape, &wishes, made, why_not);
    made->cores = cores;
    return is_made;
}

static bool make_tiling(const tb_host_matmul *r, tb_ac_tiling *tiling, tb_error *why_not) {
    for (const tb_host_matrix *m = r->operands; m < r->operands + TB_AC_OPERANDS; m++)
        if (!bytes_of(m, 1))
            return tb_fail(why_not, "the Cube has no data type %d", m->dtype);
    narrowed_chip chip;
    narrow(r, &chip);
    tb_matmul_shape shape = shape_of(r);
    tb_cube_wishes wishes = wishes_of(r, &shape, &chip.target);
    tb_cube_tiling made;
    do {
        if (!tile_boxes(shape, wishes, &made, why_not))
            return false;
    } while (bound_sides(&wishes.single, made.single, r->least_single, r->most_single) ||
             bound_sides(&wishes.base, made.base, r->least_base, r->most_base));
    fill_in(r, &shape, &made, tiling);
    return true;
}

bool tb_host_tile_matmul(const tb_host_matmul *request, tb_ac_tiling *tiling,
                         char complaint[TB_HOST_COMPLAINT]) {
    tb_error why_not;
    if (make_tiling(request, tiling, &why_not))
        return true;
    snprintf(complaint, TB_HOST_COMPLAINT, "GetTiling fails: %.140s", why_not.message);
    return false;
}
