/* For a host of checked launches, such as a framework: it hears of faults as messages, and calls a
 * project's operators. Device memory comes from aclrtMalloc. */
#ifndef TILEBENCH_PROGRAM_H
#define TILEBENCH_PROGRAM_H

#include "acl/acl.h"
#include "host/abi.h"

/* From here on, the process prints no fault and keeps its own exit status. A call that finds one
 * returns ACL_ERROR_RT_AICORE_EXCEPTION, and aclGetRecentErrMsg() has "FILE:LINE: error[NAME]:
 * ...". A direct launch also gives that to `raise` as its last act; `raise` may throw, or be NULL.
 * Call this before any aclrtMalloc. */
ACL_API void tb_ac_on_fault(void (*raise)(const char *text));

typedef struct tb_operator tb_operator;

/* `builder` is a shell command: "tilebench exec --ascendc PATH [--target CHIP] --build NAME". It
 * runs when a library is first needed. An operator lasts as long as the process. */
ACL_API tb_operator *tb_operator_open(const char *builder);

/* Where one of these fails, aclGetRecentErrMsg() has the reason. */
ACL_API const tb_host_prototype *tb_operator_prototype(tb_operator *op);

typedef union {
    const void *handle; /* an aclTensor, a list, an array or a text; NULL if it is left out */
    int64_t integer;    /* also a bool */
    double real;
} tb_argument;

/* `tensors` are the prototype's inputs and then its outputs, and `attrs` its attributes. */
ACL_API aclnnStatus tb_operator_prepare(tb_operator *op, const tb_argument *tensors,
                                        const tb_argument *attrs, uint64_t *workspace_bytes,
                                        aclOpExecutor **executor);
ACL_API aclnnStatus tb_operator_run(void *workspace, uint64_t workspace_bytes,
                                    aclOpExecutor *executor);

/* Reads only the inputs, and gives each output's dtype and shape. A rank of -1 is left open. */
ACL_API aclnnStatus tb_operator_infer(tb_operator *op, const tb_argument *tensors,
                                      const tb_argument *attrs, tb_host_tensor *outputs);

#endif
