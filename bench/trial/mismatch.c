#include "bench/trial/mismatch.h"

#include <inttypes.h>
#include <math.h>

#include "bench/base/memory.h"
#include "bench/base/table.h"
#include "bench/base/text.h"
#include "bench/trial/operands.h"
#include "tiling/check.h"

static bool is_finite(tb_value v) {
    return isfinite(v.re) && isfinite(v.im);
}

/* Integers are subtracted exactly, as doubles cannot tell large neighbours apart. */
static double distance(tb_dtype dtype, tb_value a, tb_value b) {
    if (tb_dtype_kind(dtype) >= TB_KIND_FLOATING)
        return hypot(a.re - b.re, a.im - b.im);
    uint64_t x = a.i, y = b.i;
    return (double)((dtype == TB_U64 ? x > y : a.i > b.i) ? x - y : y - x);
}

static bool is_tolerated(tb_dtype dtype, tb_value actual, tb_value expected, tolerance t) {
    return (t.absolute > 0 || t.relative > 0) && dtype != TB_BOOL && is_finite(actual) &&
           is_finite(expected) &&
           distance(dtype, actual, expected) <=
               t.absolute + t.relative * hypot(expected.re, expected.im);
}

static bool is_poison(const unsigned char *element, int size) {
    while (size && element[size - 1] == POISON)
        size--;
    return !size;
}

void find_mismatches(const tb_tensor *out, const void *expected, tolerance t, const tb_plan *plan,
                     mismatches *found) {
    tb_dtype dtype = out->dtype;
    int size = tb_dtype_size(dtype);
    *found = (mismatches){.elements = tb_elements(out)};
    int64_t start = tb_first_difference(dtype, out->data, expected, found->elements);
    for (int64_t i = start; start >= 0 && i < found->elements; i++) {
        const unsigned char *got = (const unsigned char *)out->data + i * size;
        const unsigned char *wanted = (const unsigned char *)expected + i * size;
        if (tb_first_difference(dtype, got, wanted, 1) < 0)
            continue;
        tb_value a = tb_decode(dtype, got), b = tb_decode(dtype, wanted);
        if (is_tolerated(dtype, a, b, t))
            continue;
        /* A single byte is too likely to equal the poison by chance. */
        bool unwritten = (size > 1 || dtype == TB_BOOL) && is_poison(got, size);
        found->unwritten += unwritten;
        found->non_finite += !is_finite(a) || !is_finite(b);
        if (found->count++ >= SHOWN_MISMATCHES)
            continue;
        mismatch *m = &found->first[found->count - 1];
        *m = (mismatch){.index = i,
                        .actual = tb_show_element(dtype, got),
                        .expected = tb_show_element(dtype, wanted),
                        .unwritten = unwritten};
        tb_plan_owner(plan, i, &m->core, &m->tile);
        if (plan->dynamic) { /* its tiles are counted over all cores */
            m->core = -1;
            m->tile = i / tb_plan_tile(plan);
        }
    }
}

char *mismatches_text(const mismatches *found) {
    char *text = format_text("%" PRId64 " of %" PRId64 " elements %s", found->count,
                             found->elements, found->count == 1 ? "differs" : "differ");
    if (found->non_finite)
        append_text(&text, ", ", "%" PRId64 " in a NaN or an infinity", found->non_finite);
    if (found->unwritten)
        append_text(&text, ", ", "%" PRId64 " never written", found->unwritten);
    return text;
}

static tb_shape_text position_of(const tb_tensor *out, int64_t index) {
    tb_tensor position = *out;
    for (int d = out->rank - 1; d >= 0; index /= out->shape[d--])
        position.shape[d] = index % out->shape[d];
    return tb_show_shape(&position);
}

void mismatches_print(const mismatches *found, const tb_tensor *out, FILE *stream) {
    if (!found->count)
        return;
    table t = {.align = "lrlrrrr"};
    table_row(&t, "\telement\tposition\tcore\ttile\tactual\texpected");
    for (int i = 0; i < tb_min(found->count, SHOWN_MISMATCHES); i++) {
        const mismatch *m = &found->first[i];
        char core[16] = "any";
        if (m->core >= 0)
            snprintf(core, sizeof core, "%d", m->core);
        table_row(&t, "\t%" PRId64 "\t%s\t%s\t%" PRId64 "\t%s\t%s", m->index,
                  position_of(out, m->index).text, core, m->tile,
                  m->unwritten ? "unwritten" : m->actual.text, m->expected.text);
    }
    table_print(&t, stream);
}
