#include "tiling/footprint.h"

#include <inttypes.h>

int64_t tb_ub_bytes(const tb_footprint *footprint, const tb_target *target, int64_t tile,
                    int buffers) {
    int64_t bytes = 0;
    for (int i = 0; i < footprint->slot_count; i++) {
        const tb_slot *slot = &footprint->slots[i];
        bytes += tb_slot_buffers(slot, buffers) * tb_slot_bytes(slot, tile, target->block_bytes);
    }
    return bytes;
}

int64_t tb_max_tile(const tb_footprint *footprint, const tb_target *target, int buffers) {
    int64_t room = target->ub_bytes, bits = 0;
    bool exact = true; /* a tile of whole blocks leaves no buffer with a part of one */
    for (int i = 0; i < footprint->slot_count; i++) {
        const tb_slot *slot = &footprint->slots[i];
        if (slot->bytes) {
            room -= tb_slot_buffers(slot, buffers) * tb_slot_bytes(slot, 0, target->block_bytes);
        } else {
            bits += tb_slot_buffers(slot, buffers) * slot->bits;
            exact &= !(slot->bits & (8 * footprint->narrowest - 1));
        }
    }
    if (room < 0)
        return 0;
    int64_t block = tb_block_elements(footprint, target);
    int64_t tile = (bits ? 8 * room / bits : target->ub_bytes / footprint->widest) & -block;
    while (!exact && tb_ub_bytes(footprint, target, tile, buffers) > target->ub_bytes)
        tile -= block;
    return tile;
}

bool tb_fits_ub(const tb_footprint *footprint, const tb_target *target, int64_t tile, int buffers,
                tb_error *why_not) {
    int64_t needed = tb_ub_bytes(footprint, target, tb_min(tile, TB_MAX_ELEMENTS), buffers);
    return needed <= target->ub_bytes ||
           tb_fail(why_not,
                   "UB overflow: a tile of %" PRId64 " elements needs %s%" PRId64
                   " bytes, and %s has %" PRId64,
                   tile, tile > TB_MAX_ELEMENTS ? "over " : "", needed, target->name,
                   target->ub_bytes);
}

bool tb_fits_queues(const tb_footprint *footprint, const tb_target *target, int buffers,
                    tb_error *why_not) {
    if (!target->max_buffers)
        return true;
    int ins = 0, outs = 0;
    for (int i = 0; i < footprint->slot_count; i++) {
        ins += footprint->slots[i].kind == TB_SLOT_IN;
        outs += footprint->slots[i].kind == TB_SLOT_OUT;
    }
    int most = (int)tb_max(ins, outs);
    return most * buffers <= target->max_buffers ||
           tb_fail(why_not,
                   "too many buffers: %d at %s (%d in each of %d queues), and %s allows %d",
                   most * buffers, ins >= outs ? "VECIN" : "VECOUT", buffers, most, target->name,
                   target->max_buffers);
}

/* A run starts in the UB where the one before it ended, whatever the plan. */
bool tb_fits_copies(const tb_footprint *footprint, const tb_target *target, tb_error *why_not) {
    if (target->partial_blocks || tb_is_matmul(footprint))
        return true;
    int64_t turn = footprint->source_run, bytes = footprint->run_bytes;
    bool ragged_turns = footprint->sources > 1 && turn > 1 && turn < footprint->elements &&
                        turn % tb_block_elements(footprint, target);
    if (ragged_turns)
        bytes = turn * footprint->narrowest;
    return bytes % target->block_bytes == 0 ||
           tb_fail(why_not,
                   "%s in runs of %" PRId64 " bytes, and %s moves only whole blocks of %d, so "
                   "no plan is legal",
                   ragged_turns ? "the inputs take turns" : "a strided or broadcast operand lies",
                   bytes, target->name, target->block_bytes);
}

bool tb_fits_target(const tb_footprint *footprint, const tb_target *target, int cores,
                    tb_error *why_not) {
    int most = target->is_host ? TB_MAX_CORES : tb_cores_for(footprint, target);
    bool on_cube = tb_is_matmul(footprint) && !target->is_host;
    if (cores > most)
        return tb_fail(why_not, "needs %d %scores, and %s has %d", cores, on_cube ? "Cube " : "",
                       target->name, most);
    if (on_cube && footprint->matmul.in_bytes == 4 && !target->generation->cube->f32)
        return tb_fail(why_not, "the Cube of %s has no f32", target->name);
    if (footprint->bf16 && !target->bf16)
        return tb_fail(why_not, "%s has no bf16", target->name);
    static const char *const units[] = {"f64", "complex numbers", "64-bit integers",
                                        "arithmetic on 64-bit integers"};
    unsigned missing = footprint->needs & target->lacks;
    return !missing || tb_fail(why_not, "the vector unit of %s has no %s", target->name,
                               units[__builtin_ctz(missing)]);
}
