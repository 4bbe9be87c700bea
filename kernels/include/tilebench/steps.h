/* What a kernel is written with: queues, copies between global memory and the UB, and vector steps
 * on local tensors. They mirror Ascend C's TQue, DataCopy and vector interfaces.
 *
 *     tb_local x = tb_alloc(core, X, tile->count);       CopyIn
 *     tb_copy_in(core, x, 0, tile->start);
 *     tb_enqueue(core, X, x);
 *
 *     tb_local x = tb_dequeue(core, X);                  Compute
 *     tb_local y = tb_alloc(core, Y, tile->count);
 *     tb_mul(core, y, x, x);
 *     tb_enqueue(core, Y, y);
 *     tb_free(core, X, x);
 *
 *     tb_local y = tb_dequeue(core, Y);                  CopyOut
 *     tb_copy_out(core, y, tile->start);
 *     tb_free(core, Y, y);
 *
 * A queue or a temporary is named by its index among the operator's buffers. A step works on as
 * many elements as its local tensors have, and those must agree. Only checked execution verifies
 * the rules; each macro passes its file and line for that. On a chip that copies only whole blocks,
 * round the count of the last tile up to blocks. */
#ifndef TILEBENCH_STEPS_H
#define TILEBENCH_STEPS_H

#include "tilebench/op.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Takes a free buffer of the queue, as `count` elements. */
#define tb_alloc(core, queue, count) TB_ON_BUFFER(core, TB_ALLOC, queue, count, tb_none())
#define tb_enqueue(core, queue, local) (void)TB_ON_BUFFER(core, TB_ENQUEUE, queue, 0, local)
#define tb_dequeue(core, queue) TB_ON_BUFFER(core, TB_DEQUEUE, queue, 0, tb_none())
#define tb_free(core, queue, local) (void)TB_ON_BUFFER(core, TB_FREE, queue, 0, local)
/* The first `count` elements of a temporary. It keeps its contents for as long as the core runs. */
#define tb_temp(core, buffer, count) TB_ON_BUFFER(core, TB_TEMP, buffer, count, tb_none())

/* Copies to.count elements of an input from `start` on, as tb_read() counts and casts them. */
#define tb_copy_in(core, to, input, start) (void)TB_ON_BUFFER(core, TB_COPY_IN, input, start, to)
/* Copies from.count elements to the output from `start` on. */
#define tb_copy_out(core, from, start) (void)TB_ON_BUFFER(core, TB_COPY_OUT, 0, start, from)

/* Operands share one dtype, and `to` may be one of them. A scalar is a tb_value, which is first
 * rounded to that dtype; tb_int() suits every dtype, and tb_real() the floating ones. */
#define tb_add(core, to, a, b) TB_ON_PAIR(core, TB_ADD, to, a, b)
#define tb_mul(core, to, a, b) TB_ON_PAIR(core, TB_MUL, to, a, b)
#define tb_adds(core, to, a, scalar) TB_ON_ONE(core, TB_ADDS, to, a, scalar)
#define tb_muls(core, to, a, scalar) TB_ON_ONE(core, TB_MULS, to, a, scalar)
#define tb_duplicate(core, to, scalar)                                                             \
    TB_ON_VECTORS(core, TB_DUPLICATE, 0, to, tb_none(), tb_none(), tb_none(), scalar)

/* For any dtype but bool. */
#define tb_sub(core, to, a, b) TB_ON_PAIR(core, TB_SUB, to, a, b)
#define tb_subs(core, to, a, scalar) TB_ON_ONE(core, TB_SUBS, to, a, scalar)

/* For f16, bf16, f32 and f64. */
#define tb_div(core, to, a, b) TB_ON_PAIR(core, TB_DIV, to, a, b)
#define tb_divs(core, to, a, scalar) TB_ON_ONE(core, TB_DIVS, to, a, scalar)

/* For real dtypes. A NaN wins. */
#define tb_maximum(core, to, a, b) TB_ON_PAIR(core, TB_MAXIMUM, to, a, b)
#define tb_minimum(core, to, a, b) TB_ON_PAIR(core, TB_MINIMUM, to, a, b)
#define tb_maxs(core, to, a, scalar) TB_ON_ONE(core, TB_MAXS, to, a, scalar)
#define tb_mins(core, to, a, scalar) TB_ON_ONE(core, TB_MINS, to, a, scalar)

/* The rest of this group is for f16, bf16 and f32, and computes in f32. Exp, log and tanh may be
 * off by a unit or so in f32's last place, so their operator needs a tolerance. */
