#include "bench/cli/show_call.h"

#include <inttypes.h>

#include "bench/base/memory.h"
#include "bench/base/table.h"
#include "bench/base/text.h"

enum { SHOWN_INPUTS = 3 };

char *call_text(const workload *w, shape_list out_shapes) {
    tb_call call;
    workload_start_call(w, &call);
    char *text = format_text("%s", w->op->name);
    for (int i = 0; i < tb_min(call.input_count, SHOWN_INPUTS); i++)
        append_text(&text, i ? ", " : " ", "%s %s", tb_dtype_name(call.inputs[i].dtype),
                    tb_show_shape(&call.inputs[i]).text);
    if (call.input_count > SHOWN_INPUTS)
        append_text(&text, " ", "and %d more", call.input_count - SHOWN_INPUTS);
    for (int i = 0; i < out_shapes.count; i++)
        append_text(&text, i ? ", " : " -> ", "%s %s", tb_dtype_name(w->out_dtypes.each[i]),
                    show_extents(&out_shapes.each[i]).text);
    call_free(&call);
    return text;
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

void show_mismatches(const mismatches *found, const tb_call *call) {
    if (!found->count)
        return;
    table t = {.align = "lrlrrrr"};
    table_row(&t, "\telement\tposition\tcore\ttile\tactual\texpected");
    for (int i = 0; i < tb_min(found->count, SHOWN_MISMATCHES); i++) {
        const mismatch *m = &found->first[i];
        char core[16] = "any", tile[24] = "-", output[24] = "";
        if (call->more_count)
            snprintf(output, sizeof output, "  output %d", m->output);
        if (m->core >= 0)
            snprintf(core, sizeof core, "%d", m->core);
        else if (m->tile < 0) /* its owner is not known */
            strcpy(core, "-");
        if (m->tile >= 0)
            snprintf(tile, sizeof tile, "%" PRId64, m->tile);
        table_row(&t, "%s\t%" PRId64 "\t%s\t%s\t%s\t%s\t%s", output, m->index,
                  position_of(tb_output(call, m->output), m->index).text, core, tile,
                  m->unwritten ? "unwritten" : m->actual.text, m->expected.text);
    }
    table_print(&t, stdout);
}
