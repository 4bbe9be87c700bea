#include "tiling/matmul/cube.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* A fractal is 16 rows of 32 bytes. An operand that lies the other way round from what its L0 wants
 * is transposed on the way there, in squares. */
tb_mnk tb_fractal_units(const tb_matmul_shape *shape) {
    int64_t row = TB_FRACTAL_ROW_BYTES / shape->in_bytes, square = tb_max(row, TB_FRACTAL_ROWS);
    return (tb_mnk){shape->a_transposed ? square : TB_FRACTAL_ROWS,
                    shape->b_transposed ? TB_FRACTAL_ROWS : square,
                    shape->b_transposed && !shape->a_transposed ? row : square};
}

enum { VAST = 1 << 18 }; /* no buffer holds a side or a count like this, and no product overflows */

static tb_mnk padded(tb_mnk block, tb_mnk unit) {
    return (tb_mnk){tb_round_up(tb_min(block.m, VAST), unit.m),
                    tb_round_up(tb_min(block.n, VAST), unit.n),
                    tb_round_up(tb_min(block.k, VAST), unit.k)};
}

static int64_t times(int64_t count, int64_t bytes) {
    return tb_min(count, VAST) * bytes;
}

void tb_cube_use(const tb_matmul_shape *shape, const tb_target *target, tb_mnk block,
                 const tb_staging *staging, tb_buffer_use use[TB_CUBE_BUFFERS]) {
    const tb_cube *cube = target->generation->cube;
    tb_mnk in = padded(block, tb_fractal_units(shape));
    tb_mnk out = padded(block, (tb_mnk){TB_FRACTAL_ROWS, TB_FRACTAL_ROWS, 1});
    int64_t a = in.m * in.k * shape->in_bytes, b = in.k * in.n * shape->in_bytes;
    int64_t c = out.m * out.n * TB_SUM_BYTES;
    int64_t l1 = times(staging->l1_a, a) + times(staging->l1_b, b) + out.n * shape->bias_bytes;
    /* Without a buffer for it, the bias starts in L0C. */
    int64_t bias = shape->bias_bytes && cube->bias_bytes ? out.n * TB_SUM_BYTES : 0;
    use[TB_IN_L1] = (tb_buffer_use){"L1", "l1-overflow", l1, cube->l1_bytes};
    use[TB_IN_L0A] =
        (tb_buffer_use){"L0A", "l0a-overflow", times(staging->l0a, a), cube->l0a_bytes};
    use[TB_IN_L0B] =
        (tb_buffer_use){"L0B", "l0b-overflow", times(staging->l0b, b), cube->l0b_bytes};
    use[TB_IN_L0C] =
        (tb_buffer_use){"L0C", "l0c-overflow", times(staging->l0c, c), cube->l0c_bytes};
    use[TB_IN_BIAS] = (tb_buffer_use){"bias buffer", "bias-overflow", bias, cube->bias_bytes};
}

typedef struct {
    char text[160];
} blocks_text;

static blocks_text show_blocks(int64_t count, char matrix, int64_t rows, int64_t columns,
                               int64_t padded_rows, int64_t padded_columns) {
    blocks_text shown;
    int used = snprintf(shown.text, sizeof shown.text,
                        "%" PRId64 " block%s of %c, %" PRId64 " by %" PRId64, count,
                        count == 1 ? "" : "s", matrix, rows, columns);
    if (padded_rows > rows || padded_columns > columns)
        snprintf(shown.text + used, sizeof shown.text - used,
                 " (padded to fractals: %" PRId64 " by %" PRId64 ")", padded_rows, padded_columns);
    return shown;
}

