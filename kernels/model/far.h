/* How this CPU reads from memory fastest. CPUs of one maker and cache size differ in that. */
#ifndef KERNELS_MODEL_FAR_H
#define KERNELS_MODEL_FAR_H

#include "kernels/simd/loops.h"

/* TB_FAR, with TB_IN_PARTS and TB_READS_IN_PARTS where clearly faster. The first call measures it,
 * which takes a few milliseconds. */
tb_access tb_far_access(void);

#endif
