/* Tensors for kernel tests: against a guard page, and full of awkward values. */
#ifndef TESTS_SUPPORT_GUARDED_H
#define TESTS_SUPPORT_GUARDED_H

#include "bench/base/random.h"
#include "kernels/model/job.h"

enum { GUARDED_BYTES = 1 << 20, GUARDED_SLOTS = 16 };

/* `bytes` of the slot's memory, which end at an unreadable page, or else begin after one. */
char *guarded(int slot, int64_t bytes, bool at_end);

/* Random bits, with small numbers, ties, zeros, infinities and NaNs mixed in. */
void fill_awkwardly(generator *g, tb_dtype dtype, void *data, int64_t count);

/* By its row-major index. */
char *element_of(const tb_tensor *t, int64_t index);

/* A host with small caches, the same on every machine. */
extern const tb_target small_host;

/* Whether expect_reference() can judge the operator. */
bool goes_by_elements(const tb_op *op);

/* Runs a bound call, whose output lies in `storage`, and fails the test unless the output is the
 * reference's and the rest of the storage is as it was. False if the job is infeasible. */
bool expect_reference(const tb_call *call, const tb_config *config, char *storage, int64_t bytes);

#endif
