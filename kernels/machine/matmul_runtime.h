/* What the Matmul object forwards to. All of its state is kept here, by the object's address. */
#ifndef TILEBENCH_DEVICE_MATMUL_RUNTIME_H
#define TILEBENCH_DEVICE_MATMUL_RUNTIME_H

#include "matmul_tiling.h"
#include "runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Numbered as CubeFormat and LayoutMode. */
enum { TB_AC_ND, TB_AC_NZ, TB_AC_ND_ALIGN = 5, TB_AC_VECTOR = 7 };
enum { TB_AC_NO_LAYOUT, TB_AC_BSNGD, TB_AC_SBNGD, TB_AC_BNGS1S2, TB_AC_NORMAL };

/* A MatmulType. */
typedef struct {
    tb_ac_type type;
    int format, layout;
    bool may_transpose, is_shared;
} tb_ac_matrix_type;

/* An object's template arguments. */
typedef struct {
    tb_ac_matrix_type operands[TB_AC_OPERANDS];
    bool is_direct; /* the Cube core makes the calls itself */
    bool loads_steps, forbids_tails, takes_long_rows, has_one_bias;
    int preloads;          /* 1 along M, and 2 along N */
    tb_ac_tiling constant; /* its fields that are not -1 replace the host's */
} tb_ac_matmul_form;

typedef struct {
    const void *address;
    const tb_ac_matmul_form *form;
} tb_ac_object;

/* A tensor of either kind. */
typedef struct {
    bool is_local;
    tb_ac_global global;
    tb_ac_local local;
} tb_ac_tensor_place;

/* Where C goes, and how. */
typedef struct {
    tb_ac_tensor_place to;
    bool waits, may_be_awaited; /* sync, and waitIterateAll */
    int atomic;                 /* 1 adds, 2 takes the maximum and 3 the minimum */
    bool is_sequential, is_partial;
    bool stays_in_workspace;
    int64_t batches[2]; /* of A and B; 0 takes the tiling's */
    int64_t strides[3]; /* between the matrices of A, B and C; 0 takes the layout's */
} tb_ac_delivery;

/* The tiling may be NULL. */
TB_AC_API void tb_ac_init_matmul(tb_ac_site site, tb_ac_object object, const void *tiling);
/* On a Cube core that has vector cores, serves them until they end, and returns true. */
TB_AC_API bool tb_ac_serve_matmuls(tb_ac_site site);
/* The calls that take only numbers. */
TB_AC_API void tb_ac_set_matmul(tb_ac_site site, tb_ac_object object, const int64_t values[5]);
/* SetTensorA and the other calls that take a tensor. */
TB_AC_API void tb_ac_give_matrix(tb_ac_site site, tb_ac_object object,
                                 const tb_ac_tensor_place *place, bool transposed);
TB_AC_API bool tb_ac_iterate(tb_ac_site site, tb_ac_object object, bool waits, bool is_partial);
/* GetTensorC. Returns where the tile lies in the workspace, if it does. */
TB_AC_API tb_ac_global tb_ac_get_tile(tb_ac_site site, tb_ac_object object,
                                      const tb_ac_delivery *delivery);
/* IterateAll and IterateBatch. */
TB_AC_API void tb_ac_iterate_all(tb_ac_site site, tb_ac_object object,
                                 const tb_ac_delivery *delivery);

#ifdef __cplusplus
}
#endif
#endif
