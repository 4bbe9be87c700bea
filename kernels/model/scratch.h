/* Memory that a thread keeps from call to call, and that is freed when the thread ends. */
#ifndef KERNELS_MODEL_SCRATCH_H
#define KERNELS_MODEL_SCRATCH_H

#include <stdint.h>

typedef enum {
    TB_KEPT_UB,
    TB_KEPT_WORKSPACE, /* of the jobs that the thread starts */
    TB_KEPT_PANELS,    /* a matmul's packed operands */
    TB_KEPT_SUMS,      /* and the sums of its block */
    TB_KEPT_FLIPPED,   /* and their transpose */
    TB_KEPT_COUNT
} tb_kept;

/* At least this much, from the start of a page; or NULL. When it grows it loses its contents. */
char *tb_scratch(tb_kept which, int64_t bytes);

#endif
