/* The rules of a core's own memories: whose a buffer is, and where it ends. */
#include "kernels/machine/core.h"

void tb_ac_judge_lease(tb_ac_core *c, tb_ac_local local, const char *role,
                       tb_ac_severity severity) {
    if (!local.buffer)
        tb_ac_fail(c, "scope", "take it from AllocTensor, DeQue or Get, after InitBuffer",
                   "%s has no buffer", role);
    tb_ac_buffer *b = &c->buffers[local.buffer];
    if ((local.buffer >= c->buffer_count && !b->survives) ||
        (b->lease != local.lease && b->queue < 0))
        tb_ac_fail(c, "scope", "keep the TPipe alive, and take the tensor anew after Reset",
                   "%s comes from another core, or from a TPipe that has ended or been reset",
                   role);
    if ((b->state == TB_AC_IS_FREE || b->lease != local.lease) &&
        !(b->outlived && severity == TB_AC_FAULT))
        b->outlived = tb_ac_report(
            c, severity, "scope", "call FreeTensor after the tensor's last use", "%s %s %s", role,
            b->state == TB_AC_IS_FREE ? "was freed by" : "was freed, and is now held by",
            tb_ac_show_call(b->since).text);
}

void tb_ac_report_unaligned(tb_ac_core *c, tb_ac_local local, const char *role, int alignment) {
    tb_ac_fault(c, "unaligned", "slice a local tensor only at whole blocks",
                "%s starts at byte %" PRId64 " of its buffer, which is no multiple of %d", role,
                local.at - c->buffers[local.buffer].at, alignment);
}

/* Within the memory, the access goes ahead as it would on the chip. */
static TB_AC_RARE void report_overrun(tb_ac_core *c, const tb_ac_view *view, int64_t at,
                                      int64_t end) {
    tb_ac_buffer *b = &c->buffers[view->buffer];
    const tb_ac_pool *memory = &c->memories[view->memory];
    int64_t last = memory->at + memory->bytes;
    bool inside = at >= memory->at && at < end && end <= last;
    bool too_small = view->at == b->at && at >= b->at && at < end && end <= last + memory->bytes;
    c->overlaid |= TB_SET(view->memory);
    if (inside)
        c->dirty[view->memory] = tb_max(c->dirty[view->memory], end - memory->at);
    if (b->overrun && !inside)
        tb_ac_stop(c);
    if (view->memory >= TB_L1 && at >= memory->at && at < end && end > last)
        tb_ac_fail(c, tb_memories[view->memory].overflow,
                   "use smaller blocks, and count their padding to whole fractals",
                   "%s covers bytes %" PRId64 " to %" PRId64 " of %s, which has %" PRId64,
                   view->role, at - memory->at, end - memory->at, tb_memories[view->memory].name,
                   memory->bytes);
    if (!b->overrun)
        b->overrun = tb_ac_report(
            c, inside ? TB_AC_FAULT : TB_AC_FATAL, too_small ? "buffer-too-small" : "out-of-bounds",
            at < b->at || end < at || end > last + memory->bytes
                ? "an offset or a length has gone below 0, or wrapped"
            : view->memory >= TB_L1
                ? "InitBuffer counts bytes, and a matrix takes whole fractals"
                : "InitBuffer counts bytes, and a call with repeats covers all of each",
            "%s covers bytes %" PRId64 " to %" PRId64 " of a buffer that has %" PRId64, view->role,
            at - b->at, end - b->at, b->bytes);
}

enum { EFFORT_OF_USE = 30, BYTES_PER_EFFORT = 4 };

/* A source may run on past its buffer, as long as nothing comes of what lies there. */
void tb_ac_use(tb_ac_core *c, const tb_ac_view *view, int64_t offset, int64_t bytes, bool writes) {
    if (!c->checked || !bytes)
        return;
    c->run->result->counts.effort += EFFORT_OF_USE + (c->has_data ? bytes / BYTES_PER_EFFORT : 0);
    const tb_ac_pool *memory = &c->memories[view->memory];
    int64_t at = view->at + offset, end = at + bytes;
    if (at < c->buffers[view->buffer].at || bytes < 0 ||
        end > (writes ? view->end : memory->at + memory->bytes))
        report_overrun(c, view, at, end);
    if (writes && c->guard_count)
        tb_ac_lower_guards(c, at, end);
    if (at < view->end)
        tb_ac_order(c, view, at, tb_min(end, view->end), writes);
}

void tb_ac_access(tb_ac_core *c, const tb_ac_view *view, const tb_region *access, bool writes) {
    for (int64_t i = 0; c->checked && i < access->bursts; i++)
        tb_ac_use(c, view, access->at - view->at + i * access->stride, access->bytes, writes);
}
