/* The functions by which tilebench reaches an operator's host code. op_def.h includes this last. */
#ifndef TILEBENCH_ASCENDC_HOST_ENTRY_H
#define TILEBENCH_ASCENDC_HOST_ENTRY_H

#include "op_def.h"

namespace tb_host {

/* Makes `described` this operator's. A program may use several from one source, in any order. */
inline const entry &define(const char *op) {
    static char problem_of_source[sizeof described.problem];
    static const entry *current;
    entry &found = find(op);
    if (current == &found)
        return found;
    if (current) { /* the first touches as few pages as it can: each task loads the library anew */
        memset(&described, 0, offsetof(tb_host_prototype, struct_count));
        strcpy(described.problem, problem_of_source);
    } else {
        strcpy(problem_of_source, described.problem);
    }
    current = &found;
    if (found.define)
        found.define(op);
    return found;
}

inline void describe(const char *op, tb_host_prototype *prototype) {
    if (!define(op).tile)
        set_text(described.problem, "it sets no tiling function");
    *prototype = described;
}

/* It chooses among the combinations that have the inputs' dtypes, as a caller could. */
inline void infer_dtypes(const entry &op, tb_host_call *call) {
    int choices = 0, combinations = tb_host_combinations(&described);
    for (int k = 0; k < combinations; k++)
        choices += tb_host_suits(&described, k, call, call->input_count);
    gert::InferDataTypeContext context(op.name, *call);
    if (choices < 2 || op.infer_dtypes(&context) != ge::GRAPH_SUCCESS)
        return;
    tb_host_call inferred = *call;
    for (int i = 0; context.GetOutputDesc(i); i++)
        inferred.tensors[call->input_count + i].dtype = context.GetOutputDataType(i);
    for (int k = 0; k < combinations; k++)
        if (tb_host_suits(&described, k, &inferred, call->input_count + call->output_count))
            *call = inferred;
}

inline bool infer(const char *name, tb_host_call *call, int *missing) {
    const entry &op = define(name);
    missing_dimension = missing, complaint = call->complaint;
    if (op.infer_dtypes && !call->has_output_dtypes)
        infer_dtypes(op, call);
    gert::InferShapeContext context(name, *call);
    /* One that wants more outputs than there are was copied from elsewhere. aclnn never calls it.
     */
    if (op.infer && context.GetOutputDesc(0) && op.infer(&context) != ge::GRAPH_SUCCESS)
        return context.tb_misses_an_output;
    for (int i = 0; context.GetOutputDesc(i); i++) {
        const gert::Shape &shape = *context.GetOutputShape(i);
        tb_host_tensor &output = call->tensors[call->input_count + i];
        output.rank = shape.tb_is_set() ? int(shape.GetDimNum()) : -1;
        for (int d = 0; d < TB_HOST_RANK; d++)
            output.shape[d] = shape[d];
    }
    return true;
}

inline bool tile(const char *name, const tb_host_call *call, tb_host_tiling *tiling, int *missing) {
    const entry &op = define(name);
    missing_dimension = missing, complaint = tiling->complaint;
    chip_at_hand = call->chip, latest_matmul = &tiling->matmul;
    void *info = op.parse ? op.new_compile_info() : nullptr;
    gert::TilingParseContext parsing(name, *call, info);
    gert::TilingContext context(name, *call, *tiling, info);
    bool accepted = (!op.parse || op.parse(&parsing) == ge::GRAPH_SUCCESS) &&
                    op.tile(&context) == ge::GRAPH_SUCCESS;
    latest_matmul = nullptr;
    tiling->workspace_bytes = *context.GetWorkspaceSizes(1);
    if (info)
        op.delete_compile_info(info);
    return accepted;
}

extern "C" {
__attribute__((weak, visibility("default")))
tb_host_functions tb_host_entry = {describe, infer, tile};
}

} // namespace tb_host

#endif
