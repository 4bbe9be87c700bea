/* Copies between global memory and a core's memories, and within those. */
#include <pthread.h>

#include "kernels/machine/cube.h"

enum { MOST_BURSTS = 4095 };

void tb_ac_issue_copy(tb_ac_core *c, tb_memory from, tb_memory to) {
#define ROUTE(from, to, pipe) [TB_##from][TB_##to] = TB_PIPE_##pipe,
    static const tb_pipe routes[TB_GM + 1][TB_GM + 1] = {TB_ROUTES(ROUTE)};
    if (routes[from][to] == TB_PIPE_S)
        tb_ac_fail(c, "operand-type", "look at the positions of the two tensors",
                   "no pipe copies from %s to %s",
                   from == TB_GM ? "global memory" : tb_memories[from].name,
                   to == TB_GM ? "global memory" : tb_memories[to].name);
    if ((TB_SET(from) | TB_SET(to)) & ~(c->own_memories | TB_SET(TB_GM)))
        tb_ac_lack(c->site,
                   "copies between a vector core and a Cube core that bypass global memory");
    tb_ac_issue(c, routes[from][to]);
}

static inline void check_fields(tb_ac_core *c, const tb_ac_copy *copy) {
    if (copy->bursts > MOST_BURSTS)
        tb_ac_fault(c, "out-of-bounds", "split the copy", "blockCount is %" PRId64 ", above %d",
                    copy->bursts, MOST_BURSTS);
    if (tb_max(copy->left, copy->right) * tb_ac_size(copy->type) > TB_AC_BLOCK)
        tb_ac_fault(c, "out-of-bounds", "fill the rest with Duplicate",
                    "pads with %" PRId64 " %s, and each side takes at most %d bytes",
                    tb_max(copy->left, copy->right), tb_ac_type_name(copy->type), TB_AC_BLOCK);
}

static int64_t length_of(const tb_ac_copy *copy) {
    return copy->counted ? copy->length & -TB_AC_BLOCK : copy->length;
}

static int64_t whole_blocks(int64_t bytes) {
    return (bytes + TB_AC_BLOCK - 1) & -TB_AC_BLOCK;
}

static uint8_t rounded_down(tb_ac_core *c, const tb_ac_copy *copy) {
    int bits = tb_ac_bits(copy->type);
    return tb_ac_origin_here(c, TB_AC_ROUNDED_DOWN,
                             "a copy of %" PRId64 " %s silently rounds down to %" PRId64
                             ", whole blocks of %d",
                             8 * copy->length / bits, tb_ac_type_name(copy->type),
                             8 * length_of(copy) / bits, 8 * TB_AC_BLOCK / bits);
}

static inline void mark_dropped(tb_ac_core *c, const tb_ac_view *to, const tb_ac_copy *copy) {
    int64_t at = to->at + length_of(copy), end = tb_min(to->at + copy->length, to->end);
    if (c->shadowed && at < end && at >= 0)
        tb_ac_mark(c, at, end - at, rounded_down(c, copy));
}

static inline void spend(tb_ac_core *c, tb_memory from, tb_memory to, tb_ac_stretch first,
                         const tb_ac_copy *copy, int64_t gap) {
    int64_t length = length_of(copy);
    if (!c->timed) {
        tb_ac_count_copy(c, from == TB_GM, copy->bursts * length);
        return;
    }
    tb_region access = {TB_GM, first.at, length, copy->bursts, .stride = length + gap};
    if (from == TB_GM && first.tensor->global->role == TB_GLOBAL_INPUT &&
        !first.tensor->bytes_out) {
        access.input = first.tensor->data + first.at;
        access.input_bytes = first.tensor->global->bytes;
        access.row_bytes = first.tensor->global->row_bytes;
    }
    if (from == TB_UB || to == TB_UB)
        tb_ac_spend(c, &access);
    else
        tb_ac_spend_on_route(c, from, to, &access);
}

static tb_ac_global advanced(tb_ac_global global, int64_t bytes) {
    return (tb_ac_global){global.data + bytes, global.owner};
}

static void fill_elements(char *to, const void *element, int size, int64_t bytes) {
    for (int64_t i = 0; i < bytes; i++)
        to[i] = ((const char *)element)[i & (size - 1)];
}

