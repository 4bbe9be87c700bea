/* The scratch of high-level calls. Ours need none, so they only check it, and leave it spoiled. */
#include "kernels/machine/core.h"

static bool covers(const tb_region *operand, int64_t at, int64_t bytes) {
    return at < operand->at + operand->bytes && operand->at < at + bytes;
}

static void use_tmp(tb_ac_core *c, tb_ac_local local, int64_t need, const tb_region *result,
                    const tb_region *source) {
    tb_ac_view tmp = tb_ac_open(c, local, "the tmp tensor", 1);
    if (tmp.end - tmp.at < need)
        tb_ac_fault(c, "buffer-too-small", "ask the host's Get...MaxMinTmpSize",
                    "the tmp tensor needs %" PRId64 " bytes, and has %" PRId64, need,
                    tmp.end - tmp.at);
    need = tb_min(need, tmp.end - tmp.at);
    bool on_result = covers(result, tmp.at, need);
    if (on_result || covers(source, tmp.at, need))
        tb_ac_fault_or_warn(c, on_result && tb_ac_row(c)->compute, "overlap",
                            "give the call a tmp tensor of its own",
                            "the tmp tensor overlaps the %s", on_result ? "destination" : "source");
    if (on_result || need <= 0)
        return;
    tb_ac_use(c, &tmp, 0, need, true);
    tb_ac_spoil(c, &tmp, need);
}

void tb_ac_use_scratch(tb_ac_core *c, tb_ac_local tmp, int64_t need, const tb_region *result,
                       const tb_region *source) {
    if (!c->checked)
        return;
    int64_t spare = c->memories[TB_UB].bytes - c->memories[TB_UB].used;
    if (tmp.buffer)
        use_tmp(c, tmp, need, result, source);
    else if (spare < need)
        tb_ac_fault(c, "ub-overflow", "leave that much out of InitBuffer, or pass a tmp tensor",
                    "takes %" PRId64 " bytes of scratch from the UB that no buffer claims, and "
                    "%" PRId64 " are left",
                    need, spare);
    /* The library orders its own instructions, and is taken to end with a barrier. */
    c->timeline.next[c->pipe].done[c->pipe] = c->timeline.issued[c->pipe];
}
