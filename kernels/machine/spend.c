/* Counts the current call, and gives it its time. */
#include "kernels/machine/core.h"

static void charge(tb_ac_core *c, const tb_cost *cost, int64_t bytes) {
    tb_pipe_span span = {.pipe = c->pipe,
                         .name = tb_ac_name(c->site),
                         .site = {c->site.file, c->site.line},
                         .bytes = bytes,
                         .cube_core = c->self.kind == TB_CUBE_CORE ? (int)c->self.block + 1 : 0};
    tb_spend(&c->timeline, &span, cost);
}

void tb_ac_spend_ns(tb_ac_core *c, int64_t bytes, double ns) {
    if (!c->timed)
        return;
    tb_cost cost = {.cycles = (float)(ns / c->timeline.cycle_ns),
                    .assumed = !c->target->generation->cube->rates->calibrated};
    charge(c, &cost, bytes);
}

void tb_ac_spend_repeats(tb_ac_core *c, int64_t repeats, int bits, const tb_blocks operands[3]) {
    const tb_ac_call_info *row = tb_ac_row(c);
    int each = bits == 16 && row->f16_cycles ? row->f16_cycles : row->cycles;
    tb_cost cost = {.start_cycles = (float)(TB_CALL_CYCLES + row->start_cycles),
                    .cycles = (float)(repeats * each),
                    .assumed = !row->is_timed || c->target->generation->id != TB_GEN_910B};
    if (operands)
        cost.conflict_cycles =
            (float)tb_bank_cycles(operands, operands + 1, repeats, each) - cost.cycles;
    charge(c, &cost, repeats * TB_AC_REPEAT);
}

void tb_ac_count_copy(tb_ac_core *c, bool in, int64_t bytes) {
    tb_launch_counts *counts = &c->run->result->counts;
    *(in ? &counts->copies_in : &counts->copies_out) += 1;
    *(in ? &counts->bytes_in : &counts->bytes_out) += bytes;
    counts->atomic_sums += !in && c->atomic == TB_AC_Add;
    counts->most_bytes = tb_max(counts->most_bytes, c->bytes_moved += bytes);
}

/* Cores are taken to keep in step, so that their nth copies run at the same time. The later copies
 * are taken to be like the first ones, where those all agree. */
static bool is_contended(tb_ac_core *c, bool in, int64_t at) {
    int64_t nth = c->timeline.copies[in]++;
    if (nth >= TB_AC_COMPARED_COPIES)
        return c->timeline.contended[in] == UINT16_MAX;
    struct tb_ac_copy_start own = {at / c->target->burst_bytes, c->site.line};
    struct tb_ac_copy_start *other = &c->run->copy_starts[in][nth];
    bool same = other->burst == own.burst && other->line == own.line && own.line;
    *other = own;
    c->timeline.contended[in] |= same << nth;
    return same;
}

void tb_ac_spend(tb_ac_core *c, const tb_region *access) {
    if (!c->checked)
        return;
    tb_work work = tb_pipes[c->pipe].work;
    bool copies = work == TB_COPY_IN_WORK || work == TB_COPY_OUT_WORK;
    if (copies)
        tb_ac_count_copy(c, work == TB_COPY_IN_WORK, access->bursts * access->bytes);
    if (!c->timed)
        return;
    if (copies) {
        tb_cost cost = tb_copy_cost(c->target, access);
        cost.contended = is_contended(c, work == TB_COPY_IN_WORK, access->at);
        charge(c, &cost, (int64_t)cost.bytes);
    } else if (work == TB_SCALAR_WORK) {
        tb_cost cost = tb_element_cost(c->target, access);
        charge(c, &cost, access->bytes);
    } else {
        tb_ac_spend_repeats(c, access->bursts * tb_ceil_div(access->bytes, TB_AC_REPEAT), 0, NULL);
    }
}
