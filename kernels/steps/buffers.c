/* Local tensors, as parts of the machine's buffers.
 *
 * A kernel may also write through a pointer, which no step reveals. So each buffer ends in a red
 * zone, and each allocation starts full of poison. A buffer in which that changes without a step is
 * trusted from then on. Poison that is still there might be a result that happens to equal it, so
 * the run starts over with another poison, and only the same step finding that too is a fault. */
#include "kernels/steps/front.h"

enum { RED_ZONE_BYTES = 512, RED_ZONE_BYTE = 0xc9, LEASE_BITS = 16 };
enum { FIRST_BUFFER = TB_AC_FIRST_BUFFER + 1 /* after a red zone of its own */ };

static int64_t red_zone_bytes(const tb_front *f) {
    return tb_round_up(RED_ZONE_BYTES, f->target->block_bytes);
}

static int64_t bytes_with_red_zone(const tb_front *f, int index) {
    return tb_round_up(f->job.buffers[index].bytes + red_zone_bytes(f), TB_AC_BLOCK);
}

static char *start_of(const tb_front *f, int buffer) {
    return f->machine->local + f->machine->buffers[buffer].at;
}

static tb_ac_hop hop_of(const tb_front *f, int index) {
    return f->job.footprint.slots[index].kind == TB_SLOT_IN ? (tb_ac_hop){TB_PIPE_MTE2, TB_PIPE_V}
                                                            : (tb_ac_hop){TB_PIPE_V, TB_PIPE_MTE3};
}

static bool is_temporary(const tb_front *f, int index) {
    return f->job.footprint.slots[index].kind == TB_SLOT_TEMP;
}

int64_t tb_front_ub_bytes(const tb_front *f) {
    int64_t bytes = red_zone_bytes(f);
    for (int i = 0; i < f->job.footprint.slot_count; i++)
        bytes += f->job.buffers[i].depth * bytes_with_red_zone(f, i);
    return bytes;
}

void tb_front_init_buffers(tb_front *f) {
    tb_ac_site site = {.call = TB_AC_InitBuffer};
    int64_t zone = red_zone_bytes(f);
    memset(start_of(f, tb_ac_init_buffer(site, tb_ac_memory(TB_UB), zone).buffer), RED_ZONE_BYTE,
           zone);
    for (int i = 0, buffer = FIRST_BUFFER; i < f->job.footprint.slot_count; i++) {
        const tb_placed_buffer *placed = &f->job.buffers[i];
        if (is_temporary(f, i))
            f->handles[i] =
                tb_ac_init_buffer(site, tb_ac_memory(TB_UB), bytes_with_red_zone(f, i)).buffer;
        else
            f->handles[i] = tb_ac_init_queue(site, tb_ac_memory(TB_UB), hop_of(f, i), placed->depth,
                                             placed->depth, bytes_with_red_zone(f, i));
        for (int end = buffer + placed->depth; buffer < end; buffer++) {
            f->allocations[buffer] = (tb_allocation){i, .tile = -1};
            memset(start_of(f, buffer) + placed->bytes, RED_ZONE_BYTE,
                   bytes_with_red_zone(f, i) - placed->bytes);
        }
    }
}

int64_t tb_front_unfreed_tile(const tb_front *f) {
    int64_t tile = -1;
    for (int buffer = FIRST_BUFFER; buffer < f->machine->buffer_count && tile < 0; buffer++)
        if (f->machine->buffers[buffer].queue >= 0 &&
            f->machine->buffers[buffer].state != TB_AC_IS_FREE)
            tile = f->allocations[buffer].tile;
    return tile;
}

static bool is_intact(const char *zone, int64_t bytes) {
    return (uint8_t)*zone == RED_ZONE_BYTE && !memcmp(zone, zone + 1, bytes - 1);
}

/* A write in a zone is charged to the nearer buffer. */
void tb_front_check_red_zones(tb_front *f) {
    int64_t half = red_zone_bytes(f) / 2;
    for (int buffer = FIRST_BUFFER; buffer < f->machine->buffer_count; buffer++) {
        int index = f->allocations[buffer].index;
        int64_t bytes = f->job.buffers[index].bytes;
        bool before = !is_intact(start_of(f, buffer) - half, half);
        if (!before && is_intact(start_of(f, buffer) + bytes, half))
            continue;
        f->site = (tb_site){0}; /* no step did this */
        tb_ac_fail(f->machine, "out-of-bounds",
                   "a loop over .data must stay within .count elements",
                   "the kernel wrote through a pointer %s the %" PRId64 " bytes of buffer %d",
                   before ? "before" : "past", bytes, index);
    }
}

