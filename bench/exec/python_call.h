/* One call from Python: its values, bound to the prototype as Python binds a function's, and turned
 * into aclnn's arguments. serve.h has their format. */
#ifndef BENCH_EXEC_PYTHON_CALL_H
#define BENCH_EXEC_PYTHON_CALL_H

#include <jansson.h>

#include "kernels/ascendc/deployed.h"

typedef enum { PLAIN_VALUE, TENSOR, TENSOR_LIST, INT_LIST, FLOAT_LIST, BOOL_LIST } handle_kind;

typedef struct {
    const tb_host_prototype *prototype;
    const char *data; /* of the request */
    int64_t data_bytes;
    tb_host_tensor tensors[TB_HOST_TENSORS]; /* in device memory, by the prototype's order */
    tb_argument arguments[TB_HOST_TENSORS + TB_HOST_ATTRS];
    handle_kind kinds[TB_HOST_TENSORS + TB_HOST_ATTRS];
    int argument_count;
    tb_error error;
} python_call;

/* Gives the arguments up to the outputs. It borrows the request. */
bool bind_inputs(python_call *c, tb_operator *op, json_t *request);

/* Adds the rest. `out` has the caller's outputs, which replace the inferred ones. */
bool bind_outputs(python_call *c, const json_t *out, const tb_host_tensor *inferred);

int64_t tensor_bytes(const tb_host_tensor *t);
void release_call(python_call *c);

#endif
