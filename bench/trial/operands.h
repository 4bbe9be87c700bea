/* The memory behind a call's tensors: one mapping on huge pages, with staggered bases. For a cold
 * cache it holds enough copies of them to outgrow the caches.
 *
 * The work is shared by a team of `threads`, each taking an equal contiguous part as most policies
 * do. Pin that team first, so that each page lies near the thread that will use it. */
#ifndef BENCH_TRIAL_OPERANDS_H
#define BENCH_TRIAL_OPERANDS_H

#include "bench/axes/workload.h"
#include "bench/data/data.h"
#include "bench/worker/worker.h"

/* Unused bytes that lie before and after every operand. */
enum { GUARD_BYTES = 64 };

typedef struct {
    tb_call *call;
    int count;        /* the inputs, then the outputs but one that is the first input */
    int64_t *offsets; /* of each within a copy */
    int64_t copy_bytes, copies, spare_bytes;
    int64_t copy, step;  /* the copy in use, and the way to the next */
    int64_t preparation; /* of the trial, that the copies hold */
    char *base;
    char *mapping; /* that it lies in, unless it is shared with the worker */
    shared_memory shared;
} operands;

/* The memory that operands_create() would take; INT64_MAX if that cannot be counted. */
int64_t operands_bytes(const tb_call *call, cache_state cache);

/* The bytes that a cold call must not find in any cache. */
int64_t cache_capacity(void);

/* The operand at an index below o->count. */
tb_tensor *operand_at(const tb_call *call, int index);

/* From a view's first byte to its last. Its strides must not be negative. */
int64_t view_span(const tb_tensor *view);

/* Points the tensors of a call from workload_call() at new memory. Free them even after a failure.
 */
bool operands_create(operands *o, tb_call *call, cache_state cache, bool is_shared,
                     tb_error *error);
void operands_free(operands *o);

/* Points the call at the same memory under another address, or at the first copy. */
void operands_move(operands *o, char *base);
void operands_rewind(operands *o);

/* For an operator in place: room for another output. */
void *operands_spare(const operands *o);

/* Fills the outputs with this byte. */
void operands_poison(const operands *o, int byte, int threads);
enum {
    NAN_POISON = 0xff,
    FINITE_POISON = 0xa5
}; /* in every floating dtype; and neither is a bool */

/* Of the bytes of the inputs that are no output, or else of the outputs. */
uint64_t operands_hash(const operands *o, bool outputs, int threads);

/* Fills every copy from the first of `from`, which may be `o`, and so touches all of their pages.
 */
void operands_copy(operands *o, const operands *from, int threads);

/* Points the call at the copy that has gone unused for longest. */
void operands_rotate(operands *o);

#endif
