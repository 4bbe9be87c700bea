/* --shape, for every built-in operator. A call that binds must have a footprint that adds up. */
#include "bench/axes/axes.h"
#include "bench/base/memory.h"
#include "bench/trial/trial.h"
#include "tests/fuzz/harness.h"

enum { MOST_BOUND = 64 };

static bool has_letters(const workload *w) {
    for (int i = -1; i < w->shapes.count; i++) {
        const extents *shape = i < 0 ? &w->shape : &w->shapes.each[i];
        for (int d = 0; d < shape->rank; d++)
            if (shape->sizes[d] < 0)
                return true;
    }
    return false;
}

bool read_and_use(FILE *stream, tb_error *error) {
    autofree char *text = text_of(stream);
    axes a = {.takes_letters = true};
    bool ok = axis_parse(&a, AXIS_OP, "add,stack,softmax,layer_norm,transpose", error) &&
              axis_parse(&a, AXIS_SHAPE, text, error) && axes_expand(&a, error);
    for (size_t i = 0; ok && i < a.workload_count && i < MOST_BOUND; i++) {
        tb_footprint f;
        if (!has_letters(&a.workloads[i]) && workload_footprint(&a.workloads[i], &f, error))
            require(f.elements >= 0 && f.bytes_read >= 0 && f.bytes_written >= f.elements,
                    "a footprint that has not overflowed");
    }
    axes_free(&a);
    return ok;
}
