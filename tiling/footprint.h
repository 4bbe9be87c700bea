/* All that tiling needs to know of a workload: its length, its buffers in the UB, and its traffic
 * to global memory. It holds no tensor data. */
#ifndef TILING_FOOTPRINT_H
#define TILING_FOOTPRINT_H

#include "tiling/generation.h"

enum { TB_MAX_SLOTS = 16 };

/* The most elements that a workload may have. Byte counts then stay far from overflow. */
#define TB_MAX_ELEMENTS (INT64_C(1) << 48)

typedef enum { TB_SLOT_IN, TB_SLOT_OUT, TB_SLOT_TEMP } tb_slot_kind;

/* What a buffer of a row operator has an element for. */
typedef enum { TB_EACH_ELEMENT, TB_EACH_COLUMN, TB_EACH_ROW } tb_slot_span;

/* A queue, which has one buffer or two, or a temporary, which has one. */
typedef struct {
    tb_slot_kind kind;
    int bits;      /* per element of the tile */
    int64_t bytes; /* a fixed size, which then counts in place of `bits`; or 0 */
    tb_slot_span spans;
    bool late; /* an input that a scan does not read */
} tb_slot;

/* The first input of a row operator, as rows. For any other operator, `columns` is 0. */
typedef struct {
    int64_t count, columns;
    int64_t side_by_side; /* rows whose elements are neighbours in memory; 1 if columns are */
    int64_t step;         /* between the row-major indices of a row's elements */
    /* The narrowest output with an element for each of the input's, and with one for each row; 0
     * where there is none. */
    int element_bytes, value_bytes;
    int state_bytes; /* that sum up part of a row; 0 if the operator takes only whole rows */
    bool reduces;    /* the first output has a value for each row */
} tb_row_shape;

typedef struct {
    int64_t m, n, k;
} tb_mnk;

/* The most multiplications that a matmul may have. */
#define TB_MAX_TERMS (INT64_C(1) << 60)

/* `batches` products of an M by K and a K by N matrix. For any other operator, `in_bytes` is 0. */
typedef struct {
    int64_t batches;
    tb_mnk size;
    tb_mnk grain;                    /* the host's kernel is fastest on multiples of these */
    int in_bytes, out_bytes;         /* of an element of A or B, and of C */
    int bias_bytes;                  /* of an element of the bias row; 0 if there is none */
    bool a_transposed, b_transposed; /* stored as K by M, and as N by K */
    bool a_is_nz, b_is_nz;           /* stored in fractals, as L1 holds them */
} tb_matmul_shape;

static inline double tb_matmul_terms(const tb_matmul_shape *shape) {
    return (double)shape->batches * (double)shape->size.m * (double)shape->size.n *
           (double)tb_max(shape->size.k, 1);
}

/* What a workload may need of a vector unit, and a target may lack. */
enum { TB_F64_UNIT = 1, TB_COMPLEX_UNIT = 2, TB_INT64_CASTS = 4, TB_INT64_ARITHMETIC = 8 };

/* A chip cuts a copy into requests, none of which is shorter than this. */
enum { TB_REQUEST_BYTES = 128 };

/* What strided, transposed and broadcast operands add on a chip. [0] is in, and [1] out. */
typedef struct {
    float wasted_bytes[2];    /* that a core copies for each element, because bursts are short */
    int64_t skipped_bytes[2]; /* that lie between the elements, and that the memory moves too */
    float cycles;             /* of the vector unit for each element, to put it in its place */
    bool unaligned[2];        /* the bursts start off the places where memory is fastest */
} tb_layout_cost;

