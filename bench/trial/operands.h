/* The memory behind a call's tensors: one mapping on huge pages, with staggered bases. For a cold
 * cache it holds enough copies of them to outgrow the caches.
 *
 * The work is shared by a team of `threads`, each taking an equal contiguous part as most policies
 * do. Pin that team first, so that each page lies near the thread that will use it. */
#ifndef BENCH_TRIAL_OPERANDS_H
#define BENCH_TRIAL_OPERANDS_H

#include "bench/axes/workload.h"
#include "bench/data/data.h"

/* Unused bytes that lie before and after every operand. */
enum { GUARD_BYTES = 64 };

typedef struct {
    tb_call *call;
    const struct input_data *data; /* of the workload */
    uint64_t seed;
    int count;        /* the inputs, then the outputs but one that is the first input */
    int64_t *offsets; /* of each within a copy */
    int64_t copy_bytes, copies;
    int64_t copy, step; /* the copy in use, and the way to the next */
    char *mapping, *base;
} operands;

/* The memory that operands_create() would take; INT64_MAX if that cannot be counted. */
int64_t operands_bytes(const tb_call *call, cache_state cache);

/* The bytes that a cold call must not find in any cache. */
int64_t cache_capacity(void);

/* The operand at an index below o->count. */
tb_tensor *operand_at(const tb_call *call, int index);

/* From a view's first byte to its last. Its strides must not be negative. */
int64_t view_span(const tb_tensor *view);

/* Points the tensors of a call from workload_call() at new memory, or ends the program. */
void operands_create(operands *o, tb_call *call, const struct input_data *data, cache_state cache,
                     uint64_t seed);
void operands_free(operands *o);

/* Fills the inputs of the first copy, and points the call at it. An input that has data of its own
 * gets that.*/
void operands_fill(operands *o, data_kind kind, int threads);

/* Fills the outputs with this byte. */
void operands_poison(const operands *o, int byte, int threads);
enum {
    NAN_POISON = 0xff,
    FINITE_POISON = 0xa5
}; /* in every floating dtype; and neither is a bool */

/* Of the bytes of the inputs that are no output, or else of the outputs. */
uint64_t operands_hash(const operands *o, bool outputs, int threads);

/* Fills every copy for timing, and touches all of their pages. */
void operands_prepare(operands *o, int threads);

/* Points the call at the copy that has gone unused for longest. */
void operands_rotate(operands *o);

#endif
