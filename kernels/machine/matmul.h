/* Inside the Matmul object. The core that owns an object turns each call into a job, and a Cube
 * core carries that out. It multiplies straight from the operands: only their accesses and the
 * pipes' times are modelled, and not the bytes of L1 and L0. */
#ifndef KERNELS_MACHINE_MATMUL_H
#define KERNELS_MACHINE_MATMUL_H

#include "kernels/machine/core.h"
#include "kernels/machine/matmul_runtime.h"
#include "tiling/matmul/cube_tiling.h"

/* Memory that grows as it is needed. */
typedef struct {
    char *data;
    int64_t bytes;
} tb_ac_room;

/* A tensor that the object was given. A local one is read from a copy, with an origin for each
 * byte. */
typedef struct {
    bool is_set, transposed;
    tb_ac_tensor_place place;
    int64_t copied;
    tb_ac_room copy, marks, packed;
} tb_ac_source;

/* How a matrix is stored, in elements. */
typedef struct {
    tb_ac_type type;
    int64_t first;
    int64_t pitch; /* of a row; or the rows of a band */
    int64_t band;  /* its columns, in NZ; else 0 */
} tb_ac_layout;

typedef struct {
    int64_t row, column, rows, columns;
} tb_ac_window;

enum { TB_AC_SCALES = TB_AC_OPERANDS, TB_AC_WORKSPACE, TB_AC_SOURCES };

typedef struct tb_ac_matmul {
    struct tb_ac_matmul *next;
    tb_ac_object object;
    const tb_ac_matrix_type *types;
    bool is_ready, is_checked; /* it has a tiling; and that has been judged */
    tb_ac_site since;
    tb_ac_tiling tiling;
    struct {
        int64_t m, n, ka, kb, kc;
    } whole;
    tb_mnk single;
    int64_t batches[2];
    tb_ac_source sources[TB_AC_SOURCES]; /* C's is not used */
    bool has_scale;
    uint64_t scale;

    tb_ac_layout layouts[TB_AC_OPERANDS]; /* of the product in hand; C's is not used */
    tb_estimate times;                    /* likewise */
    int64_t next_tile;
    bool is_ahead;  /* Iterate<false> has started every tile */
    int64_t parked; /* elements of the workspace that those have taken */
    tb_ac_message asked, answered;
    struct tb_ac_promise *oldest,
        *newest; /* answers that WaitIterateAll is yet to take, in order */

    tb_ac_window tile; /* that L0C holds; it has no rows before the first */
    tb_ac_room sums, row_doubts, column_doubts, row;
} tb_ac_matmul;

/* Some tiles of the product in hand. */
typedef struct {
    tb_ac_matmul *matmul;
    tb_ac_site site;
    int64_t first, count; /* to multiply; with none, the tile in L0C is delivered */
    bool is_partial;
    const tb_ac_delivery *delivery; /* or NULL. The owner writes a local tensor itself */
    tb_ac_layout layout;            /* of C, unless that is sequential */
    bool is_joint;                  /* both vector cores ask for it, and it runs once */
    bool is_done;
} tb_ac_job;

static inline tb_mnk tb_ac_base_of(const tb_ac_matmul *m) {
    return (tb_mnk){m->tiling.baseM, m->tiling.baseN, m->tiling.baseK};
}

static inline int64_t tb_ac_tile_count(const tb_ac_matmul *m) {
    tb_mnk tiles = tb_grid_of(m->single, tb_ac_base_of(m));
    return tiles.m * tiles.n;
}

static inline bool tb_ac_is_scaled(const tb_ac_matmul *m) {
    tb_ac_type c = m->types[TB_AC_C].type;
    return tb_ac_size(c) == 1 || (!tb_ac_is_real(m->types[TB_AC_A].type) && c != TB_AC_I32);
}

/* matmul_rules.c */

/* In the terms of tiling/, for a product of this size. */
tb_matmul_shape tb_ac_matmul_shape(const tb_ac_matmul *m, tb_mnk size);
void tb_ac_check_tiling(tb_ac_core *c, const tb_ac_matmul *m);
void tb_ac_check_source(tb_ac_core *c, const tb_ac_matmul *m, int source);
/* Before its first tile. */
void tb_ac_check_product(tb_ac_core *c, const tb_ac_matmul *m);
void tb_ac_check_system_workspace(tb_ac_core *c);

/* matmul_tiles.c: the data. */

void *tb_ac_make_room(tb_ac_core *c, tb_ac_room *room, int64_t bytes);
/* Reads a local source, on the current pipe. */
void tb_ac_copy_source(tb_ac_core *c, tb_ac_source *source);
/* The job's earlier tiles may have read the same operands. */
void tb_ac_multiply_tile(tb_ac_core *c, const tb_ac_job *job, int64_t index);
/* Writes the tile in L0C, on the current pipe, after `before` elements of sequential tiles. Returns
 * the elements that it takes as one of those. */
int64_t tb_ac_write_tile(tb_ac_core *c, const tb_ac_job *job, int64_t before);

/* matmul_service.c: who carries jobs out, and when. */

/* Whether the calling core has a Cube core work for it. */
static inline bool tb_ac_is_client(const tb_ac_core *c) {
    return c->self.kind == TB_VECTOR_CORE;
}
/* The job may start after what this core has done so far. */
void tb_ac_post(tb_ac_core *c, tb_ac_matmul *m);
/* When it returns, the data are there. The clocks wait only in tb_ac_await_job(). */
void tb_ac_run_job(tb_ac_core *c, tb_ac_job *job);
void tb_ac_await_job(tb_ac_core *c, const tb_ac_message *answer);
/* Starts an access to a local tensor after all of the core's calls, and holds later ones for it. */
void tb_ac_begin_local(tb_ac_core *c, tb_pipe pipe);
void tb_ac_end_local(tb_ac_core *c, int64_t bytes);
/* The scalar unit's time to take in a tiling. */
void tb_ac_time_init(tb_ac_core *c, bool is_constant);
void tb_ac_leave_service(tb_ac_core *c);

#endif
