#include "tiling/check.h"

#include <inttypes.h>
#include <stddef.h>

#include "tiling/checker.h"
#include "tiling/kind.h"

/* Inputs that take turns element by element must each give a tile whole blocks, but for their last.
 */
static bool check_sources(const tb_dimension *d) {
    int64_t unit = tb_copy_unit(d->footprint, d->target), tile, length;
    for (int core = 0; d->footprint->sources > 1 && core < d->plan->cores; core++)
        if (tb_find_ragged_tile(&d->plan->shares[core], unit, d->length, &tile, &length))
            return tb_fail(
                tb_found(d->findings, "unaligned", core, tile),
                "tile %" PRId64 " of core %d takes its %" PRId64 " elements from %" PRId64
                " inputs, in copies that are not whole blocks, which %s rounds down; tiles must "
                "be multiples of %" PRId64 " elements",
                tile, core, length, d->footprint->sources, d->target->name, unit);
    return true;
}

bool tb_fits_sources(const tb_footprint *footprint, const tb_target *target, const tb_plan *plan,
                     tb_error *why_not) {
    tb_fault fault;
    tb_dimension d = {footprint, target,    &(tb_findings){&fault, 0}, plan,
                      NULL,      "element", footprint->elements};
    if (tb_copy_unit(footprint, target) == tb_block_elements(footprint, target) ||
        !tb_check_numbers(&d) || !tb_check_blocks(&d) || check_sources(&d))
        return true;
    *why_not = fault.detail;
    return false;
}

static void check_ub(const tb_dimension *d, int buffers) {
    const tb_share *shares = d->plan->shares;
    int longest = 0;
    for (int core = 1; core < d->plan->cores; core++)
        if (shares[core].tile > shares[longest].tile)
            longest = core;
    tb_error why;
    if (d->plan->cores && !tb_fits_ub(d->footprint, d->target, shares[longest].tile, buffers, &why))
        *tb_found(d->findings, "ub-overflow", longest, 0) = why;
}

static bool check_cores(const tb_dimension *d) {
    const tb_plan *plan = d->plan;
    int64_t used = plan->cores + plan->excess;
    int most = plan->excess         ? plan->room
               : d->target->is_host ? TB_MAX_CORES
                                    : tb_cores_for(d->footprint, d->target);
    return (!plan->excess && used <= most) ||
           tb_fail(tb_found(d->findings, "too-many-cores", -1, -1),
                   "the plan has shares for %" PRId64 " cores, and %s has %d", used,
                   plan->excess ? "the request" : d->target->name, most);
}

static void check_target(const tb_dimension *d, int buffers) {
    tb_error why;
    if (!tb_fits_copies(d->footprint, d->target, &why))
        *tb_found(d->findings, "unaligned", -1, -1) = why;
    if (!tb_fits_queues(d->footprint, d->target, buffers, &why))
        *tb_found(d->findings, "too-many-buffers", -1, -1) = why;
    if (!tb_fits_target(d->footprint, d->target, 1, &why))
        *tb_found(d->findings, "unsupported", -1, -1) = why;
    else if (d->plan->dynamic && !d->target->is_host)
        tb_fail(tb_found(d->findings, "unsupported", -1, -1),
                "the plan is dynamic, and the cores of %s share no counter", d->target->name);
}

void tb_check_flat(const tb_footprint *footprint, const tb_target *target, int buffers,
                   const tb_plan *plan, tb_findings *findings) {
    tb_dimension d = {footprint, target, findings, plan, NULL, "element", footprint->elements};
    if (!tb_check_numbers(&d))
        return;
    tb_check_coverage(&d);
    if (!target->partial_blocks && tb_check_blocks(&d))
        check_sources(&d);
    check_ub(&d, buffers);
}

int tb_plan_faults(const tb_footprint *footprint, const tb_target *target, int buffers,
                   const tb_plan *plan, tb_fault faults[TB_MAX_FAULTS]) {
    tb_findings findings = {faults, 0};
    tb_dimension d = {footprint, target, &findings, plan, NULL, "element", footprint->elements};
    if (!plan->excess && plan->cores <= TB_MAX_CORES) /* or not all of its shares are known */
        tb_plan_kind_for(footprint)->faults(footprint, target, buffers, plan, &findings);
    check_cores(&d);
    check_target(&d, buffers);
    return findings.count;
}

bool tb_plan_check(const tb_footprint *footprint, const tb_target *target, int buffers,
                   const tb_plan *plan, tb_fault *fault) {
    tb_fault faults[TB_MAX_FAULTS];
    if (!tb_plan_faults(footprint, target, buffers, plan, faults))
        return true;
    *fault = faults[0];
    return false;
}
