/* What kernel_operator.h forwards to. It is private to these headers and changes with them. */
#ifndef TILEBENCH_DEVICE_RUNTIME_H
#define TILEBENCH_DEVICE_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "calls.h"
#include "hardware.h"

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
    unsigned step : 15; /* 1 + the tb_step_kind of a plug-in's step, which lends its name; else 0 */
    unsigned manual_sync : 1; /* it was compiled with --cce-auto-sync=off */
} tb_ac_site;

typedef struct {
    int64_t at;      /* in the core's memories, which lie end to end */
    uint32_t bytes;  /* as GetSize() reports them */
    uint16_t buffer; /* 0 if it was never given one */
    uint16_t lease;  /* which allocation of that buffer it came from */
} tb_ac_local;

/* A memory is also a buffer as a whole, without InitBuffer: number TB_AC_WHOLE + the memory. */
enum { TB_AC_WHOLE = 1, TB_AC_FIRST_BUFFER = TB_AC_WHOLE + (int)TB_MEMORY_COUNT };

typedef struct {
    char *data;
    const void *owner; /* the tensor that SetGlobalBuffer pointed into, or NULL */
} tb_ac_global;

/* A value of some type, in the low bytes. */
typedef uint64_t tb_ac_scalar;

typedef struct {
    int64_t core;         /* among all of the launch's: vector cores first, and then Cube cores */
    int64_t block, cores; /* its number among those of its kind, and the block dim */
    tb_core_kind kind;
    int sub_block, sub_blocks; /* of a vector core among those of its Cube core */
    uint64_t tiling_key;
    uint8_t *workspace;
    const char *local; /* its memories, for dumps; NULL in a launch that is timed, or has no data */
    uint64_t kept;     /* elements, by the last GatherMask */
    uint16_t merged[4]; /* records of each list, by the last MrgSort */
} tb_ac_identity;
TB_AC_API const tb_ac_identity *tb_ac_self(void);
/* An entry calls this first. The launch starts again if it was made for another type. */
TB_AC_API void tb_ac_start_as(tb_kernel_type type);
/* Ends the launch with no verdict: "tilebench lacks WHAT". */
TB_AC_API void tb_ac_lack(tb_ac_site site, const char *what);
/* This core's copy of a __BLOCK_LOCAL__ variable, which starts as the variable itself. */
TB_AC_API void *tb_ac_block_local(const void *variable, size_t bytes);
TB_AC_API int64_t tb_ac_system_cycle(tb_ac_site site);
TB_AC_API void tb_ac_trap(tb_ac_site site, const char *condition);

/* Buffers and queues. */

/* The pipe that fills a queue's buffers, and the one that takes them. */
typedef struct {
    uint8_t from, to;
} tb_ac_hop;

typedef struct {
    int buffers, held, waiting;
} tb_ac_queue_state;

/* A stretch of a memory, in which buffers are laid out. */
typedef struct {
    int64_t at, bytes, used;
    tb_memory memory;
    int number; /* 0 for the whole memory, which is the TPipe's */
} tb_ac_pool;

TB_AC_API tb_ac_pool *tb_ac_memory(tb_memory memory);
TB_AC_API tb_ac_local tb_ac_whole(tb_memory memory);
/* A tensor at an address of the kernel's own choosing. */
TB_AC_API tb_ac_local tb_ac_place(tb_ac_site site, tb_memory memory, int64_t address,
                                  int64_t bytes);
TB_AC_API tb_ac_pool tb_ac_init_pool(tb_ac_site site, tb_ac_pool *pool, int64_t bytes);
TB_AC_API void tb_ac_open_pipe(void);
TB_AC_API void tb_ac_close_pipe(bool keeps_tbufs);
TB_AC_API void tb_ac_reset(tb_ac_site site, tb_ac_pool *pool); /* NULL for the TPipe */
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
TB_AC_API void tb_ac_ask_unset_size(tb_ac_site site);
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
TB_AC_API void tb_ac_set(tb_ac_site site, tb_ac_type type, uint64_t value, uint64_t high);

/* Order. */

/* SetFlag, WaitFlag, and the calls on event ids, which return one. */
TB_AC_API int tb_ac_event(tb_ac_site site, tb_ac_hop hop, int id);
TB_AC_API void tb_ac_barrier(tb_ac_site site, int pipe);
TB_AC_API void tb_ac_sync_all(tb_ac_site site, bool only_vectors);
TB_AC_API void tb_ac_sync_by_memory(tb_ac_site site, tb_ac_global counters, tb_ac_local work,
                                    int64_t cores);
