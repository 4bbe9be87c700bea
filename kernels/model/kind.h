/* A kind of operator is one table of behaviour. Code above it never asks which kind it has. */
#ifndef KERNELS_MODEL_KIND_H
#define KERNELS_MODEL_KIND_H

#include "kernels/model/view.h"
#include "tiling/plan.h"

enum { TB_MAX_OUTPUTS = 16 };

/* Some elements of one output, as the reference gives them. */
typedef struct {
    int output;
    int64_t first, step, count; /* their row-major indices are first + i * step */
    const void *elements;       /* side by side, in the output's dtype */
    const double *scales;       /* what a relative tolerance is a share of; NULL: the element */
} tb_expected;

typedef struct tb_expected_sink {
    void (*take)(struct tb_expected_sink *self, const tb_expected *expected);
} tb_expected_sink;

typedef struct tb_op_kind {
    /* Each input is broadcast to the output's shape, and an element of the output needs only those
     * at its own place. Otherwise an input is counted in its own shape. */
    bool broadcasts;
    bool combines;   /* an element of the output depends on many of an input */
    bool multiplies; /* matrices: its plans have M, N and K, and its work is counted in flops */

    /* Optional. What a plug-in's operator of this kind lacks, or NULL. */
    const char *(*missing)(const tb_op *op);

    /* Optional. Reshapes the inputs of a call for which only one shape was named. */
    void (*derive_inputs)(const tb_call *call, tb_tensor *inputs);
    /* Optional. For a bound call: the dtypes and shapes of the outputs after the first, and how
     * many there are. */
    int (*more_results)(const tb_call *call, tb_tensor *results);

    /* Optional. Refuses a result that the operator cannot have meant. */
    bool (*accepts)(const tb_call *call, const tb_tensor *result, tb_error *error);

    /* Optional, for an operator that works element by element on views of its input: its halves, or
     * its axes in another order. Gives the views, and counts them. See tb_lower(). */
    int (*views_of)(const tb_call *call, tb_tensor *views);

    /* What tiling needs to know of a bound call; the counted figures and the estimate follow from
     * it. Keeps the views of the inputs and then of the output, unless `views` is NULL. */
    void (*footprint)(const tb_call *call, tb_footprint *footprint, tb_view *views);

    int views; /* that it keeps in place of those; or 0 */

    /* Each runs all of one core's tiles. */
    void (*run_staged)(tb_core *core);
    void (*run_direct)(tb_core *core);

    /* Hands the sink one of `parts` parts of the expected outputs. Threads may take a part each. */
    void (*reference)(const tb_call *call, int part, int parts, tb_expected_sink *sink);

    /* Set for operators that bring their own tiling and kernel. bench defines and runs those, and
     * of the functions above they have only footprint and reference. */
    const struct op_front *front;
} tb_op_kind;

extern const tb_op_kind tb_elementwise_kind, tb_gathering_kind, tb_row_kind;

/* A plug-in's kind follows from the functions that it has. */
static inline const tb_op_kind *tb_kind_of(const tb_op *op) {
    return op->kind     ? op->kind
           : op->rows   ? &tb_row_kind
           : op->pieces ? &tb_gathering_kind
                        : &tb_elementwise_kind;
}

/* Writes `count` elements of the expected output from row-major index `first` on, densely and in
 * call->out's dtype. It reads the inputs, so call it before an operator that works in place. */
void tb_reference(const tb_call *call, int64_t first, int64_t count, void *expected);

/* The reference of a kind whose operators give one element at a time. */
void tb_reference_by_element(const tb_call *call, int part, int parts, tb_expected_sink *sink);

#endif
