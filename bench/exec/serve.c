#include "bench/exec/serve.h"

#include "bench/base/json.h"
#include "bench/base/memory.h"
#include "bench/exec/python_call.h"
#include "kernels/acl/handles.h"
#include "kernels/tensor/dtype.h"

static void reply(FILE *replies, json_t *line) {
    json_dumpf(line, replies, JSON_COMPACT);
    fputc('\n', replies);
    json_decref(line);
}

static bool reply_error(FILE *replies, const char *kind, const char *message) {
    reply(replies, json_pack("{ss so}", "error", kind, "message", text_to_json(message)));
    return false;
}

static bool succeeds(aclnnStatus status, FILE *replies) {
    switch (status) {
    case ACLNN_SUCCESS: return true;
    case ACL_ERROR_RT_AICORE_EXCEPTION: return reply_error(replies, "fault", aclGetRecentErrMsg());
    case ACLNN_ERR_PARAM_INVALID:
    case ACLNN_ERR_INNER_TILING_ERROR: return reply_error(replies, "refused", aclGetRecentErrMsg());
    default: return reply_error(replies, "unable", aclGetRecentErrMsg());
    }
}

static aclnnStatus launch(tb_operator *op, const tb_argument *arguments) {
    uint64_t bytes;
    aclOpExecutor *executor;
    void *workspace = NULL;
    aclnnStatus status = tb_operator_prepare(op, arguments, &bytes, &executor);
    if (!status && bytes)
        status = aclrtMalloc(&workspace, bytes, ACL_MEM_MALLOC_NORMAL_ONLY);
    status = status ? status : tb_operator_run(workspace, bytes, executor, NULL);
    if (workspace)
        aclrtFree(workspace);
    return status;
}

/* As NumPy and PyTorch spell it. */
static const char *python_dtype(aclDataType type) {
    tb_dtype dtype = 0;
    while (tb_acl_type(dtype) != type && dtype < TB_DTYPE_COUNT - 1)
        dtype++;
    return dtype == TB_BOOL ? "bool" : tb_dtypes[dtype].aliases[0];
}

/* Reading an output back finds the bytes that the kernel has left unwritten. */
static void reply_outputs(const python_call *c, FILE *replies) {
    const tb_host_prototype *p = c->prototype;
    json_t *headers = json_array();
    autofree char *data = NULL;
    int64_t total = 0;
    aclError status = ACL_SUCCESS;
    for (int param = p->input_count; !status && param < p->input_count + p->output_count; param++) {
        int input = tb_overwritten_input(p, param);
        const tb_host_tensor *t = &c->tensors[input < 0 ? param : input];
        if (t->is_absent) {
            json_array_append_new(headers, json_null());
            continue;
        }
        int64_t bytes = tensor_bytes(t);
        data = or_die(realloc(data, total + bytes + 1));
        status = aclrtMemcpy(data + total, bytes, t->data, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
        total += bytes;
        json_array_append_new(headers, json_pack("{ss so sI}", "dtype", python_dtype(t->dtype),
                                                 "shape", sizes_to_json(t->shape, t->rank), "bytes",
                                                 (json_int_t)bytes));
    }
    if (succeeds(status, replies)) {
        reply(replies, json_pack("{sO}", "outputs", headers));
        if (total)
            fwrite(data, 1, total, replies);
    }
    json_decref(headers);
}

static void answer(tb_operator *op, json_t *request, python_call *c, FILE *replies) {
    tb_host_tensor inferred[TB_HOST_TENSORS];
    if ((bind_inputs(c, op, request) || reply_error(replies, "usage", c->error.message)) &&
        succeeds(tb_operator_infer(op, c->arguments, inferred), replies) &&
        (bind_outputs(c, json_object_get(request, "out"), inferred) ||
         reply_error(replies, "usage", c->error.message)) &&
        succeeds(launch(op, c->arguments), replies))
        reply_outputs(c, replies);
}

bool serve_call(tb_operator *op, FILE *requests, FILE *replies) {
    json_t *request = json_loadf(requests, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, NULL);
    int64_t bytes = json_integer_value(json_object_get(request, "bytes"));
    autofree char *data = allocate(bytes + 1, 1);
    bool is_whole =
        request && fgetc(requests) == '\n' && fread(data, 1, bytes, requests) == (size_t)bytes;
    if (is_whole) {
        python_call c = {.data = data, .data_bytes = bytes};
        answer(op, request, &c, replies);
        release_call(&c);
    }
    json_decref(request);
    fflush(stdout); /* what the kernel printed comes before the call returns */
    return is_whole && !fflush(replies);
}
