/* What one call takes on its pipe. docs/cost-model.md gives the source of each figure. */
#ifndef KERNELS_MACHINE_COSTS_H
#define KERNELS_MACHINE_COSTS_H

#include "kernels/machine/hardware.h"
#include "tiling/cost.h"

enum { TB_AC_BLOCK = 32, TB_AC_REPEAT = 256 };

/* Two signals and the start of a vector call were fitted together to a published timing. How that
 * divides is assumed, as is all scalar work. */
enum {
    TB_SIGNAL_CYCLES = 32,
    TB_CALL_CYCLES = 20,
    TB_ELEMENT_CYCLES = 10,   /* GetValue or SetValue */
    TB_BASIC_BLOCK_CYCLES = 2 /* of the kernel's own code */
};

/* The rows of TB_PIPES. A pipe's work decides what its calls cost, and how they are counted. */
typedef enum {
    TB_SCALAR_WORK,
    TB_VECTOR_WORK,
    TB_COPY_IN_WORK,
    TB_COPY_OUT_WORK,
    TB_LOAD_WORK,
    TB_CUBE_WORK
} tb_work;
typedef struct {
    const char *name, *title;
    tb_work work;
    bool overtakes;
} tb_pipe_info;
extern const tb_pipe_info tb_pipes[TB_PIPE_COUNT];

/* Where an access is. In global memory, `at` counts from the start of the tensor. */
typedef struct {
    tb_memory memory;
    int64_t at, bytes;      /* of the first burst */
    int64_t bursts, stride; /* from start to start */
    bool cached;            /* global memory that the scalar unit has at hand */
    int64_t input_bytes;    /* of the tensor that `input` lies in */
    int64_t row_bytes;      /* of one of its rows, or 0 */
    const char *input;      /* the address, if it is in a tensor that the kernel only reads */
} tb_region;

/* It is kept in parts, so that a replay can change one of them. */
typedef struct {
    float start_cycles;    /* the same for a call of any size */
    float cycles;          /* that grow with the size */
    float conflict_cycles; /* that bank conflicts add */
    float bytes;           /* between the UB and global memory, in whole blocks */
    float wasted_bytes;    /* that come along with short, strided bursts */
    uint32_t source;       /* a hash of the address, for a copy from an input; else 0 */
    uint8_t parts;         /* how many such copies that input holds, up to 255; else 0 */
    uint8_t row_parts;     /* the same of one of its rows */
    bool unaligned;        /* in global memory */
    bool contended;        /* another core copies the same 512 bytes at the same time */
    bool assumed;          /* no measurement stands behind `cycles` */
} tb_cost;

/* Of a copy, by its access to global memory. */
tb_cost tb_copy_cost(const tb_target *target, const tb_region *global);
tb_cost tb_element_cost(const tb_target *target, const tb_region *element);

/* One operand of a vector call, in blocks of 32 bytes. */
typedef struct {
    int64_t at, block_step, repeat_step;
    int count; /* in a repeat; 0 if the call has no such operand */
} tb_blocks;

/* The cycles that the UB's banks need for so many repeats, of which none takes under `least`. */
double tb_bank_cycles(const tb_blocks *to, const tb_blocks sources[2], int64_t repeats, int least);

typedef struct {
    double ns;
    double overhead_ns; /* the part that fewer and longer calls would not have */
    double assumed_ns;  /* the part that rests on no measurement */
} tb_duration;

/* The target must have `timing`. */
tb_duration tb_duration_of(const tb_target *target, tb_pipe pipe, const tb_cost *cost);

#endif
