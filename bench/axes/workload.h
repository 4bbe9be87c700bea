/* Workloads and configurations: what one combination of the axes' values describes. */
#ifndef BENCH_AXES_WORKLOAD_H
#define BENCH_AXES_WORKLOAD_H

#include "kernels/model/job.h"
#include "kernels/model/placement.h"

typedef enum { LAYOUT_CONTIGUOUS, LAYOUT_TRANSPOSED, LAYOUT_STRIDED, LAYOUT_BROADCAST } layout_kind;
typedef enum { CACHE_WARM, CACHE_COLD } cache_state;

typedef struct {
    int rank;
    int64_t sizes[TB_MAX_RANK];
} extents;

typedef struct {
    const tb_op *op;
    tb_dtype dtype;
    extents shape;              /* of each input */
    layout_kind layout;         /* of the last input */
    int inputs, dim;            /* of an operator that takes any number of inputs; else 0 */
    double attrs[TB_MAX_ATTRS]; /* in the prototype's order */
} workload;

typedef struct {
    tb_config job;           /* job.tiling.target has `ub` applied */
    int64_t ub;              /* from --ub; 0 leaves the target's own */
    const char *tile_digits; /* job.tiling.tile_bytes as text, if it is a size */
    cache_state cache;
    tb_pin pin;
} configuration;

/* A contiguous workload with the operator's default attributes, and two inputs if it takes any
 * number. */
workload workload_of(const tb_op *op, tb_dtype dtype, extents shape);

/* The index of the attribute that --dim sets, or -1. */
int dim_attribute(const tb_op *op);

/* As tb_call_init(), with the workload's operator and attributes but the caller's own inputs. */
void workload_start_call(const workload *w, tb_call *call, const tb_tensor *inputs, int count);

/* Builds the bound call, without data, or says why the workload cannot exist. After a success,
 * release it with call_free(). */
bool workload_call(const workload *w, tb_call *call, tb_error *why_not);
void call_free(tb_call *call);

/* The attributes that are not at their defaults, as "nan=1,posinf=2"; or "". The caller frees it.
 */
char *workload_attrs(const workload *w);

#endif
