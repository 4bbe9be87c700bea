/* The registry of operators, and what follows from applying one to tensors. Nothing here reads
 * tensor data. */
#ifndef KERNELS_MODEL_CALL_H
#define KERNELS_MODEL_CALL_H

#include <math.h>

#include "kernels/model/kind.h"
#include "kernels/model/view.h"
#include "kernels/simd/isa.h"
#include "tilebench/rows.h"

/* Flags for built-in operators only. */
enum {
    TB_OP_KEEPS_DTYPE = 1 << 29, /* the result is never cast to out */
    TB_OP_COPIES = 1 << 20,      /* where the dtypes agree, Compute only copies */
    TB_OP_LABORIOUS = 1 << 21,   /* on the host, its arithmetic takes longer than its traffic */
    TB_OP_MOVES = 1 << 24,       /* it moves or casts elements, and does no arithmetic on them */
};

/* The operator at this index, or NULL past the last. */
const tb_op *tb_op_at(int index);

/* By name, in any letter case; NULL if there is none. */
const tb_op *tb_op_find(const char *name);

/* The build of a built-in operator for this instruction set; any other operator as it is. */
const tb_op *tb_op_for_isa(const tb_op *op, const tb_isa *isa);

/* Keeps the pointer. Refuses an incomplete operator or a name that is taken. Not safe beside
 * other threads. */
bool tb_op_register(const tb_op *op, tb_error *error);

/* The index of the operator's attribute of this name, or -1. */
int tb_op_attr(const tb_op *op, const char *name);

/* The index of the attribute that --dim sets, or -1. */
int tb_op_dim(const tb_op *op);

/* A number as an attribute: `i` is its whole part, or 0 if that does not fit. */
static inline tb_value tb_number(double number) {
    return (tb_value){.i = fabs(number) < 0x1p63 ? (int64_t)number : 0, .re = number};
}

static inline int tb_op_outputs(const tb_op *op) {
    return op->rows && op->rows->outputs ? op->rows->outputs : 1;
}

static inline int tb_output_count(const tb_call *call) {
    return 1 + call->more_count;
}

static inline const tb_tensor *tb_output(const tb_call *call, int index) {
    return index ? &call->more_outs[index - 1] : &call->out;
}

/* Starts a call, with the attributes at their defaults. It borrows the inputs. */
void tb_call_init(tb_call *call, const tb_op *op, const tb_tensor *inputs, int input_count);

/* Promotes the inputs, sets call->dtype and call->result_dtype, and gives the result as a
 * contiguous tensor without data. Refuses a result that the operator cannot have meant. */
bool tb_call_infer(tb_call *call, tb_tensor *result, tb_error *error);

/* Infers the result, and takes `out` for it if the shape matches and the cast is allowed. To be
 * quick it trusts the operator, so put a plug-in's call through tb_call_infer() first. */
bool tb_call_bind(tb_call *call, const tb_tensor *out, tb_error *error);

/* Pieces all arrive in one queue. The output's comes after the inputs'. */
static inline int tb_input_queues(const tb_call *call) {
    return call->op->pieces ? 1 : call->input_count;
}

/* The queues and temporaries of a bound call. `buffers` has room for TB_MAX_BUFFERS. */
int tb_call_buffers(const tb_call *call, tb_buffer *buffers);

/* A call whose kind has views_of(), as an elementwise call on those views. */
typedef struct tb_lowered {
    const tb_call *given;
    tb_call call;
    tb_op op;
    tb_tensor views[TB_MAX_INPUTS];
} tb_lowered;

/* `op` is the build of the call's operator that is to run. Returns the new call. */
const tb_call *tb_lower(const tb_call *call, const tb_op *op, tb_lowered *lowered);

/* What tiling needs to know of a bound call. */
void tb_call_footprint(const tb_call *call, tb_footprint *footprint);

/* For kinds: all of a footprint but what depends on the operands' tensors. Gives the buffers too.
 */
void tb_start_footprint(const tb_call *call, tb_footprint *footprint, int64_t elements,
                        tb_buffer *buffers);

/* For kinds: the footprint of a call whose tiles are stretches of its output. */
void tb_count_footprint(const tb_call *call, tb_footprint *footprint, tb_view *views);

#endif
