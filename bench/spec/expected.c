/* From the numbers that a reference in Python gives, to what an output should hold. */
#include <math.h>

#include "bench/data/bin_file.h"
#include "bench/data/data.h"
#include "bench/spec/spec.h"
#include "kernels/tensor/reference.h"

enum { RUN = 256, HELD_BY_ALL_FLOATS = 65504 };

static bool fits_integer(tb_value value, tb_dtype from, tb_dtype to) {
    if (tb_dtype_kind(from) != TB_KIND_INTEGER)
        return dtype_holds(to, trunc(value.re));
    tb_value stored = tb_convert(value, from, to);
    return stored.i == value.i && (stored.re < 0) == (value.re < 0);
}

/* A NaN or an infinity is asked for where the spec made it on purpose, or passed it on. */
static double scale_of(const spec_answer *answer, tb_value value, tb_dtype from, tb_dtype to) {
    double size = value.im != 0 ? hypot(value.re, value.im) : fabs(value.re);
    if (to == TB_BOOL)
        return size;
    if (tb_dtype_kind(to) == TB_KIND_INTEGER)
        return fits_integer(value, from, to) ? size : NOT_JUDGED;
    if (isfinite(size))
        return dtype_holds(to, size) ? size : NOT_JUDGED;
    return answer->is_undefined ? NOT_JUDGED : answer->inputs_are_finite ? size : ANY_NON_FINITE;
}

void spec_expected(const spec_answer *answer, const tb_call *call, int output, int part, int parts,
                   tb_expected_sink *sink) {
    const tb_tensor *from = &answer->outputs[output];
    tb_dtype dtype = tb_output(call, output)->dtype;
    int64_t total = tb_elements(from), share = tb_ceil_div(total, parts);
    bool are_reals = from->dtype == TB_F64 && tb_dtype_kind(dtype) == TB_KIND_FLOATING;
    double scales[RUN], elements[2 * RUN];
    tb_expected run = {output, part * share, 1, 0, elements, scales};
    for (int64_t end = tb_min(run.first + share, total);
         (run.count = tb_min(RUN, end - run.first)) > 0; run.first += RUN) {
        const double *reals = are_reals ? element_at(from, run.first) : NULL;
        if (reals)
            tb_encode_reals(reals, run.count, dtype, elements);
        for (int64_t n = 0; n < run.count; n++) {
            if (reals && (scales[n] = fabs(reals[n])) <= HELD_BY_ALL_FLOATS)
                continue;
            tb_value value = tb_decode(from->dtype, element_at(from, run.first + n));
            scales[n] = scale_of(answer, value, from->dtype, dtype);
            tb_encode(value, from->dtype, dtype, (char *)elements + n * tb_dtype_size(dtype));
        }
        sink->take(sink, &run);
    }
}

bool spec_fits(const spec_answer *answer, const tb_call *call, int output, tb_error *why_not) {
    const tb_tensor *given = &answer->outputs[output], *out = tb_output(call, output);
    if (given->rank < 0)
        return tb_fail(why_not, "the reference gives None for output %d", output);
    return tb_elements(given) == tb_elements(out) ||
           tb_fail(why_not, "the reference gives the shape %s, but output %d has %s",
                   tb_show_shape(given).text, output, tb_show_shape(out).text);
}