static bool is_written_by_pointer(tb_front *f, int buffer, tb_local local) {
    bool *by_pointer = &f->by_pointer[f->allocations[buffer].index];
    const uint8_t *data = local.data,
                  *unknown = f->machine->unknown + ((char *)local.data - f->machine->local);
    for (int64_t i = 0, bytes = tb_local_bytes(local); i < bytes && !*by_pointer; i++)
        *by_pointer = unknown[i] && data[i] != f->launch.poison;
    return *by_pointer;
}

void tb_front_show_ub(tb_front *f, tb_event event) {
    if (!f->hooks || !f->hooks->watch)
        return;
    const tb_ac_core *c = f->machine;
    tb_ub_tensor tensors[2 * TB_MAX_BUFFERS];
    int count = 0;
    for (int buffer = FIRST_BUFFER; buffer < c->buffer_count; buffer++) {
        const tb_allocation *a = &f->allocations[buffer];
        if (a->tile >= 0 && c->buffers[buffer].state != TB_AC_IS_FREE)
            tensors[count++] =
                (tb_ub_tensor){a->index, f->job.footprint.slots[a->index].kind, a->tile, a->local,
                               is_written_by_pointer(f, buffer, a->local)
                                   ? NULL
                                   : c->unknown + ((char *)a->local.data - c->local)};
    }
    f->hooks->watch(f->hooks, f->core, event, tensors, count);
}

static void check_count(tb_front *f, int64_t count, const char *role) {
    bool wrapped = count > INT32_MAX && count <= UINT32_MAX;
    const char *hint = "a tail's length is what remains of the core's share: tile->count";
    if (wrapped)
        tb_ac_fail(f->machine, "out-of-bounds", hint,
                   "%s has a length of %" PRId64 ", which is %" PRId32 " wrapped to 32 bits", role,
                   count, (int32_t)count);
    if (count < 0 || count > TB_MAX_ELEMENTS)
        tb_ac_fail(f->machine, "out-of-bounds", hint, "%s has a length of %" PRId64, role, count);
}

/* A local tensor's lease holds the machine's buffer and its lease. */
static tb_ac_local on_machine(const tb_front *f, tb_local local) {
    return (tb_ac_local){(intptr_t)local.data - (intptr_t)f->machine->local, 0,
                         local.lease >> LEASE_BITS, (uint16_t)local.lease};
}

tb_ac_view tb_front_open(tb_front *f, tb_local local, const char *role, int alignment) {
    tb_ac_core *c = f->machine;
    tb_ac_view view = tb_ac_open(c, on_machine(f, local), role, alignment);
    const tb_ac_buffer *b = &c->buffers[view.buffer];
    const tb_allocation *a = &f->allocations[view.buffer];
    if (b->state == TB_AC_IS_QUEUED)
        tb_ac_fail(c, "queue", NULL, "%s is waiting in queue %d, since %s", role, a->index,
                   tb_ac_show_call(b->since).text);
    if ((unsigned)local.dtype > TB_MASK)
        tb_ac_fail(c, "operand-type", "a dtype is one of enum tb_dtype", "%s has the dtype %d",
                   role, (int)local.dtype);
    check_count(f, local.count, role);
    int64_t first = view.at - b->at, bytes = tb_local_bytes(local);
    if (first < 0 || first > a->bytes - bytes)
        tb_ac_fail(c, "out-of-bounds", "tb_slice takes an offset and a length, not an end",
                   "%s is %" PRId64 " %s at byte %" PRId64 " of buffer %d, so it needs %" PRId64
                   " bytes there, and %" PRId64 " were allocated",
                   role, local.count, tb_dtype_name(local.dtype), first, a->index, first + bytes,
                   a->bytes);
    return view;
}