/* Writes what lies before and after a burst's data, which starts at `at`. */
static void pad(tb_ac_core *c, const tb_ac_copy *copy, int64_t at) {
    int size = tb_ac_size(copy->type);
    int64_t before = copy->left * size, end = at + copy->length;
    int64_t after = whole_blocks(end + copy->right * size) - end;
    if (!before && !after)
        return;
    tb_ac_scalar value = copy->has_pad_value ? copy->pad_value : c->pad_value;
    uint8_t origin = 0;
    if (!copy->left && !copy->right) {
        memcpy(&value, c->local + at, size);
        if (c->shadowed)
            origin = tb_ac_origin_here(c, TB_AC_FILLER,
                                       "fills its last block with copies of the first element");
    } else if (!copy->has_pad_value && !c->has_pad_value) {
        value = UINT64_MAX;
        if (c->shadowed)
            origin = tb_ac_origin_here(c, TB_AC_UNWRITTEN,
                                       "pads with arbitrary values, as isPad is false");
    }
    fill_elements(c->local + at - before, &value, size, before);
    fill_elements(c->local + end, &value, size, after);
    tb_ac_mark(c, at - before, before, origin);
    tb_ac_mark(c, end, after, origin);
}

/* A chip's copies run ahead of its vector unit. The nearest match is to prefetch. */
static inline void read_memory(tb_ac_core *c, char *to, const char *from, int64_t bytes) {
    if (c->access & TB_FAR)
        c->loops->fetch(to, from, bytes, TB_PAGE_BYTES, &c->owed);
    else
        c->loops->copy(to, from, bytes, 0);
}

static inline void write_memory(tb_ac_core *c, const tb_ac_tensor *t, char *to, const char *from,
                                int64_t bytes) {
    c->loops->deliver(to, from, bytes, t->global->role == TB_GLOBAL_OUTPUT ? c->access : 0,
                      &c->owed);
}

/* One burst of whole blocks within its tensor, with nothing to check. */
static inline bool is_plain(const tb_ac_core *c, tb_ac_global global, const tb_ac_copy *copy) {
    return !c->checked && copy->bursts == 1 && copy->length % TB_AC_BLOCK == 0 && !copy->left &&
           !copy->right && tb_ac_is_inside(global, copy->length);
}

void tb_ac_burst_in(tb_ac_core *c, int64_t at, tb_ac_stretch from, int64_t length) {
    const tb_global *g = from.tensor->global;
    if (c->has_data || g->role == TB_GLOBAL_TILING) {
        read_memory(c, c->local + at, from.tensor->data + from.at, from.bytes);
        if (from.bytes < length)
            memset(c->local + at + from.bytes, 0xff, length - from.bytes);
    }
    if (c->checked)
        tb_ac_note_read(c, from, at);
    if (c->shadowed && from.bytes < length)
        tb_ac_mark(c, at + from.bytes, length - from.bytes,
                   tb_ac_origin_here(c, TB_AC_PAST_THE_END, "reads the padding after the end of %s",
                                     g->name));
}

/* Two copies in may overlap without a barrier if they bring the same bytes. */
static void use_for_copy_in(tb_ac_core *c, const tb_ac_view *view, int64_t offset, int64_t bytes,
                            tb_ac_stretch from) {
    int32_t *done = &c->timeline.next[c->pipe].done[c->pipe], known = *done;
    int64_t at = view->at + offset;
    if (c->has_data && at >= 0 && at + bytes <= view->end &&
        !memcmp(c->local + at, from.tensor->data + from.at, from.bytes))
        *done = c->timeline.issued[c->pipe];
    tb_ac_use(c, view, offset, bytes, true);
    *done = known;
}

static TB_AC_APART void bursts_in(tb_ac_site site, tb_ac_local to, tb_ac_global from,
                                  const tb_ac_copy *copy) {
    tb_ac_core *c = tb_ac_begin(site, copy->type);
    tb_ac_view view = tb_ac_open(c, to, "the destination", TB_AC_BLOCK);
    int64_t length = length_of(copy), before = 0, covered = whole_blocks(length);
    if (copy->left || copy->right) {
        before = copy->left * tb_ac_size(copy->type);
        covered = whole_blocks(before + length + copy->right * tb_ac_size(copy->type));
    }
    if (c->checked) {
        check_fields(c, copy);
        tb_ac_issue_copy(c, TB_GM, view.memory);
        mark_dropped(c, &view, copy);
    }
    for (int64_t i = 0; i < copy->bursts && length; i++) {
        int64_t offset = i * (covered + copy->destination_gap);
        tb_ac_stretch burst = tb_ac_reach(c, advanced(from, i * (length + copy->source_gap)),
                                          length, copy->type, false);
        if (c->checked)
            use_for_copy_in(c, &view, offset, covered, burst);
        tb_ac_burst_in(c, view.at + offset + before, burst, length);
        if (covered != length)
            pad(c, copy, view.at + offset + before);
        if (c->checked && !i)
            spend(c, TB_GM, view.memory, burst, copy, copy->source_gap);
    }
}

