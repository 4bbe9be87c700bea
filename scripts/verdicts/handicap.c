/* Linked into a copy of the command, for verdict-quality.sh: every call under the policy
 * HANDICAP_POLICY really takes HANDICAP_PERCENT longer. The linker's --wrap puts these functions
 * between the sweep and the library. */
#include <stdlib.h>
#include <string.h>

#include "bench/base/clock.h"
#include "kernels/model/job.h"

__typeof__(tb_job_create) __real_tb_job_create, __wrap_tb_job_create;
__typeof__(tb_job_run) __real_tb_job_run, __wrap_tb_job_run;

/* By the job's address, which a later job may take over. */
static struct handicap {
    const tb_job *job;
    double share;
} handicaps[4096];

static struct handicap *handicap_of(const tb_job *job) {
    struct handicap *h = handicaps;
    while (h->job && h->job != job)
        if (++h == handicaps + sizeof handicaps / sizeof *handicaps)
            abort();
    h->job = job;
    return h;
}

tb_job *__wrap_tb_job_create(const tb_call *call, const tb_config *config, tb_error *why_not) {
    const char *policy = getenv("HANDICAP_POLICY"), *percent = getenv("HANDICAP_PERCENT");
    tb_job *job = __real_tb_job_create(call, config, why_not);
    bool chosen = policy && percent && !strcmp(config->tiling.policy->name, policy);
    if (job)
        handicap_of(job)->share = chosen ? strtod(percent, NULL) / 100 : 0;
    return job;
}

bool __wrap_tb_job_run(const tb_job *job, tb_error *error) {
    double share = handicap_of(job)->share, start = seconds_now();
    bool done = __real_tb_job_run(job, error);
    double end = start + (seconds_now() - start) * (1 + share);
    while (seconds_now() < end) {
    }
    return done;
}
