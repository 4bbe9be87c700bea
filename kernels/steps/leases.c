/* Who holds which buffer: the rules of the queues, and the scope of local tensors. */
#include <string.h>

#include "kernels/model/transfer.h"
#include "kernels/steps/checker.h"

enum { RED_ZONE_BYTE = 0xc9 };

/* Goes on from run to run, so that a local tensor that a kernel kept is never valid again. */
static _Thread_local uint32_t last_lease;

static int64_t capacity(const tb_checker *c, int buffer) {
    return c->job.buffers[buffer].bytes - c->red_zone;
}

/* Every buffer has a red zone on each side, which it shares with its neighbour. */
static uint8_t *red_zone(const tb_checker *c, int buffer, int which) {
    return (uint8_t *)tb_buffer_local(c->core, buffer, which, 0).data + capacity(c, buffer);
}

static bool is_temporary(const tb_checker *c, int buffer) {
    return c->job.footprint.slots[buffer].kind == TB_SLOT_TEMP;
}

void tb_begin_core(tb_checker *c) {
    memset(c->holds, 0, sizeof c->holds);
    c->first_lease = last_lease + 1;
    memset(c->core->ub, RED_ZONE_BYTE, c->red_zone);
    for (int buffer = 0; buffer < c->job.footprint.slot_count; buffer++)
        for (int which = 0; which < c->job.buffers[buffer].depth; which++)
            memset(red_zone(c, buffer, which), RED_ZONE_BYTE, c->red_zone);
}

static bool is_intact(const uint8_t *zone, int64_t bytes) {
    return *zone == RED_ZONE_BYTE && !memcmp(zone, zone + 1, bytes - 1);
}

/* A write in a zone is charged to the nearer buffer. */
void tb_check_red_zones(tb_checker *c) {
    int64_t half = c->red_zone / 2;
    for (int buffer = 0; buffer < c->job.footprint.slot_count; buffer++) {
        for (int which = 0; which < c->job.buffers[buffer].depth; which++) {
            const uint8_t *end = red_zone(c, buffer, which), *start = end - capacity(c, buffer);
            bool before = !is_intact(start - half, half);
            if (!before && is_intact(end, half))
                continue;
            c->site = (tb_site){0}; /* no step did this */
            tb_refuse(c, "out-of-bounds", "a loop over .data must stay within .count elements",
                      "the kernel wrote through a pointer %s the %" PRId64 " bytes of buffer %d",
                      before ? "before" : "past", capacity(c, buffer), buffer);
        }
    }
}

static const char *const FREE_EACH =
    "every tb_alloc needs its tb_free, in this stage or a later one";

void tb_end_core(tb_checker *c) {
    for (const tb_hold *hold = c->holds; hold < c->holds + TB_MAX_HOLDS; hold++) {
        if (hold->state == TB_IS_FREE || is_temporary(c, hold->buffer))
            continue;
        c->site = hold->since;
        c->core->tile.index = hold->tile;
        tb_refuse(c, "queue", FREE_EACH, "the core ends, and a buffer of queue %d was never %s",
                  hold->buffer, hold->state == TB_IS_QUEUED ? "dequeued" : "freed");
    }
}

static tb_lease_record *record_of(tb_checker *c, uint32_t lease) {
    tb_lease_record *record = &c->leases[lease % TB_REMEMBERED_LEASES];
    return record->lease == lease ? record : NULL;
}

static _Noreturn void refuse_out_of_scope(tb_checker *c, uint32_t lease, const char *role) {
    const char *step = tb_step_name(c->step);
    if (!lease)
        tb_refuse(c, "scope", "take it from tb_alloc, tb_dequeue or tb_temp, or slice such a one",
                  "%s: %s is no local tensor in this core's UB", step, role);
    const tb_lease_record *record = record_of(c, lease);
    bool ours = lease - c->first_lease < last_lease + 1 - c->first_lease;
    const char *hint =
        ours ? "free a local tensor after its last use, and keep no copy of it"
             : "each core has its own UB, so keep no local tensor in a static variable";
    tb_error owner = {""}, freed = {""};
    if (record && !ours)
        tb_fail(&owner, " belongs to core %d", record->core);
    else if (!ours)
        tb_fail(&owner, " belongs to another core");
    if (record && record->freed_in >= 0)
        tb_fail(&freed, "%s was freed at %s, in tile %" PRId64, ours ? "" : ", and",
                tb_show_site(record->freed_at).text, record->freed_in);
    else if (ours)
        tb_fail(&freed, " was freed over %d allocations ago", TB_REMEMBERED_LEASES - 1);
    tb_refuse(c, "scope", hint, "%s: %s%s%s", step, role, owner.message, freed.message);
}

static void check_count(tb_checker *c, int64_t count, const char *role) {
    bool wrapped = count > INT32_MAX && count <= UINT32_MAX;
    if (count >= 0 && count <= TB_MAX_ELEMENTS && !wrapped)
        return;
    tb_error note = {""};
    if (wrapped)
        tb_fail(&note, ", which is %" PRId64 " wrapped to 32 bits", count - (INT64_C(1) << 32));
    tb_refuse(
        c, "out-of-bounds", "a tail's length is what remains of the core's share: tile->count",
        "%s: %s has a length of %" PRId64 "%s", tb_step_name(c->step), role, count, note.message);
}

