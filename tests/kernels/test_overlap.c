/* The overlap searches against marking every byte. On views this small they must be exact. */
#include "bench/base/random.h"
#include "kernels/tensor/overlap.h"
#include "tests/support/unit.h"

enum { BYTES = 4096, TRIALS = 20000 };
static char memory[BYTES];

static tb_tensor draw_view(generator *g) {
    static const tb_dtype dtypes[] = {TB_U8, TB_F16, TB_F32, TB_F64};
    tb_tensor view = {.data = memory + BYTES / 2 + random_between(g, -40, 40)};
    view.dtype = dtypes[random_between(g, 0, 3)];
    view.rank = random_between(g, 0, 3);
    for (int d = 0; d < view.rank; d++) {
        view.shape[d] = random_between(g, 1, 4);
        view.strides[d] = random_between(g, -12, 20);
    }
    return view;
}

/* True if it meets a byte that is marked already. */
static bool mark(const tb_tensor *view, bool *marks, bool leave_marks) {
    bool met = false;
    int size = tb_dtype_size(view->dtype);
    for (int64_t i = 0; i < tb_elements(view); i++) {
        int64_t at = (char *)view->data - memory;
        for (int64_t d = 0, rest = i; d < view->rank; rest /= view->shape[d++])
            at += rest % view->shape[d] * view->strides[d] * size;
        for (int byte = 0; byte < size; byte++) {
            met |= marks[at + byte];
            marks[at + byte] |= leave_marks;
        }
    }
    return met;
}

static void agree_with_marking(void **state) {
    (void)state;
    generator g = {.seed = 1};
    int shared = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        bool marks[BYTES] = {0};
        tb_tensor a = draw_view(&g), b = draw_view(&g);
        assert_int_equal(tb_overlaps_itself(&a), mark(&a, marks, true));
        assert_int_equal(tb_may_overlap(&a, &b), mark(&b, marks, false));
        shared += tb_may_overlap(&a, &b);
    }
    assert_in_range(shared, TRIALS / 10, TRIALS * 9 / 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(agree_with_marking)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
