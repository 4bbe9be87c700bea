#include "bench/trial/verify.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "kernels/tensor/reference.h"
#include "tiling/check.h"

enum { CHUNK_BYTES = 16384, WIDEST = 16 };

/* Two, because instruction sets may differ in their NaNs' payloads. 0 stands for none. */
struct accepted {
    uint64_t hashes[2];
};

typedef struct {
    int64_t index;
    char actual[WIDEST], expected[WIDEST];
} mismatch;

static int64_t chunk_elements(const tb_tensor *out) {
    return CHUNK_BYTES / tb_dtype_size(out->dtype);
}

static int64_t chunk_count(const tb_tensor *out) {
    return tb_ceil_div(tb_elements(out), chunk_elements(out));
}

void verifier_start(verifier *v, operands *o) {
    *v = (verifier){o, allocate(chunk_count(&o->call->out), sizeof *v->chunks), false, -1};
}

void verifier_free(verifier *v) {
    free(v->chunks);
    *v = (verifier){0};
}

static unsigned char *guard_of(const tb_tensor *out, bool after) {
    return (unsigned char *)out->data + (after ? view_span(out) : -GUARD_BYTES);
}

void guards_arm(const tb_tensor *out) {
    memset(guard_of(out, false), POISON, GUARD_BYTES);
    memset(guard_of(out, true), POISON, GUARD_BYTES);
}

void verifier_arm(verifier *v, int threads) {
    const tb_call *call = v->operands->call;
    if (!v->inputs_ready)
        operands_fill(v->operands, DATA_AWKWARD, threads);
    v->inputs_ready = !(call->op->flags & TB_OP_IN_PLACE);
    operands_poison(v->operands, threads);
    guards_arm(&call->out);
}

/* Sets `found` only if an element differs. */
static void compare_chunk(const verifier *v, int64_t chunk, mismatch *found) {
    const tb_call *call = v->operands->call;
    const tb_tensor *out = &call->out;
    int64_t size = tb_dtype_size(out->dtype), first = chunk * chunk_elements(out);
    int64_t count = tb_min(chunk_elements(out), tb_elements(out) - first);
    uint64_t actual[CHUNK_BYTES / sizeof(uint64_t)], expected[COUNT_OF(actual)];
    view_read(out, first, count, actual);

    uint64_t hash = hash_bytes(0, actual, count * size), *known = v->chunks[chunk].hashes;
    if (hash && (hash == known[0] || hash == known[1]))
        return;

    bool in_place = call->op->flags & TB_OP_IN_PLACE;
    if (in_place) { /* the reference needs the input that the output has replaced */
        data_make(DATA_AWKWARD, v->operands->seed, 0, out->dtype, first, count, expected);
        view_write(out, first, count, expected);
    }
    tb_reference(call, first, count, expected);
    int64_t at = tb_first_difference(out->dtype, actual, expected, count);
    if (at < 0) {
        known[1] = known[0];
        known[0] = hash;
        return;
    }
    found->index = first + at;
    memcpy(found->actual, (char *)actual + at * size, size);
    memcpy(found->expected, (char *)expected + at * size, size);
}

static mismatch first_mismatch(const verifier *v, int threads) {
    int64_t chunks = chunk_count(&v->operands->call->out);
    mismatch first = {.index = INT64_MAX};
#pragma omp parallel num_threads(threads)
    {
        mismatch own = {.index = INT64_MAX};
#pragma omp for schedule(static) nowait
        for (int64_t chunk = 0; chunk < chunks; chunk++)
            if (own.index == INT64_MAX)
                compare_chunk(v, chunk, &own);
#pragma omp critical
        if (own.index < first.index)
            first = own;
    }
    return first;
}

bool guards_hold(const tb_tensor *out, tb_error *difference) {
    for (int after = 0; after < 2; after++)
        for (int i = 0; i < GUARD_BYTES; i++)
            if (guard_of(out, after)[i] != POISON)
                return tb_fail(difference, "wrote %s of the output",
                               after ? "past the end" : "before the start");
    return true;
}

static bool elements_agree(verifier *v, const tb_plan *plan, int threads, tb_error *difference) {
    mismatch m = first_mismatch(v, threads);
    v->first_wrong = m.index == INT64_MAX ? -1 : m.index;
    if (v->first_wrong < 0)
        return true;
    char owner[64] = "";
    if (plan) {
        int core;
        int64_t tile;
        tb_plan_owner(plan, m.index, &core, &tile);
        snprintf(owner, sizeof owner, " (core %d, tile %" PRId64 ")", core, tile);
    }
    tb_dtype dtype = v->operands->call->out.dtype;
    return tb_fail(difference, "element %" PRId64 "%s is %s, but the reference gives %s", m.index,
                   owner, tb_show_element(dtype, m.actual).text,
                   tb_show_element(dtype, m.expected).text);
}

bool verifier_check(verifier *v, const tb_plan *plan, int threads, tb_error *difference) {
    bool right = elements_agree(v, plan, threads, difference) &&
                 guards_hold(&v->operands->call->out, difference);
    v->inputs_ready &= right; /* a faulty kernel may have written anywhere */
    return right;
}
