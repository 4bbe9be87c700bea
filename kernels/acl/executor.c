#include "kernels/acl/executor.h"

#include <inttypes.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>

#include "kernels/acl/message.h"
#include "kernels/model/machine.h"
#include "kernels/model/threads.h"
#include "kernels/rows/rows.h"
#include "kernels/tensor/overlap.h"
#include "tiling/policies.h"

aclOpExecutor *tb_executor_create(const tb_op *op, int input_count) {
    aclOpExecutor *executor = malloc(sizeof *executor + input_count * sizeof(tb_tensor));
    if (!executor)
        return NULL;
    tb_call_init(&executor->call, op, NULL, input_count);
    executor->call.inputs = executor->inputs;
    executor->job = NULL;
    executor->dense.count = 0;
    executor->threads = 0;
    executor->repeatable = executor->small_rows = false;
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

static int threads_allowed(void) {
    return team_is_lost || omp_in_parallel() ? 1 : tb_min(omp_get_max_threads(), TB_MAX_CORES);
}

/* For a call that is about to use it. */
static int team_at_hand(void) {
    static pthread_once_t watching = PTHREAD_ONCE_INIT;
    int threads = tb_team_that_starts(threads_allowed());
    if (threads > 1)
        pthread_once(&watching, watch_for_forks);
    return threads;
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
    if (executor->job)
        tb_job_destroy(executor->job);
    executor->job = job;
    executor->threads = threads;
    return true;
}

/* Keeps the job if it suits the threads at hand. They may differ between the two phases. */
static bool plan_job(aclOpExecutor *executor, tb_error *error) {
    int threads = threads_allowed();
    if (!executor->job && !plan_for(executor, threads, error))
        return false;
    bool needs_no_team = threads == executor->threads && tb_job_plan(executor->job)->cores <= 1;
    return needs_no_team || plan_for(executor, team_at_hand(), error);
}

static bool clobbers_an_input(const tb_call *call, const tb_tensor *out) {
    bool elementwise = tb_kind_of(call->op)->broadcasts;
    for (int i = 0; i < call->input_count; i++) {
        const tb_tensor *input = &call->inputs[i];
        if (!(elementwise && tb_same_view(input, out)) && tb_may_overlap(input, out))
            return true;
    }
    return false;
}

static bool divert_to_workspace(aclOpExecutor *executor, tb_tensor *output, tb_error *error) {
    aclOpExecutor *copy_out = tb_executor_create(tb_op_find("cast"), 1);
    if (!copy_out)
        return tb_fail(error, "out of memory");
    copy_out->copy_out = executor->copy_out;
    copy_out->diverted = output;
    executor->copy_out = copy_out;
    tb_tensor out = *output;
    tb_make_contiguous(output);
    output->data = NULL;
    copy_out->inputs[0] = *output;
    return tb_call_bind(&copy_out->call, &out, error) && plan_job(copy_out, error);
}

/* Counts the workspace's bytes, and deals them out to the outputs unless it is NULL. */
static uint64_t share_workspace(const aclOpExecutor *executor, char *workspace) {
    int64_t bytes = 0;
    for (aclOpExecutor *e = executor->copy_out; e; e = e->copy_out) {
        int size = tb_dtype_size(e->diverted->dtype);
        bytes = tb_round_up(bytes, size);
        if (workspace)
            e->diverted->data = e->inputs[0].data = workspace + bytes;
        bytes += tb_elements(e->diverted) * size;
    }
    return bytes;
}

static aclnnStatus plan_outputs(const char *function, aclOpExecutor *executor) {
    tb_call *call = &executor->call;
    tb_error error;
    for (int i = 0; i < tb_output_count(call); i++) {
        tb_tensor *out = i ? &call->more_outs[i - 1] : &call->out;
        if (out->rank < 0) /* it is optional, and not wanted */
            continue;
        if (tb_overlaps_itself(out))
            return TB_REFUSE(ACLNN_ERR_PARAM_INVALID, function,
                             "%s overlaps itself: its strides put two elements at one address",
                             !i                     ? "out"
                             : i < call->more_count ? "mean"
                                                    : "rstd");
        if (clobbers_an_input(call, out) && !divert_to_workspace(executor, out, &error))
            return TB_REFUSE(ACLNN_ERR_INNER, function, "%s", error.message);
    }
    return plan_job(executor, &error) ? ACLNN_SUCCESS
                                      : TB_REFUSE(ACLNN_ERR_INNER, function, "%s", error.message);
}

aclnnStatus tb_executor_plan(const char *function, aclOpExecutor *executor,
                             uint64_t *workspace_bytes) {
    const tb_call *call = &executor->call;
    tb_dense_find(call, &executor->dense);
    executor->small_rows = call->op->rows && tb_rows_are_small(call);
    aclnnStatus status = executor->dense.count || executor->small_rows || !tb_elements(&call->out)
                             ? ACLNN_SUCCESS
                             : plan_outputs(function, executor);
    if (!status)
        *workspace_bytes = share_workspace(executor, NULL);
    return status;
}

/* And then the copies of its outputs. */
static bool run_job(aclOpExecutor *executor, tb_error *error) {
    return !executor || !executor->job ||
           (plan_job(executor, error) && tb_job_run(executor->job, error) &&
            run_job(executor->copy_out, error));
}

aclnnStatus tb_executor_run(const char *function, aclOpExecutor *executor, void *workspace,
                            uint64_t workspace_bytes) {
    if (!executor)
        return TB_REFUSE(ACLNN_ERR_PARAM_NULLPTR, function, "executor is null");
    if (executor->copy_out) {
        uint64_t needed = share_workspace(executor, NULL);
        if (!workspace)
            return TB_REFUSE(ACLNN_ERR_PARAM_NULLPTR, function,
                             "workspace is null, but %" PRIu64 " bytes are needed", needed);
        if (workspace_bytes < needed)
            return TB_REFUSE(ACLNN_ERR_PARAM_INVALID, function,
                             "workspaceSize is %" PRIu64 ", but %" PRIu64 " bytes are needed",
                             workspace_bytes, needed);
        share_workspace(executor, workspace);
    }
    tb_error error;
    if (executor->dense.count)
        tb_dense_run(&executor->call, &executor->dense,
                     executor->dense.cores > 1 ? team_at_hand() : 1);
    else if (executor->small_rows)
        tb_run_small_rows(&executor->call);
    else if (!run_job(executor, &error))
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
