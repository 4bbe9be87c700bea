#include "bench/data/data.h"

#include <math.h>
#include <omp.h>

#include "bench/axes/front.h"
#include "bench/base/memory.h"
#include "bench/base/random.h"
#include "bench/data/bin_file.h"
#include "kernels/tensor/reference.h"

enum { FILL_BYTES = 16384, MOST_EDGES = 2048, LEAST_STEP = 3 };

/* Zeros, ties in rounding, and sizes at which exp() overflows or a clamp holds. */
static const double REAL_EDGES[] = {0, FAR_EDGE, 0.5, -FAR_EDGE, 2.5, 1, -0.5, -1, 1.5, -2.5};
/* The ends of 8 and 16 bits, and the first numbers that f16, f32 and i32 cannot hold. */
static const double WHOLE_EDGES[] = {0,   2049,  0x1p24 + 1, 127,   -128,        -2049,
                                     255, 32767, -32768,     70001, -0x1p24 - 1, 0x1p32 + 1};

/* The address of an element, and how many from it on lie `stride` apart. */
static char *locate(const tb_tensor *view, int64_t index, int64_t *run, int64_t *stride) {
    int64_t offset = 0, inner = 1;
    bool even = true;
    *run = 1;
    *stride = view->rank ? view->strides[view->rank - 1] : 1;
    for (int d = view->rank - 1; d >= 0; d--) {
        offset += index / inner % view->shape[d] * view->strides[d];
        even = even && view->strides[d] == inner * *stride;
        inner *= view->shape[d];
        if (even)
            *run = inner - index % inner;
    }
    return (char *)view->data + offset * tb_dtype_size(view->dtype);
}

static void transfer(const tb_tensor *view, int64_t first, int64_t count, char *dense, bool write) {
    int size = tb_dtype_size(view->dtype);
    for (int64_t run, stride; count; first += run, count -= run) {
        char *at = locate(view, first, &run, &stride);
        run = tb_min(run, count);
        int64_t piece = stride == 1 ? run * size : size;
        for (char *end = dense + run * size; dense < end; dense += piece, at += stride * size)
            memcpy(write ? at : dense, write ? dense : at, piece);
    }
}

void view_read(const tb_tensor *view, int64_t first, int64_t count, void *elements) {
    transfer(view, first, count, elements, false);
}

void view_write(const tb_tensor *view, int64_t first, int64_t count, const void *elements) {
    transfer(view, first, count, (char *)elements, true);
}

static void fill_part(tb_tensor view, int input, data_kind kind, uint64_t seed) {
    for (int d = 0; d < view.rank; d++)
        if (!view.strides[d])
            view.shape[d] = 1;
    uint64_t elements[FILL_BYTES / sizeof(uint64_t)];
    int64_t total = tb_elements(&view), most = FILL_BYTES / tb_dtype_size(view.dtype);
    int64_t part = tb_ceil_div(total, omp_get_num_threads()), at = part * omp_get_thread_num();
    for (int64_t end = tb_min(at + part, total); at < end; at += most) {
        data_make(kind, seed, input, &view, at, tb_min(most, end - at), elements);
        view_write(&view, at, tb_min(most, end - at), elements);
    }
}

double largest_held(tb_dtype dtype) {
    if (tb_dtype_kind(dtype) != TB_KIND_INTEGER)
        return dtype == TB_F16 ? 65504 : 0x1p127;
    return (double)(INT64_C(1) << tb_min(tb_dtype_bits(dtype) - tb_dtypes[dtype].is_signed, 53)) -
           1;
}

bool dtype_holds(tb_dtype dtype, double number) {
    double most = largest_held(dtype);
    if (tb_dtype_kind(dtype) != TB_KIND_INTEGER)
        return fabs(number) <= most;
    return number < most + 1 && number >= (tb_dtypes[dtype].is_signed ? -most - 1 : 0);
}

/* The first input goes through the edges in turn. The others meet them at half of those places. */
static void plant_edges(const tb_call *call, int input, const input_choice *choice, bool is_first) {
    const tb_tensor *t = &call->inputs[input];
    int64_t count = tb_elements(t), step = tb_max(count / MOST_EDGES, LEAST_STEP) | 1;
    edge_value *edges = allocate(count / step + 1, sizeof *edges), *end = edges;
    int size = tb_dtype_size(t->dtype);
    for (int64_t n = 0, index = LEAST_STEP; index < count; n++, index += step) {
        uint64_t bits = random_at(input, n), turn = is_first ? (uint64_t)n : bits >> 1;
        double edge = tb_dtype_kind(t->dtype) == TB_KIND_INTEGER
                          ? WHOLE_EDGES[turn % COUNT_OF(WHOLE_EDGES)]
                          : REAL_EDGES[turn % COUNT_OF(REAL_EDGES)];
        bool is_within = !choice->range || (edge >= choice->range->a && edge <= choice->range->b);
        if (!(is_first || bits & 1) || !dtype_holds(t->dtype, edge) || !is_within)
            continue;
        *end = (edge_value){index, .stays = true};
        memcpy(&end++->before, element_at(t, index), size);
        tb_encode(tb_real(edge), TB_F64, t->dtype, element_at(t, index));
    }
    choice->judge_edges(call, edges, (int)(end - edges));
    for (const edge_value *e = edges; e < end; e++)
        if (!e->stays)
            memcpy(element_at(t, e->index), &e->before, size);
    free(edges);
}

static input_choice choose(const tb_call *call, const input_data *given, data_kind kind,
                           int input) {
    input_choice choice = {given && is_given(&given[input]) ? &given[input] : NULL, kind};
    if (front_of(call->op)->domain)
        front_of(call->op)->domain->narrow(call, input, &choice);
    return choice;
}

static bool fill_inputs(const tb_call *call, const input_data *given, data_kind kind, uint64_t seed,
                        int threads, tb_error *error) {
#pragma omp parallel num_threads(threads)
    for (int i = 0; i < call->input_count; i++) {
        input_choice choice = choose(call, given, kind, i);
        if (!choice.given)
            fill_part(call->inputs[i], i, choice.kind, seed);
    }
    for (int i = 0; i < call->input_count; i++) {
        input_choice choice = choose(call, given, kind, i);
        if (choice.given && !input_data_fill(choice.given, i, &call->inputs[i], error))
            return false;
        if (!choice.given && choice.range)
            data_confine(&call->inputs[i], choice.range, kind, random_at(seed, i));
    }
    const data_domain *domain = front_of(call->op)->domain;
    if (domain && kind == DATA_FINITE && !domain->can_prove(call, error))
        return false;
    for (int i = 0, planted = 0; i < call->input_count; i++) {
        input_choice choice = choose(call, given, kind, i);
        if (choice.judge_edges)
            plant_edges(call, i, &choice, !planted++);
    }
    return !domain || domain->complete(call, kind, seed, error);
}

/* DATA_EDGES has both signs too, and is kept even where the reference is often undefined. */
bool data_fill(const tb_call *call, const input_data *given, data_kind kind, uint64_t seed,
               int threads, tb_error *error) {
    static const data_kind stand_ins[] = {DATA_POSITIVE, DATA_EDGES};
    bool ok = fill_inputs(call, given, kind, seed, threads, error);
    for (size_t i = 0; kind == DATA_FINITE && i < COUNT_OF(stand_ins); i++)
        if (!ok && is_outside_domain(error))
            ok = fill_inputs(call, given, stand_ins[i], seed, threads, error);
    return ok;
}
