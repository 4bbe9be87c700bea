#include "bench/sources/ascendc/earlier_calls.h"

#include "tilebench/policy.h"

static int64_t longest_size(const tb_host_call *call) {
    int64_t longest = 0;
    for (const tb_host_tensor *t = call->tensors; t < call->tensors + call->input_count; t++)
        for (int d = 0; d < t->rank; d++)
            longest = tb_max(longest, t->shape[d]);
    return longest;
}

/* Equal sizes stay equal. The longest is the least likely to be fixed. */
static void change_sizes(tb_host_call *call, int64_t longest, int64_t to, int others_times) {
    for (tb_host_tensor *t = call->tensors; t < call->tensors + TB_HOST_TENSORS; t++)
        for (int64_t *size = t->shape; size < t->shape + t->rank; size++)
            *size = *size == longest ? to : *size > 1 ? *size * others_times : *size;
}

void choose_other_dtypes(const tb_host_prototype *p, const tb_host_call *call, int *dtypes) {
    const tb_host_param *first = p->params;
    int k = 0, count = p->input_count + p->output_count;
    while (k < first->dtype_count - 1 && tb_host_suits(p, k, call, count))
        k++;
    for (int i = 0; i < count; i++)
        dtypes[i] = p->params[i].dtypes[k < p->params[i].dtype_count ? k : 0];
}

static void change_attributes(tb_host_call *call) {
    for (tb_host_value *v = call->attrs; v < call->attrs + call->attr_count; v++) {
        if (v->type == TB_HOST_FLOAT)
            v->floats[0] = 2 * v->floats[0] + 1;
        else if (v->type == TB_HOST_BOOL)
            v->ints[0] = !v->ints[0];
        else if (v->type == TB_HOST_INT)
            v->ints[0] += v->ints[0] > 1 ? -1 : 1;
    }
}

void make_earlier_call(tb_host_call *call, call_history history, int place,
                       const int *other_dtypes) {
    int64_t longest = longest_size(call);
    if (history == AFTER_LARGER_CALLS) {
        change_sizes(call, longest, 2 * longest + place, 2 - place);
        return;
    }
    change_sizes(call, longest, longest / 16 + 1, 1);
    if (place)
        return;
    for (int i = 0; i < call->input_count + call->output_count; i++)
        call->tensors[i].dtype = other_dtypes[i];
    change_attributes(call);
}