void tb_ac_copy_in(tb_ac_site site, tb_ac_local to, tb_ac_global from, const tb_ac_copy *copy) {
    tb_ac_core *c = tb_ac_running;
    if (tb_ac_skips_tensor(site, to))
        return;
    if (is_plain(c, from, copy))
        read_memory(c, c->local + to.at, from.data, copy->length);
    else
        bursts_in(site, to, from, copy);
}

static void combine(tb_ac_core *c, char *to, const char *from, int64_t bytes) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    tb_ac_type type = c->atomic_type;
    tb_ac_formula formula = {&tb_ac_calls[c->atomic], .to_type = type, .type = type};
    pthread_mutex_lock(&lock);
    tb_ac_compute(c, &formula, to, to, from, bytes / tb_ac_size(type));
    pthread_mutex_unlock(&lock);
}

static void follow_out(tb_ac_core *c, tb_ac_stretch to, const tb_ac_view *from, int64_t offset) {
    bool atomic = c->atomic != TB_AC_NO_CALL;
    tb_ac_check_write(c, to, c->has_data && !atomic ? c->local + from->at + offset : NULL);
    for (int64_t at = 0, end; at < to.bytes; at = end) {
        end = c->shadowed ? at + tb_ac_trusted(c, from, offset + at, to.bytes - at) : to.bytes;
        uint8_t origin = end == at ? tb_ac_doubt(c, from, offset + at, 1) : 0;
        while (origin && end < to.bytes && tb_ac_doubt(c, from, offset + end, 1) == origin)
            end++;
        tb_ac_note_write(c, (tb_ac_stretch){to.tensor, to.at + at, end - at}, origin);
    }
    tb_ac_blame(c, to, c->marks + from->at + offset);
}

void tb_ac_burst_out(tb_ac_core *c, tb_ac_stretch to, const char *from) {
    char *data = to.tensor->data + to.at;
    if (c->atomic != TB_AC_NO_CALL)
        combine(c, data, from, to.bytes);
    else
        write_memory(c, to.tensor, data, from, to.bytes);
}

/* The kernel may write these bytes by another call, so it is too early to call them lost. */
static void drop_tail(tb_ac_core *c, tb_ac_global to, const tb_ac_copy *copy) {
    tb_ac_tensor *t = (tb_ac_tensor *)(to.owner ? to.owner : tb_ac_owner_of(to.data));
    int64_t at = t ? to.data + length_of(copy) - t->data : -1;
    if (at < 0 || at >= t->global->bytes)
        return;
    tb_ac_stretch tail = {t, at, tb_min(copy->length - length_of(copy), t->global->bytes - at)};
    uint8_t marks[TB_AC_BLOCK];
    memset(marks, rounded_down(c, copy), sizeof marks);
    tb_ac_note_dropped(c, tail, marks[0]);
    tb_ac_blame(c, tail, marks);
}

static TB_AC_APART void bursts_out(tb_ac_site site, tb_ac_global to, tb_ac_local from,
                                   const tb_ac_copy *copy) {
    tb_ac_core *c = tb_ac_begin(site, copy->type);
    tb_ac_view view = tb_ac_open_in(c, from, "the source", TB_SET(TB_UB) | TB_SET(TB_L1));
    int64_t length = length_of(copy);
    if (c->checked) {
        check_fields(c, copy);
        tb_ac_issue_copy(c, view.memory, TB_GM);
    }
    const tb_region *source =
        tb_ac_bursts(&view, copy->bursts, length, whole_blocks(length) + copy->source_gap);
    for (int64_t i = 0; i < copy->bursts && length; i++) {
        int64_t offset = i * source->stride;
        tb_ac_stretch burst = tb_ac_reach(c, advanced(to, i * (length + copy->destination_gap)),
                                          length, copy->type, true);
        if (c->checked && !i) {
            tb_ac_access(c, &view, source, false);
            spend(c, view.memory, TB_GM, burst, copy, copy->destination_gap);
        }
        if (c->checked)
            follow_out(c, burst, &view, offset);
        if (c->has_data)
            tb_ac_burst_out(c, burst, c->local + view.at + offset);
    }
    if (c->checked && length < copy->length)
        drop_tail(c, to, copy);
}

