/* What kernel_operator.h forwards to. It is private to these headers and changes with them. */
#ifndef TILEBENCH_DEVICE_RUNTIME_H
#define TILEBENCH_DEVICE_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "calls.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TB_AC_API __attribute__((visibility("default")))

/* Numbered as tb_dtype, as far as that goes. */
typedef enum {
    TB_AC_F16,
    TB_AC_BF16,
    TB_AC_F32,
    TB_AC_F64,
    TB_AC_I8,
    TB_AC_U8,
    TB_AC_I16,
    TB_AC_U16,
    TB_AC_I32,
    TB_AC_U32,
    TB_AC_I64,
    TB_AC_U64,
    TB_AC_BOOL,
    TB_AC_I4,
    TB_AC_NO_TYPE
} tb_ac_type;

/* A call, and the kernel's line that makes it. */
typedef struct {
    const char *file;
    int line;
    tb_ac_call call : 16;
    unsigned step : 16; /* 1 + the tb_step_kind of a plug-in's step, which lends its name; else 0 */
} tb_ac_site;

typedef struct {
    int64_t at;      /* in the UB */
    uint32_t bytes;  /* as GetSize() reports them */
    uint16_t buffer; /* 0 if it was never given one */
    uint16_t lease;  /* which allocation of that buffer it came from */
} tb_ac_local;

/* Buffers that exist without InitBuffer. */
enum { TB_AC_WHOLE_UB = 1, TB_AC_COMPARE_REGISTER, TB_AC_FIRST_BUFFER };

typedef struct {
    char *data;
    const void *owner; /* the tensor that SetGlobalBuffer pointed into, or NULL */
} tb_ac_global;

/* A value of some type, in the low bytes. */
typedef uint64_t tb_ac_scalar;

typedef struct {
    int64_t core, cores;
    uint64_t tiling_key;
    uint8_t *workspace;
    const char *ub; /* for dumps; NULL in a launch that is timed, or has no data */
} tb_ac_identity;
TB_AC_API const tb_ac_identity *tb_ac_self(void);
TB_AC_API uint8_t *tb_ac_user_workspace(uint8_t *workspace);
TB_AC_API void tb_ac_trap(tb_ac_site site, const char *condition);

/* Buffers and queues. */

enum { TB_AC_S, TB_AC_V, TB_AC_MTE2, TB_AC_MTE3, TB_AC_ALL_PIPES };

/* The pipe that fills a queue's buffers, and the one that takes them. */
typedef struct {
    uint8_t from, to;
} tb_ac_hop;

typedef struct {
    int buffers, held, waiting;
} tb_ac_queue_state;

/* Where a call takes a pool, NULL means the TPipe. */
typedef struct {
    int64_t at, bytes, used;
    int number;
} tb_ac_pool;

TB_AC_API tb_ac_pool tb_ac_init_pool(tb_ac_site site, tb_ac_pool *pool, int64_t bytes);
TB_AC_API void tb_ac_open_pipe(void);
TB_AC_API void tb_ac_close_pipe(void);
TB_AC_API void tb_ac_reset(tb_ac_site site, tb_ac_pool *pool);
TB_AC_API tb_ac_local tb_ac_init_buffer(tb_ac_site site, tb_ac_pool *pool, int64_t bytes);
/* Returns the queue's handle, which is never 0. */
TB_AC_API uint32_t tb_ac_init_queue(tb_ac_site site, tb_ac_pool *pool, tb_ac_hop hop, int depth,
                                    int64_t buffers, int64_t bytes);
