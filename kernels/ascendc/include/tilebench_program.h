/* For a host of checked launches, such as a framework: it hears of faults as messages, and calls a
 * project's operators. Device memory comes from aclrtMalloc. */
#ifndef TILEBENCH_PROGRAM_H
#define TILEBENCH_PROGRAM_H

#include <stdarg.h>
#include <string.h>

#include "acl/acl.h"
#include "host/abi.h"

/* From here on, the process prints no fault and keeps its own exit status. A call that finds one
 * returns ACL_ERROR_RT_AICORE_EXCEPTION, and aclGetRecentErrMsg() has "FILE:LINE: error[NAME]:
 * ...". A direct launch also gives that to `raise` as its last act; `raise` may throw, or be NULL.
 * What tilebench lacks gives ACL_ERROR_FEATURE_UNSUPPORTED. Call this before any aclrtMalloc. */
ACL_API void tb_ac_on_fault(void (*raise)(const char *text));

typedef struct tb_operator tb_operator;

/* `builder` is a shell command: "tilebench exec --ascendc PATH [--target CHIP] --build NAME". It
 * runs when a library is first needed. An operator lasts as long as the process. */
ACL_API tb_operator *tb_operator_open(const char *builder);

/* Where one of these fails, aclGetRecentErrMsg() has the reason. */
ACL_API const tb_host_prototype *tb_operator_prototype(tb_operator *op);

/* The input that an output is named like, and overwrites; or -1. */
static inline int tb_overwritten_input(const tb_host_prototype *p, int param) {
    for (int i = 0; param >= p->input_count && i < p->input_count; i++)
        if (!strcmp(p->params[i].name, p->params[param].name))
            return i;
    return -1;
}

/* Such an output has no argument of its own, and a DYNAMIC list has one for all its tensors. */
static inline bool tb_has_argument(const tb_host_prototype *p, int param) {
    return !p->params[param].list_place && tb_overwritten_input(p, param) < 0;
}

typedef union {
    const void *handle; /* an aclTensor, a list, an array or a text; NULL if it is left out */
    int64_t integer;    /* also a bool */
    double real;
} tb_argument;

/* The arguments are those of aclnnNAMEGetWorkspaceSize: inputs, attributes, outputs. */
ACL_API aclnnStatus tb_operator_prepare(tb_operator *op, const tb_argument *arguments,
                                        uint64_t *workspace_bytes, aclOpExecutor **executor);
ACL_API aclnnStatus tb_operator_run(void *workspace, uint64_t workspace_bytes,
                                    aclOpExecutor *executor, aclrtStream stream);

/* Takes the arguments up to the outputs. Gives the dtype and shape of each of the prototype's
 * outputs; a rank of -1 is left open. */
ACL_API aclnnStatus tb_operator_infer(tb_operator *op, const tb_argument *arguments,
                                      tb_host_tensor outputs[TB_HOST_TENSORS]);

/* For libcust_opapi: the first eight floating arguments, and all the others. */
ACL_API aclnnStatus tb_operator_prepare_list(tb_operator *op, const double reals[8], va_list rest);

#endif
