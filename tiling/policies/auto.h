/* The parts of the auto policy. */
#ifndef TILING_POLICIES_AUTO_H
#define TILING_POLICIES_AUTO_H

#include "tilebench/policy.h"

bool tb_auto_rows(const tb_request *request, bool fills_ub, tb_plan *plan, tb_error *why_not);

/* On the host: work as the bytes that a plain loop would get through in the same time, and how much
 * of it repays waking a core. That takes about as long as a few L1 caches of data. */
static inline int64_t tb_host_effort(int64_t traffic, int64_t elements, bool laborious) {
    return traffic + (laborious ? 12 * elements : 0);
}

static inline int64_t tb_effort_for_a_core(const tb_target *host) {
    return host->l1_bytes * 5 / 2;
}

/* On the host: how many of the request's cores have enough work to repay their waking. */
int tb_cores_that_pay(const tb_request *request);

#endif
