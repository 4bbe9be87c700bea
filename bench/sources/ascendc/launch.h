/* Launches an operator's kernel on a call's tensors. */
#ifndef BENCH_SOURCES_ASCENDC_LAUNCH_H
#define BENCH_SOURCES_ASCENDC_LAUNCH_H

#include "bench/sources/ascendc/tiling.h"
#include "kernels/machine/launch.h"

/* It points into itself. */
typedef struct {
    tb_launch launch;
    void (*entry)(uint8_t *const *addresses, void *context);
    tb_global globals[TB_HOST_TENSORS + 2];
    int arguments[TB_HOST_TENSORS + 2]; /* the global behind each of the kernel's */
    int output_globals[TB_MAX_OUTPUTS], output_count;
} call_launch;

/* Sets all but the mode, the entry and the workspace's data. `outputs` stand for the call's, and
 * also for the inputs that they overwrite. */
void describe_launch(call_launch *l, const tb_call *call, const tb_tensor *outputs,
                     const own_tiling *tiling, const tb_target *target);

static inline tb_global *workspace_of(call_launch *l) {
    return &l->globals[l->launch.global_count - 2];
}

/* Gives the outputs what they hold before a launch: their input, their --data, or this byte. */
void preset_outputs(const tb_call *call, const tb_tensor *outputs, const own_tiling *tiling,
                    int poison);

typedef struct {
    tb_launch_counts counts;
    tb_estimate estimate;
    tb_diagnostic found, blamed;
} launch_outcome;

/* A checked launch in a child process, which hands back only what lies in shared memory. Prints
 * each warning once. False at a fault. On data, each output needs OUTPUT_MARGIN bytes after it. */
enum { OUTPUT_MARGIN = 64 };
bool launch_isolated(call_launch *l, const own_tiling *tiling, double seconds,
                     launch_outcome *outcome);

#endif
