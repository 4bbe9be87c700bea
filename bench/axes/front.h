/* How a workload becomes a call of its operator. Every operator has a front: the one for our own
 * operators and plug-ins', or that of an Ascend C project. Code above asks the front, and never
 * which one it is. */
#ifndef BENCH_AXES_FRONT_H
#define BENCH_AXES_FRONT_H

#include <jansson.h>

#include "bench/axes/domain.h"

/* The policy that stands for an operator's tiling function. */
#define OWN_POLICY "own"

typedef struct op_front {
    bool has_tiling_function;         /* which takes the place of a policy */
    bool lists_outputs;               /* a workload's shapes and dtypes may go on to its outputs */
    const struct data_domain *domain; /* the data that it can be held to; NULL for any */

    /* Optional. Must succeed before any of the rest is called. */
    bool (*prepare)(const tb_op *op, tb_error *error);

    /* Optional. */
    const op_domain *(*domain_of)(const tb_op *op);

    /* The two halves of workload_call(). */
    void (*start_call)(const workload *w, tb_call *call);
    bool (*bind)(const workload *w, tb_call *call, tb_error *why_not);

    /* Optional. Runs before the kind's reference, on one thread. It may lower an output's `sizes`
     * from 1, to shrink its absolute tolerance. */
    bool (*ready_reference)(const tb_call *call, bool has_atomics, double *sizes, tb_error *error);

    /* Optional. The reference's values before any rounding, on inputs like the call's whose floats
     * are f64. It leaves out what it cannot give. */
    void (*evaluate)(const tb_call *call, const tb_tensor *inputs, double *const *values);

    /* What --attr can set; NULL past the last. */
    const char *(*attribute_name)(const tb_op *op, int index);
    bool (*set_attribute)(workload *w, const char *name, const char *value, pool *storage,
                          tb_error *error);

    /* Optional. Whether --set can change this constant, and --tiling this field. */
    bool (*check_constant)(const tb_op *op, const char *name, tb_error *error);
    bool (*check_field)(const tb_op *op, const char *name, tb_error *error);

    /* Optional. See version_of(). */
    const op_version *(*version_at)(const tb_op *op, int index);

    /* Optional. Whether it can take the place of a profile's kernels of this type, which this
     * built-in operator models, unless that is NULL. */
    bool (*stands_for)(const tb_op *op, const char *type, const tb_op *model);

    /* Optional. Hears of the values of --set, before any is needed. */
    void (*prepare_settings)(const tb_op *op, const char *const *settings, int count);

    /* Optional. Offers a built-in operator of the same meaning, for lack of another reference. */
    void (*offer_reference)(const tb_op *op, const tb_op *namesake);

    /* Optional. What its points depend on beside their axes and tilebench's build, as an object. */
    json_t *(*describe_source)(const tb_op *op, tb_error *error);
} op_front;

const op_front *front_of(const tb_op *op);

static inline bool has_tiling_function(const tb_op *op) {
    return front_of(op)->has_tiling_function;
}

/* NULL past the last, and for an operator that only one project defines. */
static inline const op_version *version_of(const tb_op *op, int index) {
    return front_of(op)->version_at ? front_of(op)->version_at(op, index) : NULL;
}

static inline const op_version *version_named(const tb_op *op, const char *name) {
    const op_version *version;
    for (int i = 0; (version = version_of(op, i)) && strcmp(version->name, name) != 0;)
        i++;
    return version;
}

/* The version that this operator is; NULL if it has no others. */
const op_version *own_version(const tb_op *op);

/* "add_custom (v2)", or only the operator's name. The caller frees it. */
char *versioned_name(const tb_op *op);

static inline bool prepare_op(const tb_op *op, tb_error *error) {
    return !front_of(op)->prepare || front_of(op)->prepare(op, error);
}

#endif
