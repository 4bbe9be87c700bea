/* What the files of the Cube's calls share. */
#ifndef KERNELS_MACHINE_CUBE_H
#define KERNELS_MACHINE_CUBE_H

#include "kernels/machine/cube_runtime.h"
#include "kernels/machine/numbers.h"

enum {
    TB_AC_SIDE = 16, /* the rows of a fractal */
    TB_AC_FRACTAL = TB_AC_SIDE * TB_AC_BLOCK,
    TB_AC_SUM_BYTES = 4,
    TB_AC_SUMS_ROW = TB_AC_SIDE * TB_AC_SUM_BYTES
};

/* The elements in a block, which the vendor calls C0. */
static inline int64_t tb_ac_per_block(tb_ac_type type) {
    return 8 * TB_AC_BLOCK / tb_ac_bits(type);
}

/* cube.c */

/* The core's own, of at least this size. It lasts until the next request. */
char *tb_ac_cube_scratch(tb_ac_core *c, int64_t bytes);
/* A fault unless a field of the call's parameters is in this range. */
void tb_ac_check_field(tb_ac_core *c, const char *field, int64_t value, int64_t least,
                       int64_t most);
/* Opens an operand that must lie in one of these memories. */
tb_ac_view tb_ac_open_in(tb_ac_core *c, tb_ac_local local, const char *role, uint32_t memories);
/* Times a copy to or from a memory of the Cube. For global memory, give that side. */
void tb_ac_spend_on_route(tb_ac_core *c, tb_memory from, tb_memory to, const tb_region *access);
void tb_ac_spend_on_product(tb_ac_core *c, const tb_ac_product *p);

/* copies.c */

/* Issues the current call on the pipe that joins these memories. */
void tb_ac_issue_copy(tb_ac_core *c, tb_memory from, tb_memory to);
/* The data of a copy in, with its doubts. The destination has been checked. */
void tb_ac_burst_in(tb_ac_core *c, int64_t at, tb_ac_stretch from, int64_t length);
/* The data of a copy out, which is atomic if the core says so. */
void tb_ac_burst_out(tb_ac_core *c, tb_ac_stretch to, const char *from);

/* fixpipe.c */

/* It may change the sums. `scales` has one for each, or is NULL. */
void tb_ac_convert_sums(const tb_ac_core *c, const tb_ac_conversion *how, void *to, void *sums,
                        const uint64_t *scales, int64_t count);
/* Checks, records and makes a write of elements. `origins` has a doubt for each, or is NULL; and
 * `values` is NULL in a launch without data. */
void tb_ac_write_out(tb_ac_core *c, tb_ac_stretch to, const char *values, const uint8_t *origins,
                     int size);

#endif
