/* The parts of the auto policy. */
#ifndef TILING_POLICIES_AUTO_H
#define TILING_POLICIES_AUTO_H

#include "tilebench/policy.h"

void tb_auto_host(const tb_request *request, tb_plan *plan);
bool tb_auto_chip(const tb_request *request, tb_plan *plan, tb_error *why_not);
bool tb_auto_rows(const tb_request *request, bool fills_ub, tb_plan *plan, tb_error *why_not);

/* On the host: how many of the request's cores have enough work to repay their waking. */
int tb_cores_that_pay(const tb_request *request);

#endif
