#include "kernels/ascendc/tiling.h"

#include <inttypes.h>
#include <string.h>

#include "tiling/generation.h"

enum { MOST_BLOCK_DIM = 65535 };

tb_host_chip tb_host_chip_of(const tb_target *target, int cores) {
    const tb_generation *g = target->generation;
    return (tb_host_chip){g->id,
                          g->soc_version,
                          cores,
                          g->split,
                          target->ub_bytes,
                          target->shared_cache_bytes,
                          g->system_workspace_bytes,
                          g->cube->l1_bytes,
                          g->cube->l0a_bytes,
                          g->cube->l0b_bytes,
                          g->cube->l0c_bytes,
                          g->cube->bias_bytes};
}

bool tb_is_launchable(const tb_host_tiling *t, tb_diagnostic *found) {
    *found = (tb_diagnostic){.fault = {"no-progress", .core = -1, .tile = -1}};
    if (!t->cores)
        return tb_fail(&found->fault.detail,
                       "the tiling function leaves the block dim at 0, so no core runs");
    found->fault.name = "too-many-cores";
    if (t->cores > MOST_BLOCK_DIM)
        return tb_fail(&found->fault.detail, "the block dim is %" PRIu32 ", and the most is %d",
                       t->cores, MOST_BLOCK_DIM);
    found->fault.name = "out-of-bounds";
    if (t->workspace_bytes > TB_MAX_ELEMENTS)
        return tb_fail(&found->fault.detail, "the workspace has %" PRIu64 " bytes",
                       t->workspace_bytes);
    static const uint8_t zeros[1024];
    uint64_t written = sizeof t->data;
    while (written && !memcmp(t->data + written - sizeof zeros, zeros, sizeof zeros))
        written -= sizeof zeros;
    while (written > t->size && !t->data[written - 1])
        written--;
    if (written > t->size) {
        found->hint = "call SetDataSize(tiling.GetDataSize()) after SaveToBuffer";
        return tb_fail(&found->fault.detail,
                       "the tiling function sets a data size of %" PRIu64
                       " but writes more, and the kernel does not get the rest",
                       t->size);
    }
    return t->size <= sizeof t->data ||
           tb_fail(&found->fault.detail,
                   "the tiling data has %" PRIu64 " bytes, and the most is %zu", t->size,
                   sizeof t->data);
}

bool tb_keeps_to_its_ub(uint32_t asked_bytes, const tb_launch_result *result,
                        tb_diagnostic *found) {
    if (!asked_bytes || result->counts.ub_bytes <= asked_bytes)
        return true;
    *found = (tb_diagnostic){{"ub-overflow", .core = -1, .tile = -1}};
    return tb_fail(&found->fault.detail,
                   "the kernel takes %" PRId64
                   " bytes of UB, and SetLocalMemorySize asks for %" PRIu32,
                   result->counts.ub_bytes, asked_bytes);
}

tb_kernel_variant tb_variant_for(const tb_host_call *call, uint64_t key) {
    tb_kernel_variant variant = {{(int64_t)key, call->chip.generation}};
    for (int i = 0; i < call->input_count + call->output_count; i++)
        variant.parts[2 + i] = call->tensors[i].is_absent ? -1 : call->tensors[i].dtype;
    return variant;
}
