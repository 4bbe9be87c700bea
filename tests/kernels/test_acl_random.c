/* Seeded random aclnn calls against the scalar reference. All tensors of a call lie in one block
 * of memory, often on top of one another, and the whole block is compared afterwards. */
#include <inttypes.h>
#include <stdlib.h>

#include "kernels/tensor/reference.h"
#include "tests/support/aclnn.h"
#include "tests/support/guarded.h"
#include "tests/support/unit.h"

enum { CALLS = 12000, MOST_INPUTS = 5, BLOCK = 16 << 20 };

typedef struct {
    generator g;
    int64_t used; /* of the block */
    bool crowded; /* tensors may overlap */
} scene;

static char block[BLOCK], expected[BLOCK], result[BLOCK];

static bool one_in(scene *s, int n) {
    return !random_between(&s->g, 0, n - 1);
}

static tb_dtype draw_dtype(scene *s, uint32_t set) {
    for (;;) {
        tb_dtype dtype = random_between(&s->g, 0, TB_DTYPE_COUNT - 1);
        /* A bool that another tensor lay over would be neither 0 nor 1. */
        if (set & TB_SET(dtype) && !(s->crowded && dtype == TB_BOOL))
            return dtype;
    }
}

static tb_tensor draw_shape(scene *s, int max_rank) {
    static const int longest[] = {0, 300, 30, 9, 5, 3, 3, 2, 2};
    if (one_in(s, 400)) /* enough for several tiles and threads */
        return (tb_tensor){.rank = 2, .shape = {random_between(&s->g, 90, 140), 161}};
    tb_tensor t = {.rank = random_between(&s->g, 0, one_in(s, 3) ? max_rank : 3)};
    for (int d = 0; d < t.rank; d++)
        t.shape[d] = one_in(s, 100) ? 0 : random_between(&s->g, 1, longest[t.rank]);
    return t;
}

static tb_tensor narrow(scene *s, tb_tensor t) {
    int dropped = random_between(&s->g, 0, t.rank);
    t.rank -= dropped;
    for (int d = 0; d < t.rank; d++)
        t.shape[d] = one_in(s, 3) ? 1 : t.shape[d + dropped];
    return t;
}

/* Gives the tensor strides, a place in the block and values. */
static void lay_out(scene *s, tb_tensor *t, bool may_repeat) {
    int order[TB_MAX_RANK] = {0}, size = tb_dtype_size(t->dtype);
    bool plain = one_in(s, 2);
    for (int i = 0; i < t->rank; i++) {
        int j = plain ? i : random_between(&s->g, 0, i);
        order[i] = order[j];
        order[j] = t->rank - 1 - i;
    }
    int64_t span = 1, below = 0;
    for (int i = 0; i < t->rank; i++) {
        int d = order[i];
        int64_t step = span + (!plain && one_in(s, 3)), last = tb_max(t->shape[d] - 1, 0);
        int direction = plain ? 1 : may_repeat && one_in(s, 8) ? 0 : one_in(s, 6) ? -1 : 1;
        t->strides[d] = direction * step;
        span += direction ? step * last : 0;
        below += direction < 0 ? step * last : 0;
    }
    int64_t start = s->crowded ? random_between(&s->g, 0, s->used) : s->used;
    start = one_in(s, 8) ? start : tb_round_up(start, size); /* any address will do */
    s->used = tb_max(s->used, start + span * size);
    assert_true(s->used < BLOCK - 64);
    fill_awkwardly(&s->g, t->dtype, block + start, span);
    t->data = block + start + below * size;
}

static void expect_in_block(const tb_call *call) {
    const tb_tensor *out = &call->out;
    int64_t count = tb_elements(out), size = tb_dtype_size(out->dtype);
    for (int64_t i = 0; i < count; i++) {
        int64_t at = (char *)out->data - block;
        for (int64_t d = out->rank - 1, rest = i; d >= 0; rest /= out->shape[d--])
            at += rest % out->shape[d] * out->strides[d] * size;
        if (tb_first_difference(out->dtype, block + at, result + i * size, 1) >= 0)
            fail_msg("%s in %s to %s: element %" PRId64 " is %s, not %s", call->op->name,
                     tb_dtype_name(call->dtype), tb_show_shape(out).text, i,
                     tb_show_element(out->dtype, block + at).text,
                     tb_show_element(out->dtype, result + i * size).text);
        memcpy(expected + at, block + at, size);
    }
}

