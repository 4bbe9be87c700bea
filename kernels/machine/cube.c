/* The operands of the Cube's calls, and what those calls cost. */
#include "kernels/machine/cube.h"

#include <stdlib.h>

#include "tiling/timing.h"

enum { MMAD_CYCLES = 23 }; /* for its start */

char *tb_ac_cube_scratch(tb_ac_core *c, int64_t bytes) {
    if (bytes > c->cube_scratch_bytes) {
        free(c->cube_scratch);
        c->cube_scratch_bytes = 0;
        if (!(c->cube_scratch = aligned_alloc(TB_PAGE_BYTES, tb_round_up(bytes, TB_PAGE_BYTES))))
            tb_ac_give_up(c, "no-memory", NULL, "no memory for the Cube's operands");
        c->cube_scratch_bytes = bytes;
    }
    return c->cube_scratch;
}

void tb_ac_check_field(tb_ac_core *c, const char *field, int64_t value, int64_t least,
                       int64_t most) {
    if (value < least || value > most)
        tb_ac_fail(c, "out-of-bounds", value > most ? "split the call" : "set every field",
                   "%s is %" PRId64 ", and must be %" PRId64 " to %" PRId64, field, value, least,
                   most);
}

tb_ac_view tb_ac_open_in(tb_ac_core *c, tb_ac_local local, const char *role, uint32_t memories) {
    tb_memory memory = tb_ac_memory_of(local);
    if (local.buffer && !(memories & TB_SET(memory)))
        tb_ac_fail(c, "operand-type", "look at the position of its queue or TBuf",
                   "%s lies in %s, and the call takes it in %s", role, tb_memories[memory].name,
                   tb_memories[__builtin_ctz(memories)].name);
    return tb_ac_open(c, local, role, tb_memories[memory].alignment);
}

static const tb_cube_rates *rates_of(const tb_ac_core *c) {
    return c->target->generation->cube->rates;
}

/* A piece of a row takes whole bursts, and longer if the rows start off a burst. */
static double cycles_to_l1(const tb_ac_core *c, const tb_region *r) {
    const tb_cube_rates *rates = rates_of(c);
    int64_t burst = c->target->burst_bytes;
    if (r->bursts == 1 || r->stride == r->bytes)
        return (double)tb_round_up(r->bursts * r->bytes, burst) / rates->to_l1;
    double slower = r->stride <= burst || r->stride % burst == 0 ? 1
                    : r->stride % TB_AC_BLOCK                    ? rates->off_block
                                                                 : rates->off_burst;
    return slower * (double)(r->bursts * tb_round_up(r->bytes, burst)) / rates->to_l1;
}

void tb_ac_spend_on_route(tb_ac_core *c, tb_memory from, tb_memory to, const tb_region *access) {
    if (!c->checked)
        return;
    const tb_cube_rates *rates = rates_of(c);
    double bytes = (double)(access->bursts * access->bytes);
    double cycles = from == TB_GM && to == TB_L1    ? cycles_to_l1(c, access)
                    : from == TB_L0C                ? bytes / rates->from_l0c
                    : from == TB_L1 && to == TB_L0A ? bytes / rates->to_l0a
                                                    : bytes / rates->to_l0b;
    if (from == TB_GM || to == TB_GM)
        tb_ac_count_copy(c, from == TB_GM, access->bursts * access->bytes);
    tb_ac_spend_ns(c, access->bursts * access->bytes, cycles * c->timeline.cycle_ns);
}

void tb_ac_spend_on_product(tb_ac_core *c, const tb_ac_product *p) {
    if (!c->checked)
        return;
    int bits = tb_ac_bits(p->a.type);
    double terms = (double)(tb_round_up(p->m, TB_AC_SIDE) * tb_round_up(p->n, TB_AC_SIDE) *
                            tb_round_up(p->k, tb_ac_per_block(p->a.type)));
    double rate = rates_of(c)->terms[bits / 16] * (bits == 4 || p->hf32 ? 2 : 1);
    tb_ac_spend_ns(c, 0, (terms / rate + MMAD_CYCLES) * c->timeline.cycle_ns);
}
