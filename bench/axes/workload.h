/* Workloads and configurations: what one combination of the axes' values describes. */
#ifndef BENCH_AXES_WORKLOAD_H
#define BENCH_AXES_WORKLOAD_H

#include <string.h>

#include "kernels/model/job.h"
#include "kernels/model/placement.h"

typedef enum { LAYOUT_CONTIGUOUS, LAYOUT_TRANSPOSED, LAYOUT_STRIDED, LAYOUT_BROADCAST } layout_kind;
typedef enum { CACHE_WARM, CACHE_COLD } cache_state;

typedef struct {
    int rank;
    int64_t sizes[TB_MAX_RANK];
} extents;

/* One for each input, or for each output. */
typedef struct {
    int count;
    const extents *each;
    int inputs; /* how many of them are inputs', if a case file says so; else 0 */
} shape_list;

typedef struct {
    int count;
    const tb_dtype *each;
} dtype_list;

typedef struct {
    int count;
    const tb_op **each;
} op_list;

/* The one description of a call, wherever it came from. It borrows its lists. */
typedef struct {
    const tb_op *op;
    tb_dtype dtype; /* of the first input; and of the others, if `dtypes` is empty */
    extents shape;  /* likewise, but an operator may derive the others' */
    dtype_list dtypes;
    shape_list shapes;
    dtype_list out_dtypes;         /* of the first outputs; the rest have their results' */
    layout_kind layout;            /* of the last input */
    int inputs;                    /* of an operator that takes any number; else 0 */
    int dim;                       /* stands for the attribute that tb_op_dim() names */
    tb_value attrs[TB_MAX_ATTRS];  /* in the prototype's order */
    const struct input_data *data; /* for each input; NULL where tilebench makes all of it up */
    int64_t calls;                 /* its weight in a profile; or 0 */
    const char *text_attrs;        /* as "k=2,pads=[1,1]", for a prototype to read; may be NULL */
    bool is_invented; /* a search chose its sizes, so it is left out if it costs too much */
} workload;

/* One of several projects that define the same operator. */
typedef struct {
    const char *name;
    const tb_op *op;
} op_version;

typedef struct {
    tb_config job; /* job.tiling.target has `ub` applied */
    int64_t ub;    /* from --ub; 0 leaves the target's own */
    cache_state cache;
    tb_pin pin;
    const op_version *version;                  /* NULL if the operator has only one */
    const char *set, *fields;                   /* from --set and --tiling, as "A=1,B=2"; or NULL */
    const struct tb_named_variant *cube_tiling; /* or NULL */
    /* Its workloads: those of the project's operator of this name, or matmuls, or else the rest. */
    const char *for_op;
    bool for_matmul;
    bool as_written; /* the command has found that it changes nothing of the source */
} configuration;

static inline bool is_matmul(const workload *w) {
    return tb_kind_of(w->op)->multiplies;
}

typedef struct {
    const configuration *first, *end;
} configuration_range;

/* Those of a list that are for this workload. A list is in the order of order_of_use(). */
configuration_range configurations_for(const configuration *list, size_t count, const workload *w);

/* A configuration that says no more than that it is for this operator's workloads. */
configuration configuration_for(const tb_op *op);

/* Orders two configurations by the workloads that they are for; those for matmuls come last. */
int order_of_use(const void *a, const void *b);

static inline extents extents_of(const tb_tensor *tensor) {
    extents shape = {.rank = tensor->rank};
    memcpy(shape.sizes, tensor->shape, tensor->rank * sizeof *tensor->shape);
    return shape;
}

static inline tb_shape_text show_extents(const extents *shape) {
    tb_tensor tensor = {.rank = shape->rank};
    memcpy(tensor.shape, shape->sizes, sizeof tensor.shape);
    return tb_show_shape(&tensor);
}

/* A contiguous workload with the operator's default attributes, and two inputs if it takes any
 * number. */
workload workload_of(const tb_op *op, tb_dtype dtype, extents shape);

/* Drops lists that add nothing, so that equal calls have equal workloads. */
void workload_simplify(workload *w);

/* Starts the call, with contiguous inputs that have no data. Release it with call_free(). */
void workload_start_call(const workload *w, tb_call *call);

/* Builds the bound call, without data, or says why the workload cannot exist. After a success,
 * release it with call_free(). */
bool workload_call(const workload *w, tb_call *call, tb_error *why_not);
void call_free(tb_call *call);

/* The attributes that are not at their defaults, as "nan=1,posinf=2"; or "". The caller frees it.
 */
char *workload_attrs(const workload *w);

#endif
