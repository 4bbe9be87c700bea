#include "bench/cli/show_matmul.h"

#include <inttypes.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/results/block_map.h"
#include "bench/results/identity.h"
#include "tiling/matmul/cube.h"

static void show_owners(const point *p) {
    block_map map;
    if (!map_blocks(p, &map))
        return;
    printf("\nThe core of each %s of C%s\n", map.shows_boxes ? "box" : "block",
           p->counts.split > 1 ? "; + marks one that later cores share" : "");
    for (int row = 0; row < map.rows; row++) {
        autofree char *line = NULL;
        for (const mapped_block *b = map.blocks[row]; b < map.blocks[row] + map.columns; b++)
            append_text(&line, "", " %3d%s", b->core,
                        b->shared                               ? "+"
                        : b + 1 < map.blocks[row] + map.columns ? " "
                                                                : "");
        puts(line);
    }
}

static void show_buffers(const trial *t, const tb_counts *n) {
    const tb_tiling *tiling = &t->configuration.job.tiling;
    const tb_matmul_shape *shape = &t->footprint.matmul;
    if (tiling->target->is_host) {
        printf("  L2       %s of %s for a block of each matrix\n", show_bytes(n->ub_bytes).text,
               show_bytes(tiling->target->ub_bytes).text);
        return;
    }
    tb_staging staging = tb_plan_staging(shape, tiling->target, &t->plan, tiling->buffers);
    tb_buffer_use use[TB_CUBE_BUFFERS];
    tb_cube_use(shape, tiling->target, tb_plan_block(&t->plan), &staging, use);
    const int64_t blocks[] = {staging.l1_a + staging.l1_b, staging.l0a, staging.l0b, staging.l0c};
    for (tb_cube_buffer i = 0; i <= TB_IN_L0C; i++)
        printf("  %-8s %s of %s, for %" PRId64 " block%s\n", use[i].name,
               show_bytes(use[i].used).text, show_bytes(use[i].size).text, blocks[i],
               plural(blocks[i]));
}

void show_matmul_plan(const trial *t, const tb_counts *n) {
    const tb_matmul_shape *shape = &t->footprint.matmul;
    pool storage = {0};
    point p = {.counts = *n};
    point_set_matmul_plan(&p, &t->plan, &storage);
    printf("\n%" PRId64 " product%s with M %" PRId64 ", N %" PRId64 " and K %" PRId64 "\n",
           shape->batches, plural(shape->batches), shape->size.m, shape->size.n, shape->size.k);
    printf("  block    %s along M, N and K, in the order '%s'\n", p.block_used, p.order_used);
    printf("  grid     %s boxes along the batch, M, N and K\n", p.grid_used);
    show_owners(&p);
    puts("\nCounted from the plan");
    printf("  cores    %d used, %d idle; imbalance %.1f%%\n", n->cores_used, n->cores_idle,
           100 * n->imbalance);
    printf("  steps    %" PRId64 ", each a block of A by one of B\n", n->tiles);
    if (n->split > 1)
        printf("  split    up to %d cores share a block, with a workspace of %s\n", n->split,
               show_bytes(tb_matmul_workspace_bytes(&t->footprint, &t->plan)).text);
    show_buffers(t, n);
    printf("  moved    %s, which is %.1f times each byte once\n", show_bytes(n->moved_bytes).text,
           (double)n->moved_bytes / (double)(t->footprint.bytes_read + t->footprint.bytes_written));
    pool_free(&storage);
}

char *matmul_cells(const trial *t, const tb_counts *n) {
    pool storage = {0};
    point p = {0};
    point_set_matmul_plan(&p, &t->plan, &storage);
    char *cells =
        format_text("%d\t%s\t%s\t%s\t%.1f%%\t%d\t%s", n->cores_used, p.block_used, p.grid_used,
                    p.order_used, 100 * n->imbalance, n->split, show_bytes(n->moved_bytes).text);
    pool_free(&storage);
    return cells;
}
