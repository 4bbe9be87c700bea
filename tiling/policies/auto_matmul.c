/* auto for matmul on the host, from the sizes of the caches. */
#include <math.h>

#include "tiling/matmul/cube.h"

/* The tile of whole units, up to `most`, that cuts a length into equal parts. */
static int64_t even_tile(int64_t length, int64_t most, int64_t unit) {
    int64_t tiles = tb_ceil_div(length, tb_max(tb_round_down(most, unit), unit));
    return tb_round_up(tb_ceil_div(length, tiles), unit);
}

tb_mnk tb_host_block(const tb_request *request, tb_mnk box) {
    const tb_target *host = request->target;
    tb_mnk grain = request->footprint->matmul.grain;
    int64_t k = even_tile(box.k, host->l1_bytes / 128, grain.k);
    return (tb_mnk){even_tile(box.m, 1024, grain.m),
                    even_tile(box.n, host->ub_bytes / 2 / TB_SUM_BYTES / k, grain.n), k};
}

/* Waking a core takes about as long as this many multiplications. */
static const double TERMS_FOR_A_CORE = 1 << 17;

tb_cut tb_auto_cut(const tb_request *request) {
    const tb_tiling *asked = request->tiling;
    if (!request->target->is_host)
        return tb_cube_cut(request, true);
    double pay = tb_matmul_terms(&request->footprint->matmul) / TERMS_FOR_A_CORE;
    int cores = (int)fmax(fmin(pay, request->cores), 1);
    return tb_even_grid(request, cores, (int)tb_max(asked->split, 1), true);
}
