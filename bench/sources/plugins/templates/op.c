/* The operator @NAME@. As a start it squares its input: change reference() and compute(). */
#include <tilebench/plugin.h>

/* One element of the result, computed plainly. Every run of the kernel is compared with this. */
static tb_value reference(const tb_call *call, int64_t index) {
    tb_value x = tb_read(call, 0, index);
    return call->dtype == TB_I32 ? tb_int(x.i * x.i) : tb_real(x.re * x.re);
}

/* One tile, which CopyIn has brought to the UB. <tilebench/steps.h> lists the vector steps. */
static void compute(tb_core *core, const tb_tile *tile) {
    tb_local x = tile->in[0];
    tb_mul(core, tile->out, x, x);
}

static const tb_op op = {
    .name = "@NAME@",
    .summary = "x * x",
    .inputs = 1,
    .dtypes = TB_SET(TB_F16) | TB_SET(TB_BF16) | TB_SET(TB_F32) | TB_SET(TB_I32),
    .infer = tb_infer_elementwise,
    .reference = reference,
    .compute = compute,
};

TB_PLUGIN(plugin) {
    tb_plugin_add_op(plugin, &op);
}
