/* The shapes and dtypes of a profiled kernel's operands. */
#ifndef BENCH_SOURCES_PROFILE_TENSORS_H
#define BENCH_SOURCES_PROFILE_TENSORS_H

#include "bench/base/pool.h"
#include "kernels/tensor/dtype.h"

typedef struct {
    const char *dtype; /* in our spelling, if we have one */
    int bits;          /* of an element; 0 if the dtype is unknown */
    int rank;
    const int64_t *sizes;
    int64_t elements; /* -1 if a size is open */
} profiled_tensor;

typedef struct {
    const profiled_tensor *items;
    int count;
} tensor_list;

/* Reads cells such as `4,128;;128` and `FLOAT;DT_UNDEFINED;DT_BF16`, and changes them. Absent
 * operands are left out, and an empty `dtypes` is an empty list. */
bool parse_tensors(char *shapes, char *dtypes, pool *storage, tensor_list *list, tb_error *error);

static inline int64_t profiled_bytes(const profiled_tensor *t) {
    return tb_ceil_div(t->elements * t->bits, 8);
}

/* "4096x1024+1024" and "f32+bf16", of the first few tensors. The caller frees them. */
char *listed_shapes(tensor_list list);
char *listed_dtypes(tensor_list list);

#endif
