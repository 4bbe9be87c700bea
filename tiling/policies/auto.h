/* The two halves of the auto policy. */
#ifndef TILING_POLICIES_AUTO_H
#define TILING_POLICIES_AUTO_H

#include "tilebench/policy.h"

void tb_auto_host(const tb_request *request, tb_plan *plan);
bool tb_auto_chip(const tb_request *request, tb_plan *plan, tb_error *why_not);

#endif