/* Draws the inputs; a scalar has self's dtype. test_acl_values.c mixes the two. */
static tb_call draw_inputs(scene *s, form f, tb_tensor *inputs) {
    const tb_op *op = tb_op_find(f == STACK        ? "stack"
                                 : f >= NAN_TO_NUM ? "nan_to_num"
                                 : f >= LE_TENSOR  ? "less_equal"
                                                   : "add");
    int count = op->inputs ? op->inputs : random_between(&s->g, 1, MOST_INPUTS);
    tb_tensor shape = draw_shape(s, TB_MAX_RANK - (f == STACK));
    for (int i = 0; i < count; i++) {
        bool written = !i && works_in_place(f), scalar = i && takes_scalar(f);
        bool broadcast = takes_other(f) && !written && one_in(s, 3);
        inputs[i] = scalar ? (tb_tensor){0} : broadcast ? narrow(s, shape) : shape;
        inputs[i].dtype =
            scalar || (i && !one_in(s, 3)) ? inputs->dtype : draw_dtype(s, op->dtypes);
        lay_out(s, &inputs[i], !written);
    }
    tb_call call;
    tb_call_init(&call, op, inputs, count);
    return call;
}

static void draw_attrs(scene *s, tb_call *call, arguments *a) {
    if (a->form == STACK) {
        a->dim = random_between(&s->g, -call->inputs->rank - 1, call->inputs->rank);
        call->attrs[0] = tb_int(a->dim);
    } else if (a->form >= NAN_TO_NUM) {
        fill_awkwardly(&s->g, TB_F32, a->numbers, 3);
        for (int i = 0; i < 3; i++)
            call->attrs[i] = tb_real(a->numbers[i]);
    } else if (a->form < LE_TENSOR) {
        bool floating = tb_dtype_kind(call->inputs->dtype) >= TB_KIND_FLOATING && one_in(s, 2);
        tb_value alpha = floating ? tb_real((float)(random_unit(&s->g) * 4 - 2))
                                  : tb_int(one_in(s, 2) ? 1 : random_between(&s->g, -3, 3));
        call->attrs[0] = alpha;
        a->alpha = floating ? REAL(alpha.re) : WHOLE(alpha.i);
    }
}

static void make_handles(const tb_call *call, arguments *a) {
    const tb_tensor *last = &call->inputs[call->input_count - 1];
    const aclTensor *listed[MOST_INPUTS];
    for (int i = 0; i < call->input_count; i++)
        listed[i] = handle_of(&call->inputs[i]);
    a->list = aclCreateTensorList(listed, call->input_count);
    a->self = handle_of(call->inputs);
    a->other = handle_of(last);
    a->out = handle_of(&call->out);
    a->scalar = aclCreateScalar(last->data, acl_type_of[last->dtype]);
}

/* False if the draw has no promotion or no cast. */
static bool try_call(uint64_t seed) {
    scene s = {.g = {.seed = seed}};
    s.crowded = one_in(&s, 3);
    arguments a = {.form = seed % FORMS};
    tb_tensor inputs[MOST_INPUTS], out;
    tb_call call = draw_inputs(&s, a.form, inputs);
    draw_attrs(&s, &call, &a);

    tb_error error;
    bool bound = tb_call_infer(&call, &out, &error);
    if (bound && works_in_place(a.form)) {
        out = inputs[0];
    } else if (bound) {
        if (call.op->inputs != 1 && one_in(&s, 3))
            out.dtype = draw_dtype(&s, call.op->dtypes);
        lay_out(&s, &out, false);
    }
    if (!bound || !tb_call_bind(&call, &out, &error)) {
        destroy_arguments(a);
        return false;
    }

    tb_reference(&call, 0, tb_elements(&out), result);
    memcpy(expected, block, s.used + 64);
    make_handles(&call, &a);
    if (call_once(a))
        fail_msg("seed %" PRIu64 ": %s", seed, aclGetRecentErrMsg());
    expect_in_block(&call);
    assert_true(!memcmp(expected, block, s.used + 64));
    return true;
}

static void agree_with_the_reference(void **state) {
    (void)state;
    int made = 0;
    for (int seed = 0; seed < CALLS; seed++)
        made += try_call(seed);
    assert_in_range(made, CALLS * 3 / 4, CALLS);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(agree_with_the_reference)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
