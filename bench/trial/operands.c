#include "bench/trial/operands.h"

#include <errno.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "bench/axes/axes.h"
#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/base/units.h"

enum {
    LINE = 64,
    PAGE = 4096,
    HUGE_PAGE = 2 << 20,
    STAGGER = 21 * LINE, /* a third of a page, and odd in lines, so that 64 bases all differ */
    FILL_BYTES = 16384,
};

static bool in_place(const tb_call *call) {
    return call->op->flags & TB_OP_IN_PLACE;
}

tb_tensor *operand_at(const tb_call *call, int index) {
    int output = index - call->input_count;
    return (tb_tensor *)(output < 0 ? &call->inputs[index]
                                    : tb_output(call, output + in_place(call)));
}

int64_t view_span(const tb_tensor *view) {
    int64_t last = 0;
    for (int d = 0; d < view->rank; d++)
        last += (view->shape[d] - 1) * view->strides[d];
    return tb_elements(view) ? (last + 1) * tb_dtype_size(view->dtype) : 0;
}

int64_t cache_capacity(void) {
    return this_machine()->caches.capacity;
}

/* Loads wait for earlier stores that share their low 12 address bits, so operands longer than a
 * page start at different places in theirs. */
static operands lay_out(const tb_call *call, cache_state cache) {
    operands o = {.count = call->input_count + tb_output_count(call) - in_place(call), .copies = 1};
    o.offsets = allocate(o.count, sizeof *o.offsets);
    int64_t end = GUARD_BYTES, touched = 0, read = 0;
    for (int i = 0; i < o.count && end < INT64_MAX / 2; i++) {
        int64_t bytes = tb_round_up(view_span(operand_at(call, i)), LINE);
        o.offsets[i] = bytes < PAGE ? end : end + (((int64_t)i * STAGGER - end) & (PAGE - 1));
        end = o.offsets[i] + bytes + 2 * GUARD_BYTES; /* its own, and the next operand's */
        touched += bytes;
        read += i < call->input_count ? bytes : 0;
    }
    o.copy_bytes = end;
    o.spare_bytes = in_place(call) ? view_span(&call->out) : 0;
    /* Six times over: an L3 that does not evict the oldest line still hits at two to four times its
     * size. The inputs must do it alone, since streaming stores evict nothing. */
    int64_t evicting = tb_max(read, touched / 2);
    if (cache == CACHE_COLD && evicting > 0)
        o.copies = tb_ceil_div(6 * cache_capacity(), evicting);
    return o;
}

static int64_t used_bytes(const operands *o) {
    return o->copies * o->copy_bytes + o->spare_bytes;
}

static int64_t mapped_bytes(const operands *o) {
    return tb_round_up(used_bytes(o), HUGE_PAGE) + HUGE_PAGE;
}

int64_t operands_bytes(const tb_call *call, cache_state cache) {
    operands o = lay_out(call, cache);
    free(o.offsets);
    return o.copy_bytes < INT64_MAX / 2 ? used_bytes(&o) : INT64_MAX;
}

static void use_copy(operands *o, int64_t copy) {
    o->copy = copy;
    for (int i = 0; i < o->count; i++)
        operand_at(o->call, i)->data = o->base + copy * o->copy_bytes + o->offsets[i];
    if (in_place(o->call))
        o->call->out.data = o->call->inputs[0].data;
}

static int64_t common_divisor(int64_t a, int64_t b) {
    return b ? common_divisor(b, a % b) : a;
}

bool operands_create(operands *o, tb_call *call, cache_state cache, bool is_shared,
                     tb_error *error) {
    *o = lay_out(call, cache);
    o->call = call;
    /* Long steps visit every copy, and keep the prefetcher from running on into the next. */
    for (o->step = o->copies * 5 / 13 + 1; common_divisor(o->step, o->copies) > 1;)
        o->step++;
    int64_t bytes = mapped_bytes(o);
    char *mapping =
        !is_shared ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
        : shared_memory_create(&o->shared, bytes) ? o->shared.data
                                                  : MAP_FAILED;
    if (mapping == MAP_FAILED)
        return tb_fail(error, "cannot get %s for the operands of %s: %s", show_bytes(bytes).text,
                       call->op->name, strerror(errno));
    o->mapping = is_shared ? NULL : mapping;
    operands_move(o, mapping + (-(uintptr_t)mapping & (HUGE_PAGE - 1)));
    if (!is_shared)
        madvise(o->base, bytes - HUGE_PAGE, MADV_HUGEPAGE); /* a wish, which may be denied */
    return true;
}

void operands_free(operands *o) {
    if (o->mapping)
        munmap(o->mapping, mapped_bytes(o));
    shared_memory_free(&o->shared, o->base, o->base ? used_bytes(o) : 0);
    free(o->offsets);
    *o = (operands){0};
}

void operands_move(operands *o, char *base) {
    o->base = base;
    use_copy(o, o->copy);
}

void operands_rewind(operands *o) {
    use_copy(o, 0);
}

void *operands_spare(const operands *o) {
    return o->base + o->copies * o->copy_bytes;
}

/* Where the part of this thread, or of the `later`-th after it, begins. */
static int64_t part_start(int64_t total, int later) {
    int64_t part = tb_ceil_div(total, omp_get_num_threads());
    return tb_min(total, part * (omp_get_thread_num() + later));
}

void operands_poison(const operands *o, int byte, int threads) {
#pragma omp parallel num_threads(threads)
    for (int i = o->call->input_count; i < o->count; i++) {
        const tb_tensor *out = operand_at(o->call, i);
        int64_t start = part_start(view_span(out), 0);
        memset((char *)out->data + start, byte, part_start(view_span(out), 1) - start);
    }
}

uint64_t operands_hash(const operands *o, bool outputs, int threads) {
    const tb_call *call = o->call;
    int first = outputs ? 0 : in_place(call),
        end = outputs ? tb_output_count(call) : call->input_count;
    uint64_t sum = 0;
#pragma omp parallel num_threads(threads) reduction(+ : sum)
    for (int i = first; i < end; i++) {
        const tb_tensor *t = outputs ? tb_output(call, i) : &call->inputs[i];
        int64_t bytes = view_span(t);
#pragma omp for schedule(static) nowait
        for (int64_t at = 0; at < bytes; at += FILL_BYTES)
            sum += hash_bytes(at + i, (char *)t->data + at, tb_min(FILL_BYTES, bytes - at));
    }
    return sum;
}

void operands_copy(operands *o, const operands *from, int threads) {
#pragma omp parallel num_threads(threads)
    for (int i = 0; i < o->count; i++) {
        int64_t bytes = view_span(operand_at(o->call, i));
        int64_t start = o->offsets[i] + part_start(bytes, 0);
        for (int64_t copy = o == from; copy < o->copies; copy++)
            memcpy(o->base + copy * o->copy_bytes + start, from->base + start,
                   part_start(bytes, 1) - part_start(bytes, 0));
    }
    use_copy(o, 0);
}

void operands_rotate(operands *o) {
    int64_t next = o->copy + o->step;
    use_copy(o, next < o->copies ? next : next - o->copies);
}
