/* auto for matmul on the host, from the sizes of the caches. */
#include <math.h>

#include <stddef.h>

#include "tiling/matmul/cube.h"

/* The tile of whole units, up to `most`, that cuts a length into equal parts. */
static int64_t even_tile(int64_t length, int64_t most, int64_t unit) {
    if (length + unit <= most)
        return tb_round_up(length, unit);
    int64_t tiles = tb_ceil_div(length, tb_max(tb_round_down(most, unit), unit));
    return tb_round_up(tb_ceil_div(length, tiles), unit);
}

/* With this few rows the kernel reads B where it lies. So it does A, with this few columns. With
 * very few rows it runs at memory's rate, which needs long stretches of B. */
enum { FEW_ROWS = 64, FEW_COLUMNS = 8, VERY_FEW_ROWS = 12 };
enum { LEAST_K = 40 }; /* in words: with less, loading and storing the sums takes too long */

/* Usually a block of B takes half of L2, and a strip of A a quarter of L1. Where the large operand
 * is not packed, the small one and the sums each take a quarter of L2, or up to half with very few
 * rows. Packed, a grain of K is one word. */
tb_mnk tb_host_block(const tb_request *request, tb_mnk box) {
    const tb_matmul_shape *shape = &request->footprint->matmul;
    int64_t l2_words = request->target->ub_bytes / TB_SUM_BYTES;
    int64_t thin = box.m <= FEW_ROWS ? box.m : box.n <= FEW_COLUMNS ? box.n : 0;
    int64_t most_k = thin ? l2_words / (thin > VERY_FEW_ROWS ? 4 : 2) / tb_max(thin, 8)
                          : request->target->l1_bytes / 4 / TB_SUM_BYTES / shape->grain.m;
    /* With few columns too, A is as large as B. It is read once if a block of B stays in L1. */
    int64_t k_in_l1 = request->target->l1_bytes / TB_SUM_BYTES / tb_max(shape->size.n, 1);
    if (box.m == thin && thin >= 2 * VERY_FEW_ROWS && k_in_l1 >= LEAST_K)
        most_k = tb_min(most_k, k_in_l1);
    int64_t k = even_tile(box.k, most_k * shape->grain.k, shape->grain.k);
    int64_t most_n = !thin                  ? l2_words / 2 / (k / shape->grain.k)
                     : thin > VERY_FEW_ROWS ? l2_words / 8 / tb_max(thin, FEW_ROWS / 2)
                                            : l2_words / 2 / tb_max(thin, 8);
    int64_t n = even_tile(box.n, most_n, shape->grain.n);
    /* Sums of 4 bytes can usually gather in the output. Others need a buffer. */
    int64_t most_m = (shape->out_bytes == TB_SUM_BYTES ? 4 : 1) * l2_words / n;
    return (tb_mnk){even_tile(box.m, tb_max(most_m, FEW_ROWS + shape->grain.m), shape->grain.m), n,
                    k};
}

/* Waking a core takes about as long as this many multiplications, and reading an element of the
 * larger operand as long as this many. */
static const double TERMS_FOR_A_CORE = 1 << 17, TERMS_FOR_A_READ = 4;

/* Cores that share K read nothing twice, which pays if their sums are few beside the operands. With
 * a few rows, it also lets each core read one long stretch of B. */
static bool splits_k(const tb_request *request, int cores) {
    const tb_matmul_shape *shape = &request->footprint->matmul;
    tb_mnk size = shape->size;
    bool is_vector = size.m <= 16 && !shape->b_transposed && size.k / cores >= 512;
    return shape->batches == 1 && !request->tiling->grid.m &&
           (is_vector || size.k / cores >= 16 * tb_max(size.m, size.n));
}

tb_cut tb_auto_cut(const tb_request *request) {
    const tb_matmul_shape *shape = &request->footprint->matmul;
    if (!request->target->is_host)
        return tb_cube_cut(request, NULL);
    double thinnest = (double)tb_max(tb_min(shape->size.m, shape->size.n), 1);
    double effort = tb_matmul_terms(shape) * fmax(TERMS_FOR_A_READ / thinnest, 1);
    int cores = (int)fmax(fmin(effort / TERMS_FOR_A_CORE, request->cores), 1);
    int split = request->tiling->split;
    return tb_even_grid(request, cores, split ? split : splits_k(request, cores) ? cores : 1, true);
}
