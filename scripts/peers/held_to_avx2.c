/* Linked in place of tb_isa_best(), so that a CPU with AVX-512 can time the AVX2 layer. */
#include <err.h>
#include <string.h>

#include "kernels/simd/isa.h"

const tb_isa *held_isa(void) __asm__("__wrap_tb_isa_best");

const tb_isa *held_isa(void) {
    static const tb_isa *_Atomic held;
    for (int i = 0; !held; i++) {
        const tb_isa *isa = tb_isa_at(i);
        if (!isa || !isa->supported())
            errx(2, "this CPU has no AVX2");
        if (!strcmp(isa->name, "avx2"))
            held = isa;
    }
    return held;
}