void tb_ac_copy_out(tb_ac_site site, tb_ac_global to, tb_ac_local from, const tb_ac_copy *copy) {
    tb_ac_core *c = tb_ac_running;
    if (tb_ac_skips_tensor(site, from))
        return;
    if (is_plain(c, to, copy) && c->atomic == TB_AC_NO_CALL)
        write_memory(c, to.owner, to.data, c->local + from.at, copy->length);
    else
        bursts_out(site, to, from, copy);
}

void tb_ac_copy_within(tb_ac_site site, tb_ac_local to, tb_ac_local from, const tb_ac_copy *copy) {
    if (tb_ac_skips_tensor(site, from))
        return;
    if (tb_ac_memory_of(to) >= TB_BIAS) {
        tb_ac_copy_to_table(site, to, copy->type, from, copy);
        return;
    }
    tb_ac_core *c = tb_ac_begin(site, copy->type);
    if (TB_SET(TB_L0C) & (TB_SET(tb_ac_memory_of(to)) | TB_SET(tb_ac_memory_of(from))))
        tb_ac_lack(site, "this form of a copy to or from CO1");
    tb_ac_view out = tb_ac_open(c, to, "the destination", TB_AC_BLOCK);
    tb_ac_view in = tb_ac_open(c, from, "the source", TB_AC_BLOCK);
    int64_t length = length_of(copy);
    if (c->checked)
        check_fields(c, copy);
    tb_ac_issue_copy(c, in.memory, out.memory);
    const tb_region *source = tb_ac_bursts(&in, copy->bursts, length, length + copy->source_gap);
    const tb_region *destination =
        tb_ac_bursts(&out, copy->bursts, length, length + copy->destination_gap);
    tb_ac_access(c, &in, source, false);
    tb_ac_access(c, &out, destination, true);
    for (int64_t i = 0; i < copy->bursts; i++)
        tb_ac_move(c, out.at + i * destination->stride, &in, i * source->stride, length);
    if (out.at != in.at)
        mark_dropped(c, &out, copy);
    tb_ac_spend(c, destination);
}

/* The call copies out from the start of the UB, where the first buffers will lie. */
static void borrow_ub(tb_ac_core *c, int64_t bytes) {
    const tb_ac_pool *ub = &c->memories[TB_UB];
    if (ub->used)
        tb_ac_fault(c, "scope", "call it first, or fill the tensor with Duplicate and DataCopy",
                    "must come before any InitBuffer");
    tb_ac_view spare = {ub->at + ub->used, ub->at + ub->bytes, TB_AC_WHOLE + TB_UB, TB_UB,
                        "its scratch"};
    tb_ac_use(c, &spare, 0, tb_min(bytes, spare.end - spare.at), false);
}

/* Whether the chip orders this with the calls before it is unconfirmed, so it is taken to. */
void tb_ac_fill_global(tb_ac_site site, tb_ac_global to, tb_ac_type type, int64_t count,
                       tb_ac_scalar value) {
    if (tb_ac_skips(site, TB_UB))
        return;
    tb_ac_core *c = tb_ac_begin(site, type);
    int size = tb_ac_size(type);
    if (!count)
        return;
    int64_t bytes = (uint64_t)count < UINT64_C(1) << 56 ? count * size : INT64_MAX / 2;
    tb_ac_stretch all = tb_ac_reach(c, to, bytes, type, true);
    if (c->checked) {
        tb_pipe_barrier(&c->timeline, TB_ALL_PIPES);
        tb_ac_issue_copy(c, TB_UB, TB_GM);
        char same[TB_AC_REPEAT];
        fill_elements(same, &value, size, sizeof same);
        for (int64_t at = 0, step = c->has_data ? TB_AC_REPEAT : all.bytes; at < all.bytes;
             at += step)
            tb_ac_check_write(
                c, (tb_ac_stretch){all.tensor, all.at + at, tb_min(step, all.bytes - at)},
                c->has_data ? same : NULL);
        tb_ac_note_write(c, all, 0);
        tb_ac_blame(c, all, NULL);
        tb_ac_spend(c, &(tb_region){TB_GM, all.at, all.bytes, .bursts = 1});
        if (tb_ac_row(c)->borrows_ub)
            borrow_ub(c, all.bytes);
        tb_pipe_barrier(&c->timeline, tb_ac_row(c)->borrows_ub ? c->pipe : TB_ALL_PIPES);
    }
    if (c->has_data)
        c->loops->fill(all.tensor->data + all.at, &value, size, all.bytes / size);
}
