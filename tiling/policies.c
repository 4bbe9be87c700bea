#include "tiling/policies.h"

#include <stddef.h>
#include <strings.h>

#define OF_ELEMENTS(X) X(even) X(ceil) X(balanced) X(coarse) X(cyclic) X(dynamic)
#define OF_MATMUL(X) X(rows) X(square) X(split_k) X(stream_k)

#define DECLARE(name) extern const tb_policy tb_policy_##name;
#define ADDRESS(name) &tb_policy_##name,
OF_ELEMENTS(DECLARE)
OF_MATMUL(DECLARE)

enum { MAX_POLICIES = 68 };
static const tb_policy *policies[MAX_POLICIES] = {OF_ELEMENTS(ADDRESS) ADDRESS(auto)
                                                      OF_MATMUL(ADDRESS)};

bool tb_policy_suits(const tb_policy *policy, bool matmul) {
    static const tb_policy *const of_matmul[] = {OF_MATMUL(ADDRESS) NULL};
    const tb_policy *const *found = of_matmul;
    while (*found && *found != policy)
        found++;
    return policy == &tb_policy_auto || matmul == (*found != NULL);
}

const tb_policy *tb_policy_at(int index) {
    return index >= 0 && index < MAX_POLICIES ? policies[index] : NULL;
}

const tb_policy *tb_policy_find(const char *name) {
    const tb_policy *policy = NULL;
    for (int i = 0; (policy = tb_policy_at(i)); i++)
        if (!strcasecmp(policy->name, name))
            break;
    return policy;
}

bool tb_policy_register(const tb_policy *policy, tb_error *error) {
    if (!policy->name || !*policy->name || !policy->plan)
        return tb_fail(error, "a policy needs a name and a plan function");
    if (tb_policy_find(policy->name))
        return tb_fail(error, "there is already a policy named '%s'", policy->name);
    for (int i = 0; i < MAX_POLICIES; i++) {
        if (!policies[i]) {
            policies[i] = policy;
            return true;
        }
    }
    return tb_fail(error, "no room for policy '%s': the limit is %d", policy->name, MAX_POLICIES);
}
