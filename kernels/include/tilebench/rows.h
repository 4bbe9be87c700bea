/* The interface for row operators, such as softmax, norms and reductions. Such an operator sets
 * tb_op.rows in place of tb_op.reference and tb_op.compute.
 *
 * A row runs along the first input's last axis. With an attribute "dim" and the flag
 * TB_OP_DIM_AXIS it runs along that axis; with weights of a higher rank, along as many axes, which
 * end there. tilebench works the queues: one for each input, then one for each output. */
#ifndef TILEBENCH_ROWS_H
#define TILEBENCH_ROWS_H

#include "tilebench/steps.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { TB_MAX_ROW_OUTPUTS = 3, TB_MAX_STATE_BYTES = 256 };

/* Row r begins `r * pitch` elements after the first. In the UB each row is padded to whole blocks,
 * and the padding holds anything. */
typedef struct tb_matrix {
    tb_local first; /* the first row */
    int64_t pitch;
} tb_matrix;

typedef struct tb_row_tile {
    const tb_call *call;
    int64_t first_row, rows;
    int64_t first_column, columns;
    int64_t row_length;
    /* Weights have a pitch of 0. An output with a value for each row has rows of one element. */
    tb_matrix in[TB_MAX_INPUTS], out[TB_MAX_ROW_OUTPUTS];
    void *states; /* one for each row, side by side; NULL for `compute` */
    tb_access access;
    const void *upcoming; /* where the first input will be read next, if a prefetch would pay */
} tb_row_tile;

static inline tb_local tb_row(tb_matrix matrix, int64_t row) {
    return tb_slice(matrix.first, row * matrix.pitch, matrix.first.count);
}

/* Rounds a row's value to the dtype of an output that has one for each row, and stores it. */
TB_API void tb_row_set(tb_matrix output, int64_t row, tb_value value);

/* One row, as a reference sees it. */
typedef struct tb_row_reference tb_row_reference;

/* An element of an input, as call->dtype. */
TB_API tb_value tb_row_read(const tb_row_reference *row, int input, int64_t column);

/* Appends the next element of an output. A relative tolerance is a share of `scale`, or of the
 * value if that is larger: for a sum, give the sum of its terms' sizes. An infinite scale leaves
 * the element unjudged, as where an overflow depends on the order of the terms. */
TB_API void tb_row_put(tb_row_reference *row, int output, tb_value value, double scale);

typedef struct tb_row_op {
    /* Puts every element that this row gives to the outputs. */
    void (*reference)(const tb_call *call, tb_row_reference *row, int64_t length);
    /* Computes the outputs of a tile of whole rows. */
    void (*compute)(tb_core *core, const tb_row_tile *tile);

    /* The rest is optional. Each set has bit i for input or output i. */
    unsigned weights; /* inputs that have the shape of one row; the others broadcast to the first */
    int outputs;      /* 0 counts as 1 */
    /* Outputs with one value for each row. Unless it is the first output, such a one is f32 and has
     * 1 for each axis of the row. Any other is like the first input, in the result's dtype. */
    unsigned per_row;

    /* These four let a plan cut rows. A state sums up some of a row, and starts as zero bytes. */
    int state_bytes;
    void (*scan)(tb_core *core, const tb_row_tile *tile); /* adds the tile to its rows' states */
    void (*join)(const tb_call *call, void *state, const void *other);
    /* As `compute`, for a part of rows whose states are complete. If every output is per row, it is
     * called once, with no columns. */
    void (*finish)(tb_core *core, const tb_row_tile *tile);
    unsigned late_inputs; /* that `finish` reads and `scan` does not */
} tb_row_op;

/* For tb_op.infer: a result like the first input, and one without the axes of its rows. */
TB_API bool tb_infer_rows(const tb_call *call, tb_tensor *result, tb_error *error);
TB_API bool tb_infer_reduction(const tb_call *call, tb_tensor *result, tb_error *error);

#ifdef __cplusplus
}
#endif
#endif
