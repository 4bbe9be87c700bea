/* What the Cube's basic calls forward to. Like runtime.h, it is private to the headers.
 *
 * A fractal is 512 bytes: 16 rows of one block. In L0C a row has 16 sums instead. */
#ifndef TILEBENCH_DEVICE_CUBE_RUNTIME_H
#define TILEBENCH_DEVICE_CUBE_RUNTIME_H

#include "runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One of the two: `global` counts if `is_global`. */
typedef struct {
    tb_ac_local local;
    tb_ac_global global;
    bool is_global;
} tb_ac_either;

/* Row-major matrices to NZ. Steps count bytes. */
typedef struct {
    tb_ac_type type;
    int64_t matrices, rows, row_bytes;
    int64_t source_matrix_step, source_row_step;
    int64_t matrix_step, row_step, band_step; /* a band is one block of every row */
} tb_ac_nz_copy;

TB_AC_API void tb_ac_copy_to_nz(tb_ac_site site, tb_ac_local to, tb_ac_global from,
                                const tb_ac_nz_copy *copy);
/* To the bias or fixpipe buffer, for which the fields of DataCopyParams count in other units. */
TB_AC_API void tb_ac_copy_to_table(tb_ac_site site, tb_ac_local to, tb_ac_type to_type,
                                   tb_ac_local from, const tb_ac_copy *copy);

/* Whole fractals, or squares of them. All counts are in fractals. */
typedef struct {
    tb_ac_type type;
    int64_t first, repeats, source_step, step;
    int64_t square;       /* fractals that are transposed as one; 0 for a plain copy */
    int64_t fractal_step; /* between those of one square, in the destination */
} tb_ac_fractals;

TB_AC_API void tb_ac_load(tb_ac_site site, tb_ac_local to, tb_ac_either from,
                          const tb_ac_fractals *load);

/* One axis of an image, and of the filter that passes over it. */
typedef struct {
    int64_t length, before, after; /* the last two are padding */
    int64_t filter, stride, dilation;
} tb_ac_image_axis;

/* A window of the matrix that has a row for each place of the filter. */
typedef struct {
    tb_ac_type type;
    tb_ac_image_axis height, width;
    int64_t channels, first_row, rows, first_column, columns;
    bool transposes;
    tb_ac_scalar pad_value;
} tb_ac_image;

TB_AC_API void tb_ac_load_image(tb_ac_site site, tb_ac_local to, tb_ac_local from,
                                const tb_ac_image *image);

/* Lengths and gaps count blocks in L1, and fractals in L0. */
TB_AC_API void tb_ac_fill(tb_ac_site site, tb_ac_local to, const tb_ac_copy *fill);

typedef struct {
    tb_ac_operand c, a, b; /* their strides are not used */
    tb_ac_local bias;
    int64_t m, n, k;
    enum { TB_AC_FROM_ZERO, TB_AC_FROM_SUMS, TB_AC_FROM_BIAS } start;
    int unit_flag;
    bool a_is_row;                /* and not fractals */
    bool pads_k_to_16;            /* the rows of fractals in A, for f32 */
    bool hf32, hf32_ties_go_away; /* f32 is first rounded */
} tb_ac_product;

TB_AC_API void tb_ac_mmad(tb_ac_site site, const tb_ac_product *product);

/* How sums become elements. A scale is a float's bits, with an offset for 8-bit results from bit
 * 37. */
typedef struct {
    tb_ac_type to, from;
    bool relu, is_scaled;
    uint64_t scale;
} tb_ac_conversion;

/* X(QuantMode_t, whether it takes f32 sums, the types that it gives, whether it is scaled, and by
 * column) */
/* clang-format off */
#define TB_AC_QUANT_MODES(X) \
    X(NoQuant,      true,  SAME, false, false) \
    X(F322F16,      true,  F16,  false, false) X(F322BF16,     true,  BF16, false, false) \
    X(DEQF16,       false, F16,  true,  false) X(VDEQF16,      false, F16,  true,  true) \
    X(QF322B8_PRE,  true,  B8,   true,  false) X(VQF322B8_PRE, true,  B8,   true,  true) \
    X(REQ8,         false, B8,   true,  false) X(VREQ8,        false, B8,   true,  true)
/* clang-format on */

/* Sums out of L0C. */
typedef struct {
    tb_ac_type to_type, from_type;
    int64_t matrices, rows, columns;
    int64_t source_band_rows, source_matrix_bytes;
    bool keeps_nz, splits_bands;
    int64_t step, matrix_step; /* in bytes: from row to row, or in NZ from band to band */
    int mode;                  /* a row of TB_AC_QUANT_MODES */
    uint64_t scale;
    tb_ac_local scales; /* for a mode that has one for each column */
    bool relu;
    int unit_flag;
} tb_ac_sums;

TB_AC_API void tb_ac_fixpipe(tb_ac_site site, tb_ac_either to, tb_ac_local from,
                             const tb_ac_sums *sums);

/* Makes a fractal of L0C from each row of 16 sums in the UB. The gaps count blocks and fractals. */
TB_AC_API void tb_ac_spread_to_sums(tb_ac_site site, tb_ac_local to, tb_ac_local from,
                                    const tb_ac_copy *copy);

#ifdef __cplusplus
}
#endif
#endif
