/* The registry of policies, built in and plugged in. */
#ifndef TILING_POLICIES_H
#define TILING_POLICIES_H

#include "tilebench/policy.h"

extern const tb_policy tb_policy_auto;

/* The policy at this index, or NULL past the last. */
const tb_policy *tb_policy_at(int index);

/* By name, in any letter case; NULL if there is none. */
const tb_policy *tb_policy_find(const char *name);

/* Whether it cuts a matmul, or else the other operators. Only auto cuts both. */
bool tb_policy_suits(const tb_policy *policy, bool matmul);

/* Keeps the pointer. Refuses a name that is taken. Not safe beside other threads. */
bool tb_policy_register(const tb_policy *policy, tb_error *error);

#endif
