/* The interface for tiling policies. A policy is a pure function that cuts a tensor across cores
 * and into tiles, or says why it cannot. */
#ifndef TILEBENCH_POLICY_H
#define TILEBENCH_POLICY_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TB_API __attribute__((visibility("default")))

enum { TB_MAX_CORES = 1024 };

/* Why something failed, in one line. */
typedef struct tb_error {
    char message[512];
} tb_error;

/* Writes the message and returns false, so that a refusal is `return tb_fail(...)`. */
TB_API bool tb_fail(tb_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The machine being modelled. */
typedef struct tb_target {
    const char *name;
    int cores;        /* vector cores; on the host, the usable CPUs */
    int mhz;          /* of a chip's cores; 0 on the host */
    int64_t ub_bytes; /* one core's Unified Buffer */
    int block_bytes;  /* UB addresses and buffer sizes are multiples of this */
    int burst_bytes;  /* global memory is fastest at this alignment; a cache line on the host */
    bool is_host;
    bool partial_blocks; /* false: a copy's length is rounded down to whole blocks */
    bool bf16;
    int max_buffers;                /* at one queue position; 0 where no limit is known */
    int64_t l1_bytes;               /* one core's data cache; 0 on a chip */
    int64_t shared_cache_bytes;     /* all last-level caches that the cores reach */
    const struct tb_timing *timing; /* the cost model's parameters; not for policies */
    unsigned lacks;                 /* numbers that its vector unit has not; not for policies */
    const struct tb_generation *generation; /* its rules and macros; not for policies */
    const char *base_chip; /* the built-in chip that it is, or starts from; NULL on the host */
} tb_target;

enum { TB_TILE_AUTO = 0, TB_TILE_MAX = -1 };

/* What a policy is asked for. Lengths are in elements of the output. */
typedef struct tb_request {
    const tb_target *target;
    int64_t elements; /* at least 1 */
    int widest;       /* bytes per element of the widest operand */
    int narrowest;    /* and of the narrowest, which sets the alignment */
    int64_t block;    /* the fewest elements that fill whole blocks in every operand */
    int cores;        /* a plan may use fewer */
    int buffers;      /* per queue: 1, or 2 for double buffering */
    int64_t tile;     /* the tile to honour, or TB_TILE_AUTO to let the policy choose */
    int64_t max_tile; /* the largest tile of whole blocks that fits the UB; at least `block` */
    bool direct;      /* the path: tiles will bypass the UB where they can */
    const struct tb_footprint *footprint; /* the operator in detail; not for policies */

    /* These are 0 unless the operator works by rows. The policy then cuts the rows: `elements`,
     * `block`, `tile` and `max_tile` count rows, and `cores` counts groups of `split` cores. */
    int64_t columns;       /* the length of a row */
    int64_t column_block;  /* the fewest columns that fill whole blocks in every operand */
    int64_t column_tile;   /* what a tile holds of a row: all `columns`, if they fit */
    int64_t tile_elements; /* the most that rows times columns of a tile may be, or TB_TILE_AUTO */
    int split;             /* cores that must share each row, or 0 to let the policy choose */

    const struct tb_tiling *tiling; /* what was asked of a matmul; not for policies */
} tb_request;

/* One core's share. Its tile k begins at start + k * step, and it owns `length` elements in all,
 * so only its last tile can be short. */
typedef struct tb_share {
    int64_t start, length, tile, step;
} tb_share;

typedef struct tb_plan {
    int cores;        /* shares in use; idle cores are left out */
    tb_share *shares; /* has room for the request's cores */
    bool dynamic;     /* cores take the next tile from a shared counter; the shares are nominal */
    int room;         /* set by tilebench: tb_plan_add stores no more shares than this, unless 0 */
    int64_t excess;   /* and counts the rest here, which makes the plan faulty */
    __extension__ union {
        /* Set by tilebench for a row operator, whose `shares` are rows; else NULL. */
        tb_share *columns;
        tb_share *later_sides[4]; /* a matmul has four; not for policies */
    };
    int order;            /* in which a matmul's core takes its blocks; not for policies */
    int64_t l1_blocks[2]; /* of A and of B, that a Cube core's L1 holds; not for policies */
} tb_plan;

/* Gives the next core its share. A step of 0 means `tile`; a length of 0 leaves the core idle. */
TB_API void tb_plan_add(tb_plan *plan, int64_t start, int64_t length, int64_t tile, int64_t step);

/* For a policy that cuts the columns too: gives the next core these columns of these rows. Cores
 * that share a row must have the same share of rows. With tb_plan_add() alone, each share of rows
 * goes to `split` cores, which take even parts of the columns in tiles of `column_tile`. */
TB_API void tb_plan_add_rows(tb_plan *plan, tb_share rows, tb_share columns);

typedef struct tb_policy {
    const char *name;
    const char *summary;
    /* Fills the empty plan, or returns tb_fail(why_not, ...) with the numbers. */
    bool (*plan)(const tb_request *request, tb_plan *plan, tb_error *why_not);
} tb_policy;

static inline int64_t tb_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t tb_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t tb_ceil_div(int64_t a, int64_t b) {
    return a / b + (a % b > 0);
}

static inline int64_t tb_round_up(int64_t a, int64_t unit) {
    return tb_ceil_div(a, unit) * unit;
}

static inline int64_t tb_round_down(int64_t a, int64_t unit) {
    return a / unit * unit;
}

#ifdef __cplusplus
}
#endif
#endif