tb_hold *tb_hold_of(tb_checker *c, tb_local local, const char *role) {
    const char *step = tb_step_name(c->step);
    tb_hold *hold = c->holds;
    while (hold->state == TB_IS_FREE || hold->local.lease != local.lease)
        if (++hold == c->holds + TB_MAX_HOLDS)
            refuse_out_of_scope(c, local.lease, role);
    if (hold->state == TB_IS_QUEUED)
        tb_refuse(c, "queue", "tb_enqueue hands a tensor over; take it back with tb_dequeue",
                  "%s: %s is waiting in queue %d, since %s", step, role, hold->buffer,
                  tb_show_site(hold->since).text);
    if ((unsigned)local.dtype > TB_MASK)
        tb_refuse(c, "operand-type", "a dtype is one of enum tb_dtype", "%s: %s has the dtype %d",
                  step, role, (int)local.dtype);
    check_count(c, local.count, role);
    int64_t first = tb_offset_in(hold, local), bytes = tb_local_bytes(local);
    if (first < 0 || first > hold->bytes - bytes)
        tb_refuse(c, "out-of-bounds", "tb_slice takes an offset and a length, not an end",
                  "%s: %s is %" PRId64 " %s at byte %" PRId64 " of buffer %d, so it needs %" PRId64
                  " bytes there, and %" PRId64 " were allocated",
                  step, role, local.count, tb_dtype_name(local.dtype), first, hold->buffer,
                  first + bytes, hold->bytes);
    return hold;
}

static void check_index(tb_checker *c, const tb_step *step) {
    const char *hint = "buffers count from 0: the inputs, the output, then what declare() adds";
    int count = c->job.footprint.slot_count;
    if (step->index < 0 || step->index >= count)
        tb_refuse(c, "queue", hint, "%s: there is no buffer %d; %s has 0 to %d", tb_step_name(step),
                  step->index, c->job.op->name, count - 1);
    if (is_temporary(c, step->index) != (step->kind == TB_TEMP))
        tb_refuse(c, "queue", hint, "%s: buffer %d is a %s", tb_step_name(step), step->index,
                  step->kind == TB_TEMP ? "queue, not a temporary" : "temporary, not a queue");
}

/* A temporary keeps its lease and its contents, and grows to the longest use. */
static tb_local take(tb_checker *c, const tb_step *step) {
    int buffer = step->index, depth = c->job.buffers[buffer].depth;
    tb_hold *hold = &c->holds[2 * buffer];
    check_count(c, step->number, "the tensor");
    tb_local local = tb_buffer_local(c->core, buffer, 0, step->number);
    if (tb_local_bytes(local) > capacity(c, buffer))
        tb_refuse(c, "buffer-too-small", "a buffer's size is in bytes, and a tensor's in elements",
                  "%s: %" PRId64 " %s need %" PRId64 " bytes, and buffer %d has %" PRId64,
                  tb_step_name(step), local.count, tb_dtype_name(local.dtype),
                  tb_local_bytes(local), buffer, capacity(c, buffer));
    if (step->kind == TB_ALLOC && hold->state != TB_IS_FREE) {
        if (depth == 1 || hold[1].state != TB_IS_FREE) {
            hold += depth == 2 && hold[1].tile < hold->tile;
            tb_refuse(c, "queue", FREE_EACH,
                      "tb_alloc: queue %d has no free buffer of its %d, so a chip would hang; the "
                      "one of tile %" PRId64 " was never freed after %s",
                      buffer, depth, hold->tile, tb_show_site(hold->since).text);
        }
        hold++;
    }
    local = tb_core_step(c->core, step);
    if (hold->state == TB_IS_FREE) {
        last_lease += last_lease == UINT32_MAX ? 2 : 1;
        local.lease = last_lease;
        *hold = (tb_hold){TB_IS_HELD, buffer, local, .since = tb_site_of(step)};
        c->leases[last_lease % TB_REMEMBERED_LEASES] =
            (tb_lease_record){last_lease, c->core->index, .freed_in = -1};
    }
    int64_t bytes = tb_round_up(tb_local_bytes(local), c->target->block_bytes);
    if (bytes > hold->bytes) {
        tb_mark_unwritten(c, (char *)local.data + hold->bytes, bytes - hold->bytes);
        hold->bytes = bytes;
    }
    local.lease = hold->local.lease;
    hold->local = local;
    hold->tile = c->core->tile.index;
    return local;
}

static tb_local dequeue(tb_checker *c, const tb_step *step) {
    tb_hold *hold = &c->holds[2 * step->index];
    if (hold[0].state != TB_IS_QUEUED && hold[1].state != TB_IS_QUEUED)
        tb_refuse(c, "queue", "the stage before must tb_enqueue once for each tb_dequeue",
                  "tb_dequeue: queue %d is empty, so a chip would hang", step->index);
    tb_local local = tb_core_step(c->core, step);
    hold += hold->local.lease != local.lease;
    hold->state = TB_IS_HELD;
    hold->since = tb_site_of(step);
    return local;
}

static tb_local give_up(tb_checker *c, const tb_step *step) {
    tb_hold *hold = tb_hold_of(c, step->to, "the tensor");
    if (hold->buffer != step->index)
        tb_refuse(c, "queue", "a tensor goes back to the queue that it came from",
                  "%s: the tensor came from buffer %d, not from queue %d", tb_step_name(step),
                  hold->buffer, step->index);
    hold->state = step->kind == TB_FREE ? TB_IS_FREE : TB_IS_QUEUED;
    hold->since = tb_site_of(step);
    tb_lease_record *record = record_of(c, step->to.lease);
    if (record && step->kind == TB_FREE) {
        record->freed_in = c->core->tile.index;
        record->freed_at = hold->since;
    }
    return tb_core_step(c->core, step);
}

tb_local tb_checked_buffer_step(tb_checker *c, const tb_step *step) {
    check_index(c, step);
    return step->kind == TB_ALLOC || step->kind == TB_TEMP ? take(c, step)
           : step->kind == TB_DEQUEUE                      ? dequeue(c, step)
                                                           : give_up(c, step);
}