#define tb_exp(core, to, a) TB_ON_ONE(core, TB_EXP, to, a, tb_int(0))
#define tb_log(core, to, a) TB_ON_ONE(core, TB_LOG, to, a, tb_int(0))
#define tb_tanh(core, to, a) TB_ON_ONE(core, TB_TANH, to, a, tb_int(0))
#define tb_sqrt(core, to, a) TB_ON_ONE(core, TB_SQRT, to, a, tb_int(0))
#define tb_reciprocal(core, to, a) TB_ON_ONE(core, TB_RECIPROCAL, to, a, tb_int(0))
/* Each returns a tb_value, not rounded to a's dtype. A NaN wins. Of no elements they are 0 and
 * -inf. */
#define tb_sum_of(core, a) tb_reducing_step(core, TB_SUM_OF, a, __FILE__, __LINE__)
#define tb_max_of(core, a) tb_reducing_step(core, TB_MAX_OF, a, __FILE__, __LINE__)

/* These three take no complex dtype, and `mask` has the dtype TB_MASK. Only TB_NE holds of NaN. */
typedef enum tb_relation { TB_LT, TB_LE, TB_GT, TB_GE, TB_EQ, TB_NE } tb_relation;
#define tb_compare(core, mask, a, relation, b)                                                     \
    TB_ON_VECTORS(core, TB_COMPARE, relation, mask, a, b, tb_none(), tb_int(0))
/* a where the mask's bit is set; elsewhere b, or the scalar. */
#define tb_select(core, to, mask, a, b) TB_ON_VECTORS(core, TB_SELECT, 0, to, a, b, mask, tb_int(0))
#define tb_selects(core, to, mask, a, scalar)                                                      \
    TB_ON_VECTORS(core, TB_SELECTS, 0, to, a, tb_none(), mask, scalar)

/* Between any two dtypes, in different buffers. Floats round to nearest even; to an integer they
 * truncate and saturate, with NaN as 0. Integers wrap. */
#define tb_cast(core, to, from)                                                                    \
    TB_ON_VECTORS(core, TB_CAST, 0, to, from, tb_none(), tb_none(), tb_int(0))

/* `count` elements from `offset` on. A vector step needs the offset to be whole blocks. */
TB_API tb_local tb_slice(tb_local local, int64_t offset, int64_t count);

/* The rest serves the macros. */

typedef enum tb_step_kind {
    TB_ALLOC,
    TB_ENQUEUE,
    TB_DEQUEUE,
    TB_FREE,
    TB_TEMP,
    TB_COPY_IN,
    TB_COPY_OUT,
    TB_ADD,
    TB_MUL,
    TB_ADDS,
    TB_MULS,
    TB_DUPLICATE,
    TB_COMPARE,
    TB_SELECT,
    TB_SELECTS,
    TB_CAST,
    TB_SUB,
    TB_SUBS,
    TB_DIV,
    TB_DIVS,
    TB_MAXIMUM,
    TB_MAXS,
    TB_MINIMUM,
    TB_MINS,
    TB_EXP,
    TB_LOG,
    TB_TANH,
    TB_SQRT,
    TB_RECIPROCAL,
    TB_SUM_OF,
    TB_MAX_OF
} tb_step_kind;

static inline tb_local tb_none(void) {
    tb_local none = {0, 0, TB_U8, 0};
    return none;
}

TB_API tb_local tb_buffer_step(tb_core *core, tb_step_kind kind, int index, int64_t number,
                               tb_local local, const char *file, int line);
TB_API void tb_vector_step(tb_core *core, tb_step_kind kind, int relation, tb_local to, tb_local a,
                           tb_local b, tb_local mask, tb_value scalar, const char *file, int line);
TB_API tb_value tb_reducing_step(tb_core *core, tb_step_kind kind, tb_local a, const char *file,
                                 int line);
#define TB_ON_BUFFER(...) tb_buffer_step(__VA_ARGS__, __FILE__, __LINE__)
#define TB_ON_VECTORS(...) tb_vector_step(__VA_ARGS__, __FILE__, __LINE__)
#define TB_ON_PAIR(core, kind, to, a, b)                                                           \
    TB_ON_VECTORS(core, kind, 0, to, a, b, tb_none(), tb_int(0))
#define TB_ON_ONE(core, kind, to, a, scalar)                                                       \
    TB_ON_VECTORS(core, kind, 0, to, a, tb_none(), tb_none(), scalar)

#ifdef __cplusplus
}
#endif
#endif
