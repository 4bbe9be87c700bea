/* What the axes ask of an operator that brings its own prototype, tiling function and kernel. */
#ifndef BENCH_AXES_OWN_KERNEL_H
#define BENCH_AXES_OWN_KERNEL_H

#include "bench/axes/axes.h"

/* The policy that stands for such an operator's tiling function. */
#define OWN_POLICY "own"

typedef struct own_kernel {
    /* In place of the usual halves of workload_call(). */
    void (*start_call)(const workload *w, tb_call *call);
    bool (*bind)(const workload *w, tb_call *call, tb_error *why_not);
    const struct data_domain *domain; /* the data that it can be held to */
    /* NULL past the last. Its attributes are a workload's `own_attrs`. */
    const char *(*attribute_name)(const tb_op *op, int index);
    bool (*can_set)(const tb_op *op, const char *constant);
} own_kernel;

static inline const own_kernel *own_kernel_of(const tb_op *op) {
    return tb_kind_of(op)->own;
}

/* --op then knows it, in place of a built-in operator of that name. Keeps the pointer. */
void add_own_op(const tb_op *op);
const tb_op *own_op_at(int index); /* NULL past the last */

/* If set, axes_expand() starts with it, for defaults that follow from a prototype. */
extern void (*axes_adjust)(axes *a);

/* Whether --default gave the axis its default, which then stands. */
bool has_scripted_default(axis_id axis);

#endif
