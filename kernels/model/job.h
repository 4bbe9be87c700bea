/* A job is a call, planned under one configuration and ready to run any number of times. */
#ifndef KERNELS_MODEL_JOB_H
#define KERNELS_MODEL_JOB_H

#include "kernels/model/call.h"
#include "kernels/simd/isa.h"
#include "tiling/plan.h"

typedef enum { TB_STORE_AUTO, TB_STORE_CACHED, TB_STORE_STREAMING } tb_store;

typedef struct {
    tb_tiling tiling;
    int threads;
    tb_store store;
    const tb_isa *isa;
    bool cold;     /* the operands will not be in the caches, however small they are */
    bool in_parts; /* TB_FAR comes with TB_IN_PARTS, whether or not that suits this CPU */
} tb_config;

typedef struct tb_job tb_job;

/* Plans a bound call, or returns NULL with the reason why it is infeasible. The job borrows the
 * call, and looks up its tensors' `data` at each run, so those may change in between. The plan
 * is not checked: run tb_plan_check() on it unless the policy is trusted. */
tb_job *tb_job_create(const tb_call *call, const tb_config *config, tb_error *why_not);

void tb_job_destroy(tb_job *job);

const tb_plan *tb_job_plan(const tb_job *job);
const tb_footprint *tb_job_footprint(const tb_job *job);

/* The store kind in use, with TB_STORE_AUTO decided. */
tb_store tb_job_store(const tb_job *job);

/* Runs on an OpenMP team of config->threads, as it is pinned or not; a plan of one core runs on
 * the calling thread. A smaller team than was asked for still does all the work. The output may be
 * the very same view as an input of an elementwise operator, but must not overlap in any other
 * way. False if there is no memory for a UB, or the kernel took a step that does not exist. */
bool tb_job_run(const tb_job *job, tb_error *error);

/* The same, telling an observer of every stage and step; see core.h. */
struct tb_observer;
bool tb_job_observe(const tb_job *job, struct tb_observer *observer, tb_error *error);

#endif
