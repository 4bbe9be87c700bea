#include "kernels/acl/executor.h"

#include <inttypes.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/acl/message.h"
#include "kernels/model/machine.h"
#include "kernels/model/threads.h"
#include "kernels/tensor/overlap.h"
#include "tiling/policies.h"

static void copy_tile(tb_core *core, const tb_tile *tile) {
    (void)core;
    memcpy(tile->out.data, tile->in[0].data, tile->count * tb_dtype_size(tile->out.dtype));
}

static const tb_op copy = {
    .name = "copy",
    .inputs = 1,
    .dtypes = TB_ALL_DTYPES,
    .infer = tb_infer_elementwise,
    .compute = copy_tile,
};

aclOpExecutor *tb_executor_create(const tb_op *op, int input_count) {
    aclOpExecutor *executor = malloc(sizeof *executor + input_count * sizeof(tb_tensor));
    if (!executor)
        return NULL;
    tb_call_init(&executor->call, op, NULL, input_count);
    executor->call.inputs = executor->inputs;
    executor->job = NULL;
    executor->threads = 0;
    executor->repeatable = false;
    executor->copy_out = NULL;
    return executor;
}

void tb_executor_destroy(aclOpExecutor *executor) {
    if (!executor)
        return;
    tb_executor_destroy(executor->copy_out);
    if (executor->job)
        tb_job_destroy(executor->job);
    free(executor);
}

/* fork() copies no threads, and libgomp in the child would wait for ever for the parent's team. */
static bool team_is_lost;

static void lose_team(void) {
    team_is_lost = true;
}

static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, lose_team);
}

static bool plan_for(aclOpExecutor *executor, int threads, tb_error *error) {
    if (threads == executor->threads)
        return true;
    const tb_machine *machine = tb_this_machine();
    if (!machine)
        return tb_fail(error, "hwloc cannot describe this machine");
    tb_config config = {
        .tiling = {&machine->host, &tb_policy_auto, TB_TILE_AUTO, .cores = threads, .buffers = 1,
                   .path = TB_PATH_DIRECT},
        .threads = threads,
        .store = TB_STORE_AUTO,
        .isa = tb_isa_best(),
    };
    tb_job *job = tb_job_create(&executor->call, &config, error);
    if (!job)
        return false;
    static pthread_once_t watching = PTHREAD_ONCE_INIT;
    if (tb_job_plan(job)->cores > 1)
        pthread_once(&watching, watch_for_forks);
    if (executor->job)
        tb_job_destroy(executor->job);
    executor->job = job;
    executor->threads = threads;
    return true;
}

/* Keeps the job if it suits the threads at hand. They may differ between the two phases. */
static bool plan_job(aclOpExecutor *executor, tb_error *error) {
    int threads =
        team_is_lost || omp_in_parallel() ? 1 : tb_min(omp_get_max_threads(), TB_MAX_CORES);
    if (!executor->job && !plan_for(executor, threads, error))
        return false;
    bool needs_no_team = threads == executor->threads && tb_job_plan(executor->job)->cores <= 1;
    return needs_no_team || plan_for(executor, tb_team_that_starts(threads), error);
}

static bool clobbers_an_input(const tb_call *call) {
    bool elementwise = tb_kind_of(call->op)->broadcasts;
    for (int i = 0; i < call->input_count; i++) {
        const tb_tensor *input = &call->inputs[i];
        if (!(elementwise && tb_same_view(input, &call->out)) && tb_may_overlap(input, &call->out))
            return true;
    }
    return false;
}

static bool divert_to_workspace(aclOpExecutor *executor, tb_error *error) {
    aclOpExecutor *copy_out = executor->copy_out = tb_executor_create(&copy, 1);
    if (!copy_out)
        return tb_fail(error, "out of memory");
    tb_tensor out = executor->call.out;
    tb_make_contiguous(&executor->call.out);
    executor->call.out.data = NULL;
    copy_out->inputs[0] = executor->call.out;
    return tb_call_bind(&copy_out->call, &out, error) && plan_job(copy_out, error);
}

static uint64_t workspace_needed(const aclOpExecutor *executor) {
    const tb_tensor *result = &executor->call.out;
    return executor->copy_out ? tb_elements(result) * tb_dtype_size(result->dtype) : 0;
}

aclnnStatus tb_executor_plan(const char *function, aclOpExecutor *executor,
                             uint64_t *workspace_bytes) {
    const tb_call *call = &executor->call;
    tb_error error;
    if (tb_elements(&call->out)) {
        if (tb_overlaps_itself(&call->out))
            return TB_REFUSE(ACLNN_ERR_PARAM_INVALID, function,
                             "out overlaps itself: its strides put two elements at one address");
        if ((clobbers_an_input(call) && !divert_to_workspace(executor, &error)) ||
            !plan_job(executor, &error))
            return TB_REFUSE(ACLNN_ERR_INNER, function, "%s", error.message);
    }
    *workspace_bytes = workspace_needed(executor);
    return ACLNN_SUCCESS;
}

static bool run_job(aclOpExecutor *executor, tb_error *error) {
    return !executor || !executor->job ||
           (plan_job(executor, error) && tb_job_run(executor->job, error));
}

aclnnStatus tb_executor_run(const char *function, aclOpExecutor *executor, void *workspace,
                            uint64_t workspace_bytes) {
    if (!executor)
        return TB_REFUSE(ACLNN_ERR_PARAM_NULLPTR, function, "executor is null");
    if (executor->copy_out) {
        uint64_t needed = workspace_needed(executor);
        if (!workspace)
            return TB_REFUSE(ACLNN_ERR_PARAM_NULLPTR, function,
                             "workspace is null, but %" PRIu64 " bytes are needed", needed);
        if (workspace_bytes < needed)
            return TB_REFUSE(ACLNN_ERR_PARAM_INVALID, function,
                             "workspaceSize is %" PRIu64 ", but %" PRIu64 " bytes are needed",
                             workspace_bytes, needed);
        executor->call.out.data = executor->copy_out->inputs[0].data = workspace;
    }
    tb_error error;
    if (!run_job(executor, &error) || !run_job(executor->copy_out, &error))
        return TB_REFUSE(ACLNN_ERR_INNER, function, "%s", error.message);
    if (!executor->repeatable)
        tb_executor_destroy(executor);
    return ACLNN_SUCCESS;
}

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor *executor) {
    if (!executor)
        return TB_REFUSE(ACLNN_ERR_PARAM_NULLPTR, __func__, "executor is null");
    executor->repeatable = true;
    return ACLNN_SUCCESS;
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor *executor) {
    if (!executor)
        return TB_REFUSE(ACLNN_ERR_PARAM_NULLPTR, __func__, "executor is null");
    tb_executor_destroy(executor);
    return ACLNN_SUCCESS;
}
