/* Launches an operator's kernel on a call's tensors. */
#ifndef BENCH_SOURCES_ASCENDC_LAUNCH_H
#define BENCH_SOURCES_ASCENDC_LAUNCH_H

#include "bench/sources/ascendc/tiling.h"
#include "kernels/machine/launch.h"

/* It can be copied to the worker. */
typedef struct {
    tb_launch launch;
    void (*entry)(uint8_t *const *addresses, void *context);
    tb_global globals[TB_HOST_TENSORS + 2];
    int operands[TB_HOST_TENSORS];      /* behind each global: the call's inputs, then outputs */
    int arguments[TB_HOST_TENSORS + 2]; /* the global behind each of the kernel's */
    tb_host_tensor tensors[TB_HOST_TENSORS]; /* for the shapes in DYNAMIC lists */
    uint32_t ub_bytes;                       /* that the tiling function asks for; or 0 */
    int output_globals[TB_MAX_OUTPUTS];
    int sought_global; /* or -1 */
    uint8_t tiling_data[TB_HOST_TILING_BYTES] __attribute__((aligned(32)));
} call_launch;

/* The caller then sets the launch's mode, and what goes with that. An output also stands for the
 * input that it overwrites. */
void describe_launch(call_launch *l, worker *w, const tb_call *call, const ascendc_tiling *tiling,
                     const tb_target *target);
void seek_element(call_launch *l, int output, int64_t element);

/* Of the call's inputs, and then of its outputs. */
const char *operand_name(const tb_call *call, int operand);

/* Fills the outputs that start with something: their input, their --data, or zeros. */
bool preset_outputs(const tb_call *call, const ascendc_tiling *tiling, tb_error *error);

typedef tb_launch_result launch_outcome;

/* For the worker. An unchecked launch needs no `outcome`. */
bool run_launch(call_launch *l, const tb_call *call, const tb_target *target, void *entry,
                launch_outcome *outcome, tb_diagnostic *found);

/* Prints each warning once for the whole command. */
void show_new_warnings(const launch_outcome *outcome);

/* Gives a hint where made-up data may be to blame. */
void suggest_data(const tb_call *call, tb_diagnostic *found);

tb_counts count_launch(const tb_launch_counts *n, int64_t cores, const tb_tiling *asked);

#endif
