/* An executor is a job with its own copy of the call, so that it outlives the caller's handles. */
#ifndef KERNELS_ACL_EXECUTOR_H
#define KERNELS_ACL_EXECUTOR_H

#include "acl/acl.h"
#include "kernels/acl/dense.h"
#include "kernels/model/job.h"

struct aclOpExecutor {
    tb_call call;
    tb_dense_call dense;
    tb_job *job; /* NULL if the call is dense or its result is empty */
    int threads; /* that the job was planned for */
    bool repeatable;
    bool small_rows; /* which need no job either */
    /* An output that overlaps an input goes to the workspace, and this copies that to the output.
     * Its own `copy_out` does so for another. */
    aclOpExecutor *copy_out;
    tb_tensor *diverted;          /* in such a copy: the output of the call */
    _Alignas(16) char scalar[16]; /* the data of a scalar operand */
    tb_tensor inputs[];
};

/* With a call that is started; the caller fills the inputs and binds it. NULL without memory. */
aclOpExecutor *tb_executor_create(const tb_op *op, int input_count);

/* Plans the bound call, and gives the size of the workspace that it needs. */
aclnnStatus tb_executor_plan(const char *function, aclOpExecutor *executor,
                             uint64_t *workspace_bytes);

/* The second phase of every operator. */
aclnnStatus tb_executor_run(const char *function, aclOpExecutor *executor, void *workspace,
                            uint64_t workspace_bytes);

/* Accepts NULL. */
void tb_executor_destroy(aclOpExecutor *executor);

#endif
