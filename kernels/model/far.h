/* How this CPU reads from memory fastest. CPUs of one maker and cache size differ in that. */
#ifndef KERNELS_MODEL_FAR_H
#define KERNELS_MODEL_FAR_H

#include "kernels/simd/loops.h"

/* TB_FAR, with TB_IN_PARTS if that is clearly faster here. The first call measures it, which takes
 * a few milliseconds. */
tb_access tb_far_access(void);

#endif