TB_AC_API void tb_ac_signal_core(tb_ac_site site, int64_t core, int64_t id);
TB_AC_API void tb_ac_cross_set(tb_ac_site site, int mode, int pipe, int64_t id);
TB_AC_API void tb_ac_cross_wait(tb_ac_site site, int64_t id);
TB_AC_API void tb_ac_clean_cache(tb_ac_site site);

/* Vector calls. */

/* Strides count blocks, from start to start. */
typedef struct {
    tb_ac_local local;
    tb_ac_type type; /* TB_AC_NO_TYPE where the call has no such operand */
    int32_t block_stride, repeat_stride;
} tb_ac_operand;

typedef enum { TB_AC_BY_COUNT, TB_AC_BY_LENGTH, TB_AC_BY_BITS, TB_AC_BY_SET_MASK } tb_ac_form;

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
    /* The call's own setting: a rounding, relation, selection, order or pattern; a gather's base, a
     * sort's group, a progression's step, or SwiGLU's beta. */
    int64_t mode;
    tb_ac_local extra; /* Select's bits, or a high-level call's tmp tensor */
} tb_ac_vector;

TB_AC_API void tb_ac_vector_call(tb_ac_site site, const tb_ac_vector *v);
/* The last ReduceSum by count; or the last extreme over all its repeats, and then its index. */
TB_AC_API const void *tb_ac_last_reduction(tb_ac_site site);
/* Sixteen blocks to sixteen blocks. Strides count blocks. */
TB_AC_API void tb_ac_transpose(tb_ac_site site, const tb_ac_local *to, const tb_ac_local *from,
                               tb_ac_type type, int64_t repeats, int to_stride, int from_stride);
TB_AC_API tb_ac_local tb_ac_local_at(const void *address);

/* A matrix in the UB. Steps count elements, and a step of 0 repeats. */
typedef struct {
    tb_ac_local local;
    int64_t row_step, column_step;
} tb_ac_matrix;

typedef struct {
    tb_ac_type type;
    int64_t rows, columns;
    tb_ac_matrix to, from;
    tb_ac_local tmp; /* of Sum and Mean; it may have no buffer */
} tb_ac_rows;

TB_AC_API void tb_ac_spread(tb_ac_site site, const tb_ac_rows *rows);
TB_AC_API void tb_ac_reduce_rows(tb_ac_site site, const tb_ac_rows *rows);
/* The last three may have no buffer. */
TB_AC_API void tb_ac_softmax(tb_ac_site site, const tb_ac_rows *rows, tb_ac_local sums,
                             tb_ac_local maxima, tb_ac_local tmp);

/* A high-level call that works row by row. rowwise.c tells what each makes of the rest. */
typedef struct {
    tb_ac_rows rows;
    tb_ac_local sources[2], results[2]; /* further ones; those that it lacks have no buffer */
    tb_ac_scalar scalar;
    int64_t settings[3];
} tb_ac_rowwise;

TB_AC_API void tb_ac_by_rows(tb_ac_site site, const tb_ac_rowwise *call, tb_ac_local tmp);

/* Sorted lists hold records of 8 bytes: a score, and an index in the last four. */
typedef struct {
    tb_ac_type type;
    tb_ac_local to, lists[4];
    uint16_t lengths[4];
    int count;
    int64_t repeats;
    bool until_one_ends;
} tb_ac_merge;

TB_AC_API void tb_ac_merge_sorted(tb_ac_site site, const tb_ac_merge *merge);

TB_AC_API tb_ac_scalar tb_ac_cast_scalar(tb_ac_type to, tb_ac_type from, int mode,
                                         tb_ac_scalar value);

/* For programs that launch their own kernels. */

typedef struct {
    const char *file; /* of the launch */
    int line;
    const char *name, *target;
    int64_t cores;
    uint64_t tiling_key;
    void (*kernel)(void *context);
    void *context;
    double seconds;               /* of CPU time for one core */
    const void *const *arguments; /* NULL for one that is no pointer */
    int argument_count;
    void *stream;
} tb_ac_program_launch;

/* Memory from aclrtMalloc starts unwritten from here on. */
TB_AC_API void tb_ac_begin_program(void);

/* Checks the kernel as it runs on that memory. Returns an aclError. */
TB_AC_API uint32_t tb_ac_launch(const tb_ac_program_launch *launch);

#ifdef __cplusplus
}
#endif
#endif
