/* What a tiling function is told, and what its answer is held to: in a command or in a program. */
#ifndef KERNELS_ASCENDC_TILING_H
#define KERNELS_ASCENDC_TILING_H

#include "kernels/ascendc/include/host/abi.h"
#include "kernels/machine/launch.h"

tb_host_chip tb_host_chip_of(const tb_target *target, int cores);

bool tb_is_launchable(const tb_host_tiling *t, tb_diagnostic *found);

/* `asked_bytes` is from SetLocalMemorySize; or 0. */
bool tb_keeps_to_its_ub(uint32_t asked_bytes, const tb_launch_result *result, tb_diagnostic *found);

/* Equal for calls that one build of a kernel serves. */
typedef struct {
    int64_t parts[TB_HOST_TENSORS + 2];
} tb_kernel_variant;
tb_kernel_variant tb_variant_for(const tb_host_call *call, uint64_t key);

#endif