void tb_check_cube(const tb_matmul_shape *shape, const tb_target *target, tb_mnk block,
                   const tb_staging *staging, int core, tb_findings *findings) {
    tb_buffer_use use[TB_CUBE_BUFFERS];
    tb_cube_use(shape, target, block, staging, use);
    tb_mnk in = padded(block, tb_fractal_units(shape));
    tb_mnk out = padded(block, (tb_mnk){TB_FRACTAL_ROWS, TB_FRACTAL_ROWS, 1});
    bool vast = tb_max(tb_max(block.m, block.n), tb_max(block.k, staging->l1_a)) > VAST ||
                staging->l1_b > VAST;
    for (tb_cube_buffer i = 0; i < TB_CUBE_BUFFERS; i++) {
        if (use[i].used <= use[i].size)
            continue;
        bool l1 = i == TB_IN_L1;
        blocks_text a =
            show_blocks(l1 ? staging->l1_a : staging->l0a, 'A', block.m, block.k, in.m, in.k);
        blocks_text b =
            show_blocks(l1 ? staging->l1_b : staging->l0b, 'B', block.k, block.n, in.k, in.n);
        blocks_text c = show_blocks(staging->l0c, 'C', block.m, block.n, out.m, out.n);
        const char *held[] = {a.text, a.text, b.text, c.text, "a block's row of bias"};
        tb_fail(tb_found(findings, use[i].fault, core, 0),
                "%s overflow: it must hold %s%s%s, in %s%" PRId64 " bytes, and %s has %" PRId64,
                use[i].name, held[i], l1 ? ", and " : "", l1 ? b.text : "", vast ? "over " : "",
                use[i].used, target->name, use[i].size);
    }
}

bool tb_fits_cube(const tb_matmul_shape *shape, const tb_target *target, tb_mnk block,
                  const tb_staging *staging, tb_error *why_not) {
    tb_fault faults[TB_MAX_FAULTS];
    tb_findings findings = {faults, 0};
    tb_check_cube(shape, target, block, staging, -1, &findings);
    if (!findings.count)
        return true;
    char names[96] = "";
    for (int i = 0; i < findings.count; i++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", i ? ", " : "",
                 faults[i].name);
    return tb_fail(why_not, "%s [%s]", faults[0].detail.message, names);
}

static tb_staging buffered(const tb_matmul_shape *shape, const tb_target *target, tb_mnk block,
                           int buffers, tb_buffer_use use[TB_CUBE_BUFFERS]) {
    tb_staging staging = {buffers, buffers, buffers, buffers, buffers};
    tb_cube_use(shape, target, block, &staging, use);
    if (use[TB_IN_L0C].used > use[TB_IN_L0C].size)
        staging.l0c = 1;
    return staging;
}

tb_staging tb_usual_staging(const tb_matmul_shape *shape, const tb_target *target, tb_mnk block,
                            int64_t depth, int buffers) {
    enum { LONG_COPY_BYTES = 128 << 10 };
    tb_buffer_use use[TB_CUBE_BUFFERS];
    tb_staging staging = buffered(shape, target, block, buffers, use);
    int64_t smaller = tb_min(use[TB_IN_L0A].used, use[TB_IN_L0B].used) / buffers;
    int64_t steps = tb_min(tb_ceil_div(depth, block.k), tb_ceil_div(LONG_COPY_BYTES, smaller));
    int64_t fit = use[TB_IN_L1].size / use[TB_IN_L1].used;
    if (fit < steps) /* a power of two keeps the copies whole bursts */
        steps = INT64_C(1) << (63 - __builtin_clzll(tb_max(fit, 1)));
    staging.l1_a = staging.l1_b = buffers * steps;
    return staging;
}

tb_staging tb_plan_staging(const tb_matmul_shape *shape, const tb_target *target,
                           const tb_plan *plan, int buffers) {
    tb_buffer_use use[TB_CUBE_BUFFERS];
    tb_staging staging = buffered(shape, target, tb_plan_block(plan), buffers, use);
    staging.l1_a = tb_max(plan->l1_blocks[0], 1);
    staging.l1_b = tb_max(plan->l1_blocks[1], 1);
    return staging;
}
