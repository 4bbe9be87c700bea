/* The interface for operators: a prototype, shape inference, a scalar reference and a kernel.
 * steps.h has the queues and vector steps that a kernel is written with. */
#ifndef TILEBENCH_OP_H
#define TILEBENCH_OP_H

#include "tilebench/policy.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { TB_MAX_RANK = 8, TB_MAX_INPUTS = 4, TB_MAX_ATTRS = 4, TB_MAX_BUFFERS = 16 };

typedef enum tb_dtype {
    TB_F16,
    TB_BF16,
    TB_F32,
    TB_F64,
    TB_I8,
    TB_U8,
    TB_I16,
    TB_U16,
    TB_I32,
    TB_U32,
    TB_I64,
    TB_U64,
    TB_BOOL,
    TB_C64,
    TB_C128,
    TB_MASK /* one bit per element, low bit first; only in the UB */
} tb_dtype;

/* A set of dtypes is TB_SET(TB_F16) | TB_SET(TB_F32). */
#define TB_SET(dtype) (UINT32_C(1) << (dtype))

/* One number of any dtype. Integers and bool are exact in `i` and also given in `re`; floating
 * and complex numbers use `re` and `im`. */
typedef struct tb_value {
    int64_t i;
    double re, im;
} tb_value;

static inline tb_value tb_int(int64_t i) {
    tb_value value = {i, (double)i, 0};
    return value;
}

static inline tb_value tb_real(double re) {
    tb_value value = {0, re, 0};
    return value;
}

/* A view of global memory. `data` points at element 0, and strides count elements. */
typedef struct tb_tensor {
    void *data;
    tb_dtype dtype;
    int rank;
    int64_t shape[TB_MAX_RANK], strides[TB_MAX_RANK];
} tb_tensor;

/* An operator applied to tensors. */
typedef struct tb_call {
    const struct tb_op *op;
    const tb_tensor *inputs;
    int input_count;
    tb_dtype dtype;        /* the inputs promoted; CopyIn casts to it */
    tb_dtype result_dtype; /* what Compute writes; CopyOut casts it to out's dtype */
    tb_tensor out;
    tb_value attrs[TB_MAX_ATTRS]; /* in the prototype's order */
    tb_tensor *more_outs;         /* the outputs after `out` */
    int more_count;
    uint32_t row_axes; /* bit d: a row operator's rows run along axis d; 0: as rows.h says */
    void *front_state; /* not for plug-ins */
} tb_call;

/* Elements in the UB. On the direct path they may lie in global memory. */
typedef struct tb_local {
    void *data;
    int64_t count;
    tb_dtype dtype;
    uint32_t lease; /* tells checked execution which allocation this came from */
} tb_local;

/* A model core, with its UB and its queues. */
typedef struct tb_core tb_core;

/* Hints on how a tile's operands are best reached, as a set. Only the direct path gives any. */
typedef unsigned tb_access;
enum {
    TB_STREAMING = 1, /* the output wants streaming stores; see TB_OP_STREAMS */
    TB_FAR = 2,       /* the operands are too large for the caches */
};

typedef struct tb_tile {
    const tb_call *call;
    int64_t index;        /* among the core's tiles */
    int64_t start, count; /* in elements of the output, as they lie in memory */
    /* The operands, unless the operator has its own CopyIn and CopyOut. */
    const tb_local *in;
    tb_local out;
    tb_access access;
} tb_tile;

typedef enum tb_position { TB_VECIN, TB_VECOUT, TB_VECCALC } tb_position;

/* A queue, or at TB_VECCALC a temporary. Its index among the operator's buffers names it. */
typedef struct tb_buffer {
    tb_position position;
    tb_dtype dtype;
    int64_t bytes; /* 0: enough for one tile */
} tb_buffer;

/* A run of one input's elements, counted in row-major order. */
typedef struct tb_piece {
    int input;
    int64_t start, count;
} tb_piece;

enum {
    TB_OP_IN_PLACE = 1, /* the output is the first input */
    TB_OP_STREAMS = 2,  /* compute honours TB_STREAMING; otherwise CopyOut does the streaming */
    TB_OP_DIM_AXIS = 4, /* --dim sets its attribute "dim", as it does where `inputs` is 0 */
};

/* An element is right if |actual - expected| <= absolute + relative * |expected|. With both at 0
 * its bits must match. A NaN matches any NaN, and an infinity only itself. */
typedef struct tb_tolerance {
    double absolute, relative;
} tb_tolerance;

typedef struct tb_attr {
    const char *name;
    double fallback;
} tb_attr;

typedef struct tb_op {
    const char *name;
    const char *summary;
    int inputs;      /* 1 to TB_MAX_INPUTS; or 0 for any number, which needs `pieces` */
    uint32_t dtypes; /* the set that it computes in */
    /* Sets the result's dtype, rank and shape. call->dtype is set; call->out is not. */
    bool (*infer)(const tb_call *call, tb_tensor *result, tb_error *error);
    /* Element `index` of the result, from tb_read(). tilebench rounds it to the result's dtype. */
    tb_value (*reference)(const tb_call *call, int64_t index);
    /* Computes tile->out from tile->in. With copy_in and copy_out, it is the Compute stage and
     * works the queues itself. */
    void (*compute)(tb_core *core, const tb_tile *tile);

    /* The rest is optional. */
    void (*copy_in)(tb_core *core, const tb_tile *tile);
    void (*copy_out)(tb_core *core, const tb_tile *tile);
    /* `buffers` holds a queue for each input and then one for the output. Adds to them, up to
     * TB_MAX_BUFFERS, or changes them, and returns the new count. */
    int (*declare)(const tb_call *call, tb_buffer *buffers, int count);
    /* For operators that move elements about: lists what a tile reads, at most one piece of each
     * input and `count` elements in all, and returns how many. They share one queue, and arrive
     * in this order as tile->in. */
    int (*pieces)(const tb_call *call, int64_t start, int64_t count, tb_piece *pieces);
    /* With `pieces`: how many elements in a row come from one input, for counting copies. */
    int64_t (*run_length)(const tb_call *call);
    tb_attr attrs[TB_MAX_ATTRS];
    unsigned flags;
    int vector_steps; /* per element on an NPU, if Compute takes no steps; 0 counts as 1 */
    /* How far an output of this dtype may lie from the reference. Without it, not at all. */
    tb_tolerance (*tolerance)(tb_dtype dtype);
    const struct tb_op_kind *kind; /* not for plug-ins */
    const struct tb_row_op *rows;  /* makes it a row operator; see rows.h. It is not copied */
} tb_op;

/* For `tolerance`: PyTorch's default for each floating dtype, and 0 for the others. */
TB_API tb_tolerance tb_usual_tolerance(tb_dtype dtype);

/* Shape inference for elementwise operators: the inputs broadcast together, in call->dtype. */
TB_API bool tb_infer_elementwise(const tb_call *call, tb_tensor *result, tb_error *error);

/* For references: one element of an input as call->dtype, by its row-major index. The input is
 * broadcast to the output's shape unless the operator has `pieces`. */
TB_API tb_value tb_read(const tb_call *call, int input, int64_t index);

#ifdef __cplusplus
}
#endif
#endif