typedef struct tb_footprint {
    int64_t elements;      /* of the output; for a row operator, of its first input */
    int widest, narrowest; /* bytes per element, over the operands */
    int slot_count;
    tb_slot slots[TB_MAX_SLOTS];
    int64_t bytes_read, bytes_written; /* by one call, each byte once */
    bool in_place;                     /* the bytes written are bytes that were read */
    bool bf16;
    unsigned needs;
    /* Of the operands that lie in several runs, the run that is furthest from whole blocks; or 0.
     */
    int64_t run_bytes;
    bool gathers;    /* some operand is strided, broadcast or cast on its way through the UB */
    bool transposes; /* and its neighbours in memory lie in different rows of the output */
    /* An input queue is filled from up to `sources` tensors, which take turns every
     * `source_run` elements. That is 1 and `elements` for an elementwise operator. */
    int64_t sources, source_run;
    int vector_steps; /* vector instructions that an element goes through on an NPU */
    bool laborious;   /* on the host, arithmetic takes longer than traffic */
    tb_layout_cost layout;
    tb_row_shape rows;
    tb_matmul_shape matmul;
} tb_footprint;

static inline bool tb_is_matmul(const tb_footprint *footprint) {
    return footprint->matmul.in_bytes;
}

/* A matmul's multiplications and additions; 0 for another operator, or past the limit. */
static inline int64_t tb_flops(const tb_footprint *footprint) {
    const tb_matmul_shape *shape = &footprint->matmul;
    bool counts = tb_is_matmul(footprint) && tb_matmul_terms(shape) <= (double)TB_MAX_TERMS;
    return counts ? 2 * footprint->elements * shape->size.k : 0;
}

static inline int tb_slot_buffers(const tb_slot *slot, int buffers) {
    return slot->kind == TB_SLOT_TEMP ? 1 : buffers;
}

/* The size of one buffer of the slot, in whole blocks. */
static inline int64_t tb_slot_bytes(const tb_slot *slot, int64_t tile, int block_bytes) {
    int64_t bytes = slot->bytes ? slot->bytes : (tile * slot->bits + 7) / 8;
    return (bytes + block_bytes - 1) & -(int64_t)block_bytes;
}

/* The UB that one core needs for tiles of this length. */
int64_t tb_ub_bytes(const tb_footprint *footprint, const tb_target *target, int64_t tile,
                    int buffers);

/* The longest tile of whole blocks that fits the UB, or 0. */
int64_t tb_max_tile(const tb_footprint *footprint, const tb_target *target, int buffers);

/* The fewest elements that fill whole blocks in every operand. Both sizes are powers of two. */
static inline int64_t tb_block_elements(const tb_footprint *footprint, const tb_target *target) {
    return target->block_bytes >> __builtin_ctz((unsigned)footprint->narrowest);
}

/* The same for bursts, at which global memory is fastest. */
static inline int64_t tb_burst_elements(const tb_footprint *footprint, const tb_target *target) {
    return target->burst_bytes >> __builtin_ctz((unsigned)footprint->narrowest);
}

/* On a chip that copies only whole blocks, tiles are multiples of this. Sources that take turns
 * element by element must each give whole blocks. */
static inline int64_t tb_copy_unit(const tb_footprint *footprint, const tb_target *target) {
    bool interleaves = !target->partial_blocks && footprint->source_run == 1;
    return tb_block_elements(footprint, target) * (interleaves ? footprint->sources : 1);
}

/* Whether the operands must come from the host's memory, call after call. */
static inline bool tb_exceeds_caches(const tb_footprint *footprint, const tb_target *host) {
    int64_t bytes = footprint->bytes_read + (footprint->in_place ? 0 : footprint->bytes_written);
    return bytes > host->shared_cache_bytes;
}

/* What a target asks of any plan. Each is false, with the numbers, where its rule is broken. */
bool tb_fits_ub(const tb_footprint *footprint, const tb_target *target, int64_t tile, int buffers,
                tb_error *why_not);
bool tb_fits_queues(const tb_footprint *footprint, const tb_target *target, int buffers,
                    tb_error *why_not);
bool tb_fits_copies(const tb_footprint *footprint, const tb_target *target, tb_error *why_not);
bool tb_fits_target(const tb_footprint *footprint, const tb_target *target, int cores,
                    tb_error *why_not);

/* The cores of the kind that does this work: a chip's Cube cores for a matmul. */
static inline int tb_cores_for(const tb_footprint *footprint, const tb_target *target) {
    return tb_is_matmul(footprint) ? tb_cube_cores(target) : target->cores;
}

#endif
