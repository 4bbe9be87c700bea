/* Seeded random calls under random configurations. Each must match the reference: bit for bit,
 * unless its operator has a tolerance. */
#include "tests/support/guarded.h"
#include "tests/support/unit.h"
#include "tiling/policies.h"

enum { CALLS = 800, MOST_INPUTS = 9 };

static bool one_in(generator *g, int n) {
    return random_between(g, 1, n) == 1;
}

/* Gives the tensor strides and storage: dense, or permuted, padded, strided and reversed. */
static char *lay_out(generator *g, tb_tensor *t, int slot, int64_t *bytes) {
    int order[TB_MAX_RANK] = {0};
    bool dense = one_in(g, 2), permuted = !dense && one_in(g, 2);
    for (int d = 0; d < t->rank; d++) {
        int other = permuted ? (int)random_between(g, 0, d) : d;
        order[d] = d;
        order[d] = order[other];
        order[other] = d;
    }
    int64_t stride = !dense && one_in(g, 3) ? random_between(g, 2, 3) : 1, first = 0, span = 1;
    for (int i = t->rank - 1; i >= 0; i--) {
        int d = order[i];
        bool reversed = !dense && one_in(g, 8);
        t->strides[d] = reversed ? -stride : stride;
        first += reversed ? (t->shape[d] - 1) * stride : 0;
        span += (t->shape[d] - 1) * stride;
        stride = stride * t->shape[d] + (!dense && one_in(g, 3));
    }
    *bytes = span * tb_dtype_size(t->dtype);
    char *storage = guarded(slot, *bytes, !one_in(g, 3));
    fill_awkwardly(g, t->dtype, storage, span);
    t->data = storage + first * tb_dtype_size(t->dtype);
    return storage;
}

static tb_tensor random_shape(generator *g, int64_t most_elements) {
    tb_tensor t = {.dtype = random_between(g, 0, TB_DTYPE_COUNT - 1),
                   .rank = (int)random_between(g, 0, one_in(g, 4) ? TB_MAX_RANK - 1 : 2)};
    for (int d = t.rank - 1; d >= 0; most_elements /= t.shape[d--]) {
        int64_t most = t.rank > 2 ? 4 : d && !one_in(g, 4) ? 70 : most_elements;
        t.shape[d] = one_in(g, 4) ? 1 << random_between(g, 0, 2) : random_between(g, 1, most);
        t.shape[d] = tb_min(t.shape[d], most_elements);
    }
    return t;
}

static tb_config random_config(generator *g, int isas) {
    int policies = 1;
    while (tb_policy_suits(tb_policy_at(policies), false))
        policies++;
    int64_t tile = one_in(g, 3) ? TB_TILE_AUTO : 16 * random_between(g, 1, one_in(g, 2) ? 8 : 600);
    return (tb_config){
        {&small_host, tb_policy_at((int)random_between(g, 0, policies - 1)), tile,
         (int)random_between(g, 1, one_in(g, 8) ? TB_MAX_CORES : 4), (int)random_between(g, 1, 2),
         random_between(g, TB_PATH_STAGED, TB_PATH_DIRECT)},
        one_in(g, 8) ? 3 : 1,
        random_between(g, TB_STORE_AUTO, TB_STORE_STREAMING),
        tb_isa_at((int)random_between(g, 0, isas - 1)),
        one_in(g, 2),
        one_in(g, 2),
    };
}

static int64_t random_order(generator *g, int rank) {
    int64_t digits = 0;
    for (int seen = 0; seen != (1 << rank) - 1;) {
        int axis = (int)random_between(g, 0, rank - 1);
        digits = seen >> axis & 1 ? digits : 10 * digits + axis;
        seen |= 1 << axis;
    }
    return digits;
}

static void set_attributes(generator *g, tb_call *call) {
    for (int a = 0; a < TB_MAX_ATTRS && call->op->attrs[a].name; a++) {
        int rank = call->inputs[0].rank;
        if (call->op->pieces)
            call->attrs[a] = tb_int(one_in(g, 2) ? -1 : random_between(g, -rank - 1, rank));
        else if (call->op->flags & TB_OP_DIM_AXIS)
            call->attrs[a] = tb_int(random_between(g, -rank, rank));
        else if (!strcmp(call->op->attrs[a].name, "approximate"))
            call->attrs[a] = tb_int(one_in(g, 2));
        else if (!strcmp(call->op->attrs[a].name, "order"))
            call->attrs[a] = tb_int(one_in(g, 3) ? -1 : random_order(g, rank));
        else if (one_in(g, 2))
            call->attrs[a] = one_in(g, 2) ? tb_int(random_between(g, -300, 300))
                                          : (tb_value){.re = random_unit(g) * 1e5, .im = -0.3};
    }
}

static bool run_random_call(generator *g, const tb_op *op, int isas) {
    int count = op->inputs     ? op->inputs
                : one_in(g, 2) ? 1 << random_between(g, 1, 3)
                               : (int)random_between(g, 1, MOST_INPUTS);
    tb_tensor full = random_shape(g, 6000 / count), inputs[MOST_INPUTS], out;
    while (!(op->dtypes & TB_SET(full.dtype)))
        full.dtype = random_between(g, 0, TB_DTYPE_COUNT - 1);
    char *storage = NULL;
    int64_t bytes = 0;
    for (int i = count - 1; i >= 0; i--) {
        inputs[i] = full;
        if (one_in(g, 2 * count))
            inputs[i].dtype = random_between(g, 0, TB_DTYPE_COUNT - 1);
        bool broadcast = op->inputs > 1 && one_in(g, 4);
        for (int d = 0; broadcast && d < full.rank; d++)
            inputs[i].shape[d] = one_in(g, 2) ? 1 : full.shape[d];
        storage = lay_out(g, &inputs[i], i, &bytes);
    }
    tb_call call;
    tb_error error;
    tb_call_init(&call, op, inputs, count);
    set_attributes(g, &call);
    if (!tb_call_infer(&call, &out, &error))
        return false;
    if (op->flags & TB_OP_IN_PLACE || (tb_kind_of(op)->broadcasts && one_in(g, 6))) {
        out = inputs[0];
    } else {
        out.dtype = one_in(g, 4) ? random_between(g, 0, TB_DTYPE_COUNT - 1) : out.dtype;
        storage = lay_out(g, &out, count, &bytes);
    }
    tb_config config = random_config(g, isas);
    return tb_call_bind(&call, &out, &error) && expect_reference(&call, &config, storage, bytes);
}

static void random_calls_give_the_reference(void **state) {
    (void)state;
    int isas = 1, ops = 1;
    while (tb_isa_at(isas))
        isas++;
    while (tb_op_at(ops))
        ops++;
    for (int o = 0; o < ops; o++) {
        if (!goes_by_elements(tb_op_at(o)))
            continue;
        generator g = {.seed = o};
        int calls = CALLS * (tb_op_at(o)->pieces ? 2 : 1), ran = 0;
        for (int i = 0; i < calls || (ran < calls / 5 && i < 10 * calls); i++)
            ran += run_random_call(&g, tb_op_at(o), isas);
        if (ran < calls / 5)
            fail_msg("only %d calls of %s could run", ran, tb_op_at(o)->name);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_calls_give_the_reference)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