TB_AC_API tb_ac_local tb_ac_part(tb_ac_site site, tb_ac_local whole, int64_t offset, int64_t bytes);
TB_AC_API tb_ac_local tb_ac_alloc(tb_ac_site site, uint32_t queue);
TB_AC_API void tb_ac_enqueue(tb_ac_site site, uint32_t queue, tb_ac_local local, tb_ac_hop hop);
TB_AC_API tb_ac_local tb_ac_dequeue(tb_ac_site site, uint32_t queue);
TB_AC_API void tb_ac_free(tb_ac_site site, uint32_t queue, tb_ac_local local);
TB_AC_API void tb_ac_settle_queue(tb_ac_site site, uint32_t queue);
TB_AC_API tb_ac_queue_state tb_ac_queue_state_of(uint32_t queue);

/* Scalar access. Each returns the element's address; `value` is what will be stored there. */

typedef enum { TB_AC_READ, TB_AC_WRITE, TB_AC_REFER } tb_ac_intent;

TB_AC_API void *tb_ac_local_element(tb_ac_site site, tb_ac_local local, tb_ac_type type,
                                    tb_ac_intent intent, tb_ac_scalar value);
TB_AC_API void *tb_ac_global_element(tb_ac_site site, tb_ac_global global, tb_ac_type type,
                                     tb_ac_intent intent, tb_ac_scalar value);
TB_AC_API void *tb_ac_local_address(tb_ac_site site, tb_ac_local local);
TB_AC_API const void *tb_ac_owner_of(const void *address);

/* Copies. Lengths and gaps are in bytes. */

typedef struct {
    int64_t bursts, length, source_gap, destination_gap;
    tb_ac_type type;
    bool counted; /* DataCopy by count, whose length rounds down */
    bool has_pad_value;
    int left, right; /* elements of padding */
    tb_ac_scalar pad_value;
} tb_ac_copy;

TB_AC_API void tb_ac_copy_in(tb_ac_site site, tb_ac_local to, tb_ac_global from,
                             const tb_ac_copy *copy);
TB_AC_API void tb_ac_copy_out(tb_ac_site site, tb_ac_global to, tb_ac_local from,
                              const tb_ac_copy *copy);
TB_AC_API void tb_ac_copy_within(tb_ac_site site, tb_ac_local to, tb_ac_local from,
                                 const tb_ac_copy *copy);
TB_AC_API void tb_ac_fill_global(tb_ac_site site, tb_ac_global to, tb_ac_type type, int64_t count,
                                 tb_ac_scalar value);

/* The calls that only set something: atomics, masks, the pad value and the scale. */
TB_AC_API void tb_ac_set(tb_ac_site site, tb_ac_type type, uint64_t low, uint64_t high);

/* Order. */

/* SetFlag, WaitFlag, and the calls on event ids, which return one. */
TB_AC_API int tb_ac_event(tb_ac_site site, tb_ac_hop hop, int id);
TB_AC_API void tb_ac_barrier(tb_ac_site site, int pipe);
TB_AC_API void tb_ac_sync_all(tb_ac_site site, int64_t cores);
TB_AC_API void tb_ac_signal_core(tb_ac_site site, int64_t core, int64_t id);
TB_AC_API void tb_ac_clean_cache(tb_ac_site site);

/* Vector calls. */

/* Strides count blocks, from start to start. */
typedef struct {
    tb_ac_local local;
    tb_ac_type type; /* TB_AC_NO_TYPE where the call has no such operand */
    int32_t block_stride, repeat_stride;
} tb_ac_operand;

typedef enum { TB_AC_BY_COUNT, TB_AC_BY_LENGTH, TB_AC_BY_BITS, TB_AC_BY_SET_MASK } tb_ac_form;

/* Follows a high-level call that was given a tmp tensor. */
TB_AC_API void tb_ac_used_scratch(tb_ac_site site, tb_ac_local scratch, tb_ac_local result);

/* Which elements a call works on. */
typedef struct {
    tb_ac_form form;
    int64_t repeats;
    uint64_t mask[2]; /* the first is also the count, or the length */
} tb_ac_lanes;

