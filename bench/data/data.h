/* The one source of test data, for operators of every kind. A made-up element depends only on the
 * seed, the input and its row-major index, so any part can be made again at any time. */
#ifndef BENCH_DATA_DATA_H
#define BENCH_DATA_DATA_H

#include "bench/data/given.h"
#include "kernels/model/call.h"

/* Each has a row in the table of made_up.c. */
typedef enum {
    DATA_PLAIN,     /* for timing: normal numbers whose sums are normal too, or zero */
    DATA_FINITE,    /* magnitudes from 1/32 to 8, with ties between the inputs */
    DATA_POSITIVE,  /* the same without signs */
    DATA_AWKWARD,   /* also NaN, infinities, zeros, denormals and extremes, at one place in four */
    DATA_SPARSE,    /* finite, but for a rare NaN or infinity, so that many rows have just one */
    DATA_PEAKED,    /* negative, with peaks that are the rarer the higher, so that parts of a row
                       differ */
    DATA_SMALL,     /* whole, and near zero: sums and products fit, and indices stay near */
    DATA_FAR_BELOW, /* finite, near -125: it ruins a softmax that does not subtract its maximum */
    DATA_SMALL_POSITIVE,
    DATA_ZERO,
    DATA_TINY,       /* from 2^-13 to 1/32: an epsilon counts, and squares underflow f16 */
    DATA_LARGE,      /* up to 1000, so that squares overflow f16; integers up to 2^34 */
    DATA_OFFSET,     /* a large mean with a small spread */
    DATA_NEGATIVE,   /* the same below zero: no maximum may start from 0 */
    DATA_EDGES,      /* finite, with zeros, ones, ties in rounding and FAR_EDGE among them */
    DATA_NON_FINITE, /* finite, with NaNs and infinities among them */
    DATA_TERMS,      /* small odd numbers whose sums stay small, and so are exact */
    DATA_SIGNS,      /* 1 and -1, so that the product of two matrices is exact */
    DATA_KIND_COUNT
} data_kind;

/* The kinds that a search tries on a user's operator, starting from DATA_FINITE. */
enum {
    FINITE_KINDS = 1 << DATA_FINITE | 1 << DATA_POSITIVE | 1 << DATA_ZERO | 1 << DATA_TINY |
                   1 << DATA_LARGE | 1 << DATA_OFFSET | 1 << DATA_NEGATIVE | 1 << DATA_EDGES |
                   1 << DATA_TERMS,
    SEARCHED_KINDS = FINITE_KINDS | 1 << DATA_NON_FINITE
};

/* As --data-kind takes it; NULL for one that is not searched. */
const char *data_kind_name(data_kind kind);

typedef struct {
    int64_t index;
    uint64_t before; /* the element that it replaced */
    bool stays;
} edge_value;

/* What one input is to hold. */
typedef struct {
    const input_data *given; /* or NULL, for made-up data of this kind */
    data_kind kind;
    const input_data *range; /* that made-up data must keep within; or NULL */
    /* If set, edge values such as zeros, ties and FAR_EDGE replace some made-up elements. Each
     * stays only where this then says that a sound kernel must be right; it clears the others'
     * `stays`. */
    void (*judge_edges)(const tb_call *call, edge_value *edges, int count);
} input_choice;

enum { FAR_EDGE = 100 };

/* In place of an expected element's scale. */
enum { NOT_JUDGED = -1, ANY_NON_FINITE = -2 };

/* For operators that do not promise to be right on all data. */
typedef struct data_domain {
    void (*narrow)(const tb_call *call, int input, input_choice *choice);
    /* False if ordinary inputs, still without edge values, could prove nothing. */
    bool (*can_prove)(const tb_call *call, tb_error *why_not);
    /* Has the last word on the inputs, and may find them outside the domain. */
    bool (*complete)(const tb_call *call, data_kind kind, uint64_t seed, tb_error *error);
} data_domain;

/* Fills all of the call's inputs. `given` is NULL, or has an entry for each. Each of the threads
 * takes an equal contiguous part of made-up data. Where DATA_FINITE is outside the operator's
 * domain, positive data stands in for it. */
bool data_fill(const tb_call *call, const input_data *given, data_kind kind, uint64_t seed,
               int threads, tb_error *error);

/* Writes `count` elements of an input of this shape and dtype, densely, from index `first` on. */
void data_make(data_kind kind, uint64_t seed, int input, const tb_tensor *like, int64_t first,
               int64_t count, void *elements);

/* Whether a real dtype's range includes this number. */
bool dtype_holds(tb_dtype dtype, double number);
double largest_held(tb_dtype dtype);

/* Copy between dense elements and a view, from row-major index `first` on. */
void view_read(const tb_tensor *view, int64_t first, int64_t count, void *elements);
void view_write(const tb_tensor *view, int64_t first, int64_t count, const void *elements);

/* What lies outside the range is drawn anew from it. So is a part of ordinary data, which then
 * covers all of it, ends included. The tensor is dense. */
void data_confine(const tb_tensor *t, const input_data *range, data_kind kind, uint64_t seed);

#endif
