/* A matmul's steps and copies, counted without walking through them. Each step reads one block of A
 * and one of B, and each block of C is written once by every core that shares it. */
#include "tiling/count.h"

#include "tiling/kind.h"
#include "tiling/matmul/cube.h"

static bool same_box(const tb_box *a, const tb_box *b) {
    return tb_same_share(&a->batches, &b->batches) && tb_same_share(&a->m, &b->m) &&
           tb_same_share(&a->n, &b->n);
}

/* Whether a core's first step goes on with a block that another core began. */
static bool continues_block(const tb_box *box) {
    return box->steps.start % tb_ceil_div(box->k.length, box->k.tile);
}

/* The cores whose steps begin in one block share it with the core that began it. */
int tb_matmul_split(const tb_plan *plan) {
    int most = 1;
    for (int first = 0; first < plan->cores; first++) {
        tb_box a = tb_box_of(plan, first);
        if (tb_is_idle(plan, first) || !(a.k.start || continues_block(&a)))
            continue;
        int64_t along_k = tb_ceil_div(a.k.length, a.k.tile);
        int count = 2;
        for (int core = first + 1; core < plan->cores; core++) {
            tb_box b = tb_box_of(plan, core);
            count += !tb_is_idle(plan, core) && (b.k.start || continues_block(&b)) &&
                     same_box(&a, &b) && a.steps.start / along_k == b.steps.start / along_k;
        }
        most = (int)tb_max(most, count);
    }
    return most;
}

static int64_t bounded(double count) {
    return count < 0x1p62 ? (int64_t)count : INT64_C(1) << 62;
}

void tb_count_matmul(const tb_footprint *footprint, const tb_tiling *tiling, const tb_plan *plan,
                     tb_counts *counts) {
    const tb_matmul_shape *shape = &footprint->matmul;
    const tb_target *target = tiling->target;
    tb_mnk unit = target->is_host ? (tb_mnk){1, 1, 1} : tb_fractal_units(shape);
    double most = 0, moved = 0, padded = 0;
    for (int core = 0; core < plan->cores; core++) {
        tb_box box = tb_box_of(plan, core);
        if (tb_is_idle(plan, core))
            continue;
        double batches = (double)box.batches.length, m = (double)box.m.length;
        double n = (double)box.n.length, k = (double)box.k.length;
        double terms = batches * m * n * k * (double)box.steps.length / (double)tb_box_steps(&box);
        most = terms > most ? terms : most;
        counts->tiles += box.steps.length;
        counts->copies += 2 * box.steps.length + tb_matmul_turns(footprint, plan, core);
        if (continues_block(&box)) /* two cores write partial sums, and both are read again */
            moved += 4.0 * TB_SUM_BYTES * (double)tb_min(box.m.tile, box.m.length) *
                     (double)tb_min(box.n.tile, box.n.length);
        if (box.steps.start) /* the box's first core stands for all that have it */
            continue;
        double of_a = batches * shape->in_bytes * (double)tb_ceil_div(box.n.length, box.n.tile);
        double of_b = batches * shape->in_bytes * (double)tb_ceil_div(box.m.length, box.m.tile);
        double read = k * (of_a * m + of_b * n);
        int written = (box.k.start ? 0 : shape->out_bytes) +
                      (box.k.length < shape->size.k ? 2 * TB_SUM_BYTES : 0);
        moved += read + batches * m * n * written;
        padded += (double)tb_padded_length(&box.k, unit.k) *
                      (of_a * (double)tb_padded_length(&box.m, unit.m) +
                       of_b * (double)tb_padded_length(&box.n, unit.n)) -
                  read;
    }
    counts->moved_bytes = bounded(moved);
    counts->padding_bytes = bounded(padded);
    counts->imbalance = most * plan->cores / tb_matmul_terms(shape) - 1;
    counts->split = tb_matmul_split(plan);

    tb_mnk block = tb_largest_block(footprint, plan);
    counts->tile_bytes = block.m * block.n * TB_SUM_BYTES;
    /* The host's UB is its L2, which holds a block of each matrix, widened. */
    counts->ub_bytes = counts->tile_bytes + (block.m + block.n) * block.k * TB_SUM_BYTES;
    counts->ub_use = (double)counts->ub_bytes / (double)target->ub_bytes;
    if (!target->is_host) {
        tb_staging staging = tb_plan_staging(shape, target, plan, tiling->buffers);
        tb_buffer_use use[TB_CUBE_BUFFERS];
        tb_cube_use(shape, target, tb_plan_block(plan), &staging, use);
        counts->ub_bytes = use[TB_IN_L1].used;
        counts->ub_use = (double)use[TB_IN_L1].used / (double)use[TB_IN_L1].size;
    }
}