uint8_t tb_front_check_written(tb_front *f, const tb_ac_view *view, tb_local local) {
    tb_ac_core *c = f->machine;
    int index = f->allocations[view->buffer].index;
    int64_t bytes = tb_local_bytes(local);
    uint8_t origin = f->by_pointer[index] ? 0 : tb_ac_doubt(c, view, 0, bytes);
    if (!tb_ac_is_fault(c->run, origin))
        return origin;
    if (is_written_by_pointer(f, view->buffer, local) || f->steps < f->doubted_step)
        return 0;
    if (f->steps > f->doubted_step) {
        f->doubted_step = f->steps;
        c->run->ended = f->starts_over = true;
        longjmp(c->stop, 1);
    }
    tb_ac_fail(
        c, "uninitialised",
        c->pipe == TB_PIPE_MTE3
            ? "Compute must write every element of the output, the tail included"
            : "the UB starts with stale data, and NaN * 0 is NaN; clear it with tb_duplicate",
        "reads element %" PRId64 " of the %" PRId64 " in %s (buffer %d), which nothing wrote",
        8 * tb_ac_trusted(c, view, 0, bytes) / tb_dtype_bits(local.dtype), local.count, view->role,
        index);
}

uint8_t tb_front_read(tb_front *f, const tb_ac_view *view, tb_local local) {
    tb_ac_use(f->machine, view, 0, tb_local_bytes(local), false);
    return tb_front_check_written(f, view, local);
}

void tb_front_write(tb_front *f, const tb_ac_view *view, tb_local local, uint8_t origin) {
    tb_ac_use(f->machine, view, 0, tb_local_bytes(local), true);
    if (!tb_front_is_trusted(f, view))
        tb_ac_mark(f->machine, view->at, tb_local_bytes(local), origin);
    f->allocations[view->buffer].last_select.bits = NULL;
}

/* A temporary keeps its contents, and grows to its longest use. */
static tb_local allocate(tb_front *f, const tb_step *step) {
    tb_ac_core *c = f->machine;
    const tb_placed_buffer *placed = &f->job.buffers[step->index];
    check_count(f, step->number, "the tensor");
    tb_local local = {.count = step->number, .dtype = placed->dtype};
    if (tb_local_bytes(local) > placed->bytes)
        tb_ac_fail(c, "buffer-too-small", "a buffer's size is in bytes, and a tensor's in elements",
                   "%" PRId64 " %s need %" PRId64 " bytes, and buffer %d has %" PRId64, local.count,
                   tb_dtype_name(local.dtype), tb_local_bytes(local), step->index, placed->bytes);
    uint32_t handle = f->handles[step->index];
    uint32_t buffer = step->kind == TB_TEMP ? handle : tb_ac_alloc(c->site, handle).buffer;
    local.data = start_of(f, (int)buffer);
    local.lease = buffer << LEASE_BITS | c->buffers[buffer].lease;
    tb_allocation *a = &f->allocations[buffer];
    int64_t bytes = tb_round_up(tb_local_bytes(local), f->target->block_bytes);
    bool is_stale = step->kind == TB_ALLOC && c->has_data && a->tile >= 0;
    if (is_stale && f->by_pointer[step->index])
        memset(local.data, f->launch.poison, bytes);
    else if (is_stale)
        tb_ac_poison(c, c->buffers[buffer].at, bytes);
    a->bytes = step->kind == TB_TEMP ? tb_max(a->bytes, bytes) : bytes;
    a->tile = f->tile;
    return a->local = local;
}

tb_local tb_front_buffer_step(tb_front *f, const tb_step *step) {
    tb_ac_core *c = f->machine;
    int index = step->index, count = f->job.footprint.slot_count;
    if (index < 0 || index >= count)
        tb_ac_fail(c, "queue", NULL, "there is no buffer %d; %s has 0 to %d", index,
                   f->job.op->name, count - 1);
    if (is_temporary(f, index) != (step->kind == TB_TEMP))
        tb_ac_fail(c, "queue", NULL, "buffer %d is a %s", index,
                   step->kind == TB_TEMP ? "queue, not a temporary" : "temporary, not a queue");
    if (step->kind == TB_ALLOC || step->kind == TB_TEMP)
        return allocate(f, step);
    if (step->kind == TB_DEQUEUE)
        return f->allocations[tb_ac_dequeue(c->site, f->handles[index]).buffer].local;
    f->allocations[tb_front_open(f, step->to, "the tensor", 1).buffer].local = step->to;
    tb_ac_hop hop = hop_of(f, index);
    if ((step->kind == TB_ENQUEUE ? hop.from : hop.to) == TB_PIPE_V)
        tb_front_settle_compute(f);
    if (step->kind == TB_ENQUEUE)
        tb_ac_enqueue(c->site, f->handles[index], on_machine(f, step->to), hop);
    else
        tb_ac_free(c->site, f->handles[index], on_machine(f, step->to));
    return step->to;
}
