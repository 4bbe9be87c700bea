/* Says what is wrong with an Ascend C kernel's outputs, and which call made them. */
#include <inttypes.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/data/bin_file.h"
#include "bench/trial/front_ascendc.h"

/* The generator's own InferShape gives the output the input's shape, whatever the kernel writes. */
void suggest_output_shape(trial *t) {
    int64_t written = state_of(t)->outcome.counts.bytes_out;
    if (!strcmp(t->diagnostic.fault.name, "gap") && !t->diagnostic.hint && !is_compared(t, 0) &&
        t->workload.shapes.count <= t->call.input_count &&
        2 * written < t->footprint.bytes_written && tb_same_shape(&t->call.out, t->call.inputs))
        t->diagnostic.hint = "InferShape copies the input's shape to the output; if that is wrong, "
                             "add the output's to --shape, as in MxN+M";
}

/* As "; that is z[1, 5], where x is 2 and y is 3", of the inputs that have the output's shape. */
static char *describe_place(const tb_call *call, const mismatch *m, const char *name) {
    enum { MOST_INPUTS_SHOWN = 4 };
    const tb_tensor *out = tb_output(call, m->output);
    autofree char *place = NULL, *inputs = NULL;
    for (int64_t d = 0, below = tb_elements(out); out->rank > 1 && d < out->rank; d++) {
        below /= out->shape[d];
        append_text(&place, ", ", "%" PRId64, m->index / below % out->shape[d]);
    }
    for (int i = 0; i < tb_min(call->input_count, MOST_INPUTS_SHOWN); i++) {
        const tb_tensor *in = &call->inputs[i];
        bool is_written = false;
        for (int o = 0; o < tb_output_count(call); o++)
            is_written |= tb_output(call, o)->data == in->data;
        if (tb_same_shape(in, out) && !is_written)
            append_text(&inputs, " and ", "%s is %s", operand_name(call, i),
                        tb_show_element(in->dtype, element_at(in, m->index)).text);
    }
    char *text = place ? format_text("; that is %s[%s]", name, place) : format_text("%s", "");
    if (inputs)
        append_text(&text, "", "%s %s", place ? ", where" : "; there", inputs);
    return text;
}

void explain_wrong_element(trial *t, const run *r) {
    if (are_excused(&t->mismatches, &t->criteria))
        return;
    mismatch *m = t->mismatches.first;
    const char *name = operand_name(&t->call, t->call.input_count + m->output);
    autofree char *place = describe_place(&t->call, m, name);
    const tb_diagnostic *blamed = &state_of(t)->outcome.blamed;
    bool blames = r->mode == RUN_CHECKED && trial_prepare(t, r) &&
                  (launch_seeking(t, r, m) || t->only_races) && blamed->fault.name;
    tb_error wrong, *detail = found_fault(t, "wrong-result", NULL);
    if (is_compared(t, m->output))
        tb_fail(&wrong, "element %" PRId64 " of %s is %s%s%s, but the reference gives %s", m->index,
                name, m->actual.text, r->change ? " " : "", r->change ? r->change : "",
                m->expected.text);
    else
        tb_fail(&wrong, "element %" PRId64 " of %s is %s %s, but %s with %s", m->index, name,
                m->actual.text, r->change ? r->change : "now", m->expected.text,
                state_of(t)->first_flags);
    if (t->mismatches.bias)
        tb_fail(&wrong,
                "%s is rounded with a bias: its mean signed error is %+.2f steps of its dtype",
                name, t->mismatches.bias);
    if (blames) {
        t->diagnostic = *blamed;
        m->core = blamed->fault.core;
    }
    if (!t->diagnostic.hint && r->data == DATA_LARGE && t->mismatches.non_finite)
        t->diagnostic.hint = "a step may overflow its dtype; compute it in f32, or bound the "
                             "inputs with the spec's ranges";
    const char *more = blames ? blamed->fault.detail.message : "";
    tb_fail(detail, "%s%s%s%s", wrong.message, *more ? ": " : "", more,
            t->mismatches.bias ? "" : place);
}

/* Only a raw pointer can get there. */
void explain_raw_write(trial *t, int operand, int64_t offset) {
    const tb_tensor *tensor = operand_at(&t->call, operand);
    int64_t size = tb_dtype_size(tensor->dtype);
    tb_fail(found_fault(t, "out-of-bounds", NULL),
            "a raw pointer writes element %" PRId64 " of %s, which has %" PRId64,
            (offset & -size) / size, operand_name(&t->call, operand), tb_elements(tensor));
}
