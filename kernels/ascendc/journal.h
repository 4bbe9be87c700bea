/* What the processes under `tilebench exec` leave for it: a folder with one file for each distinct
 * launch. A launch adds itself at once, so nothing is lost when a process is killed. */
#ifndef KERNELS_ASCENDC_JOURNAL_H
#define KERNELS_ASCENDC_JOURNAL_H

#include "kernels/ascendc/include/host/abi.h"
#include "kernels/machine/launch.h"

#define TB_JOURNAL_VARIABLE "TILEBENCH_JOURNAL"

/* One more file has a row for each line that ran: its id, 1 for a direct launch, the kernel, and
 * the library with its code, with tabs between. */
#define TB_JOURNAL_LINES "lines"

/* What tells one launch from another. Zero it first, since its bytes are hashed. */
typedef struct {
    char kernel[TB_HOST_NAME], target[32], attrs[256];
    int tensor_count; /* an operator's inputs; or else the allocations that were arguments */
    struct {
        tb_dtype dtype;
        int rank;
        int64_t shape[TB_MAX_RANK];
    } tensors[TB_HOST_TENSORS];
    int64_t cores;
    tb_launch_counts counts;
    double estimate_us; /* of a direct launch, since nothing tells what its other arguments mean */
} tb_launch_identity;

typedef struct {
    tb_launch_identity is;
    int64_t first_ns; /* by the monotonic clock */
    int64_t calls, faults;
    int64_t unable;                          /* calls that tilebench could not carry out */
    double estimate_us, warm_us, flushed_us; /* sums over the calls */
    bool calibrated;
    char bottleneck[128], reason[512]; /* the latter is the first fault */
} tb_launch_record;

void tb_add_launches(tb_launch_record *sum, const tb_launch_record *more);

/* Never 0. */
uint64_t tb_journal_key(const tb_launch_identity *identity);

/* Adds to the record with this key. It does nothing outside `tilebench exec`. */
void tb_journal_add(uint64_t key, const tb_launch_record *more);

#endif
