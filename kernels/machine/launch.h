/* Runs a kernel that was built against kernel_operator.h on a modelled chip. */
#ifndef KERNELS_MACHINE_LAUNCH_H
#define KERNELS_MACHINE_LAUNCH_H

#include "kernels/machine/diagnostic.h"
#include "kernels/machine/explanation.h"
#include "kernels/simd/loops.h"

typedef enum {
    TB_GLOBAL_INPUT,     /* holds values; a kernel may also write to it */
    TB_GLOBAL_OUTPUT,    /* holds nothing yet */
    TB_GLOBAL_WORKSPACE, /* likewise; GetUserWorkspace() returns its argument as it is */
    TB_GLOBAL_TILING     /* holds values in every mode */
} tb_global_role;

/* What a checked launch makes of a write that changes a global. */
typedef enum { TB_CHANGE_ALLOWED, TB_CHANGE_WARNS, TB_CHANGE_FAILS } tb_global_change;

/* A dense stretch of global memory. Its last block may be padded: a copy that runs on to the next
 * multiple of 32 bytes is sound, and in no mode touches the host's memory beyond `bytes`. */
typedef struct {
    const char *name;
    tb_global_role role;
    tb_dtype dtype; /* for messages, which count elements */
    void *data; /* NULL for an absent one; under TB_LAUNCH_ADDRESSES, for any that is too large */
    int64_t bytes;
    tb_global_change change;
    int64_t system_bytes; /* of a workspace: the part of `bytes` that is not the kernel's */
    bool has_state; /* it is from aclrtMalloc, which knows better than `role` what was written */
    int64_t
        spare_bytes; /* after `bytes`, and nobody's: a raw pointer that changes them is at fault */
    int64_t row_bytes; /* along its last dimension; 0 if that is unknown */
} tb_global;

typedef enum {
    TB_LAUNCH_UNCHECKED, /* for timing a kernel that has passed a checked launch */
    TB_LAUNCH_CHECKED,   /* on the calling thread; it goes on after a fault where it can */
    /* Checked, but copies and vector calls move no data and nothing is called uninitialised. A
     * global without data gets addresses only, and scalar reads of it give 0. */
    TB_LAUNCH_ADDRESSES
} tb_launch_mode;

typedef struct {
    /* Called once on each core, with the address of each global in order. */
    void (*entry)(uint8_t *const *addresses, void *context);
    void *context;
    const tb_global *globals;
    int global_count;
    int cores; /* the block dim; the entry says which cores a block has, by tb_ac_start_as() */
    uint64_t tiling_key;
    const tb_target *target; /* its `ub_bytes` is the UB that the kernel has */
    tb_launch_mode mode;

    int threads;                  /* unchecked: of the pinned team; 0 counts as 1 */
    const struct tb_loops *loops; /* the instruction set's; NULL for the best */
    tb_access access;             /* unchecked: how outputs are stored */

    uint8_t poison;      /* checked: fills the stack, and the UB, where 0 means 0xff, a NaN */
    bool whole_outputs;  /* checked: a byte of an output that nothing writes is a `gap`. The caller
                            fills each output with one byte, so that pointers' writes show. */
    bool only_last_core; /* checked: a `gap` is then an output where it stays below element 2^32 */
    bool only_ends; /* checked: the first and the last core run, each for at most `most_calls`, and
                       must not overlap */
    int64_t most_calls;  /* checked: a core that makes more is an `endless-loop`; 0 for no limit */
    tb_span_sink *spans; /* checked, on a chip: gets each call's place on its pipe; may be NULL */
    tb_explanation *explanation; /* likewise; it costs a record and some replays */
    bool strict; /* checked: a warning is a fault, and the first fault ends the launch */

    bool fills_stack_once; /* checked: `poison` fills only the first core's stack */
    /* May add to a fault, with the kernel still on the stack. May be NULL. */
    void (*on_fault)(void *context, tb_diagnostic *found);
    /* Checked: true drops a warning, or a fault that the launch can go on from. May be NULL. */
    bool (*waives)(void *waiver, const tb_diagnostic *found);
    void *waiver;
    /* Checked: if `global` is an output, `blamed` gets the call that produced this byte of it. */
    struct {
        const tb_global *global;
        int64_t byte;
    } sought;
} tb_launch;

/* Over all cores. */
typedef struct {
    int64_t copies_in, copies_out, bytes_in, bytes_out;
    int64_t atomic_sums; /* of the copies out */
    int64_t most_bytes;  /* that one core copied */
    int64_t ub_bytes;    /* the most that one core allocated */
    int64_t effort;      /* of checking its calls, in about a nanosecond each, but counted */
    bool loses_garbage;  /* the kernel got at the UB in a way that the shadow cannot follow */
} tb_launch_counts;

enum { TB_MAX_WARNINGS = 4, TB_MAX_LAUNCH_FAULTS = 8 };

/* Sites point into the kernel's code, so they last as long as that stays loaded. */
typedef struct {
    tb_diagnostic found;                        /* if the launch failed: the first of these */
    tb_diagnostic faults[TB_MAX_LAUNCH_FAULTS]; /* once for each name and line */
    int fault_count;
    /* The rest is for checked launches. A warning is what may be sound, once for each name. */
    tb_diagnostic warnings[TB_MAX_WARNINGS];
    int warning_count;
    int waived_count; /* each time that `waives` said so */
    /* Named wrong-result, or stale-mask, unaligned or gap where that explains it. The detail is
     * empty unless it adds to "element N is wrong". */
    tb_diagnostic blamed;
    tb_launch_counts counts;
    tb_estimate estimate; /* if the target has `timing` */
} tb_launch_result;

/* False at a fault, and where `found.could_not_run`. Even an unchecked launch stops at a fault that
 * it cannot go on from. */
bool tb_launch_run(const tb_launch *launch, tb_launch_result *result);

/* Where the calling thread's kernel last called us, and on which core; for a signal handler that
 * reports a crash or an endless loop. False outside a checked launch. */
bool tb_launch_position(tb_site *site, int *core);
/* A kernel that is built with these options calls this in each basic block, so that its scalar code
 * takes time. */
#define TB_COUNT_BLOCKS "-fsanitize-coverage=trace-pc", "-Wl,--wrap=__sanitizer_cov_trace_pc"
__attribute__((visibility("default"))) void
tb_launch_count_block(void) __asm__("__wrap___sanitizer_cov_trace_pc");
/* What that launch has found so far, which may be the cause; NULL outside a launch. */
const tb_launch_result *tb_launch_so_far(void);

#endif
