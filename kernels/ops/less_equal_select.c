/* LessEqual as an Ascend kernel must build it: Compare to bits, Select 1 or 0, Cast to bytes. */
#include "kernels/ops/less_equal.h"
#include "tilebench/steps.h"

enum { SELF, OTHER, OUT, MASK, SELECTED, BUFFER_COUNT };

static int declare(const tb_call *call, tb_buffer *buffers, int count) {
    (void)call, (void)count;
    buffers[MASK] = (tb_buffer){.position = TB_VECCALC, .dtype = TB_MASK};
    buffers[SELECTED] = (tb_buffer){.position = TB_VECCALC, .dtype = TB_F16};
    return BUFFER_COUNT;
}

static void compute(tb_core *core, const tb_tile *tile) {
    tb_local mask = tb_temp(core, MASK, tile->count);
    tb_local selected = tb_temp(core, SELECTED, tile->count);
    tb_compare(core, mask, tile->in[SELF], TB_LE, tile->in[OTHER]);
    tb_duplicate(core, selected, tb_int(1));
    tb_selects(core, selected, mask, selected, tb_int(0));
    tb_cast(core, tile->out, selected);
}

const tb_op OP(less_equal_select) = {
    .name = "less_equal_select",
    .summary = "self <= other, from the vector steps Compare, Select and Cast",
    .inputs = 2,
    .dtypes = TB_REALS,
    .infer = less_equal_infer,
    .reference = less_equal_reference,
    .declare = declare,
    .compute = compute,
    .vector_steps = 4,
};