typedef struct {
    tb_ac_operand to, a, b;
    tb_ac_lanes lanes;
    tb_ac_scalar scalar; /* stands in for a missing source, in the other one's type */
    int mode;            /* the rounding, relation, selection, order or pattern */
} tb_ac_vector;

/* Every call that makes each element from the same element of its sources. */
TB_AC_API void tb_ac_map(tb_ac_site site, const tb_ac_vector *v);
TB_AC_API void tb_ac_sequence(tb_ac_site site, const tb_ac_vector *v, double first, double step);
TB_AC_API void tb_ac_compare(tb_ac_site site, const tb_ac_vector *v);
TB_AC_API void tb_ac_select(tb_ac_site site, const tb_ac_vector *v, tb_ac_local bits);
/* `b` is the work tensor, and to.repeat_stride counts results. */
TB_AC_API void tb_ac_reduce(tb_ac_site site, const tb_ac_vector *v);
/* The last reduction over all its repeats: the value, and then the index. */
TB_AC_API const void *tb_ac_last_reduction(tb_ac_site site);
/* For the two gathers, `b` has the offsets and `scalar` the base. */
TB_AC_API void tb_ac_gather(tb_ac_site site, const tb_ac_vector *v);
TB_AC_API uint64_t tb_ac_gather_mask(tb_ac_site site, const tb_ac_vector *v, bool counted);
TB_AC_API void tb_ac_brcb(tb_ac_site site, const tb_ac_vector *v);
/* Sixteen blocks to sixteen blocks. Strides count blocks. */
TB_AC_API void tb_ac_transpose(tb_ac_site site, const tb_ac_local *to, const tb_ac_local *from,
                               tb_ac_type type, int64_t repeats, int to_stride, int from_stride);
TB_AC_API tb_ac_local tb_ac_local_at(const void *address);
TB_AC_API tb_ac_local tb_ac_compare_register(void);

/* A matrix in the UB. Steps count elements, and a step of 0 repeats. */
typedef struct {
    tb_ac_local local;
    int64_t row_step, column_step;
} tb_ac_matrix;

typedef struct {
    tb_ac_type type;
    int64_t rows, columns;
    tb_ac_matrix to, from;
    tb_ac_local sum, max; /* SoftMax's, if it is given them */
} tb_ac_rows;

TB_AC_API void tb_ac_spread(tb_ac_site site, const tb_ac_rows *rows);
TB_AC_API void tb_ac_reduce_rows(tb_ac_site site, const tb_ac_rows *rows);

/* Sorted lists hold records of 8 bytes: a score, and an index in the last four. */
typedef struct {
    tb_ac_type type;
    tb_ac_local to, lists[4];
    uint16_t lengths[4];
    int count;
    int64_t repeats;
    bool until_one_ends;
} tb_ac_merge;

/* Sorts `repeats` times 32 scores in `a`, with indices in `b`, in groups of `group`. */
TB_AC_API void tb_ac_sort(tb_ac_site site, const tb_ac_vector *v, int64_t group);
TB_AC_API void tb_ac_merge_sorted(tb_ac_site site, const tb_ac_merge *merge);
TB_AC_API const uint16_t *tb_ac_merged_counts(void);

TB_AC_API tb_ac_scalar tb_ac_cast_scalar(tb_ac_type to, tb_ac_type from, int mode,
                                         tb_ac_scalar value);

/* For programs that launch their own kernels. */

typedef struct {
    const char *file; /* of the launch */
    int line;
    const char *target;
    int64_t cores;
    uint64_t tiling_key;
    void (*kernel)(void *context);
    void *context;
    double seconds; /* of CPU time for one core */
    /* Shows a line, and ends the program unless the status is 0. A signal handler may call it. */
    void (*report)(const char *text, int status);
} tb_ac_program_launch;

/* Checks the kernel as it runs on the memory from aclrtMalloc. */
TB_AC_API void tb_ac_launch(const tb_ac_program_launch *launch);

#ifdef __cplusplus
}
#endif
#endif
