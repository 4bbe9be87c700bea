/* Binds the arguments of an aclnn call to an operator's prototype. */
#include <stdio.h>

#include "kernels/acl/message.h"
#include "kernels/ascendc/deployed.h"

#define INVALID(c, ...) TB_REFUSE(ACLNN_ERR_PARAM_INVALID, (c)->op->class_name, __VA_ARGS__)

static int tensor_count(const tb_host_prototype *p) {
    return p->input_count + p->output_count;
}

/* The place among the arguments. That of input_count is the first output's. */
static int place_of(const tb_host_prototype *p, int param) {
    int place = param >= p->input_count ? p->attr_count : 0;
    for (int i = 0; i < param - (param < tensor_count(p) ? p->params[param].list_place : 0); i++)
        place += tb_has_argument(p, i);
    return place;
}

static aclnnStatus bind_attribute(tb_deployed_call *c, int index, tb_argument given) {
    const tb_host_prototype *p = &c->op->prototype;
    const char *name = p->attr_names[index];
    tb_host_value *v = &c->host.attrs[index];
    *v = p->attr_defaults[index];
    bool is_list = v->type == TB_HOST_INTS || v->type == TB_HOST_FLOATS;
    if ((is_list || v->type == TB_HOST_STRING) && !given.handle)
        return v->is_set
                   ? ACLNN_SUCCESS
                   : TB_REFUSE(ACLNN_ERR_PARAM_NULLPTR, c->op->class_name, "%s is null", name);
    v->is_set = true;
    v->count = is_list ? *(const int *)given.handle : 1;
    if (v->count > TB_HOST_LIST ||
        (v->type == TB_HOST_STRING &&
         snprintf(v->text, sizeof v->text, "%s", (const char *)given.handle) >= TB_HOST_NAME))
        return INVALID(c, "%s is longer than tilebench can take", name);
    for (int i = 0; i < v->count; i++) {
        if (v->type == TB_HOST_FLOAT)
            v->floats[i] = (float)given.real;
        else if (v->type == TB_HOST_FLOATS)
            v->floats[i] = ((const aclFloatArray *)given.handle)->values[i];
        else if (v->type == TB_HOST_INTS)
            v->ints[i] = v->are_bools ? ((const aclBoolArray *)given.handle)->values[i]
                                      : ((const aclIntArray *)given.handle)->values[i];
        else if (v->type != TB_HOST_STRING)
            v->ints[i] = given.integer;
    }
    return ACLNN_SUCCESS;
}

static aclnnStatus bind_tensor(tb_deployed_call *c, int index, const void *handle) {
    const tb_host_param *param = &c->op->prototype.params[index];
    const aclTensorList *list = param->is_list ? handle : NULL;
    if (list && list->count != c->op->list_length)
        return INVALID(c, "tilebench needs lists of one length, and of at least one tensor");
    const aclTensor *given = list ? list->tensors[param->list_place] : handle;
    tb_host_tensor *t = &c->host.tensors[index];
    t->is_absent = !given;
    if (!given)
        return param->is_optional ? ACLNN_SUCCESS
                                  : TB_REFUSE(ACLNN_ERR_PARAM_NULLPTR, c->op->class_name,
                                              "%s is null", param->name);
    if (given->verdict.status)
        return TB_REFUSE(given->verdict.status, c->op->class_name, "%s %s", param->name,
                         given->verdict.cause);
    c->views[index] = given->view;
    *t = (tb_host_tensor){.dtype = tb_acl_type(given->view.dtype),
                          .rank = given->view.rank,
                          .data = given->view.data};
    memcpy(t->shape, given->view.shape, t->rank * sizeof *t->shape);
    return ACLNN_SUCCESS;
}

/* The first combination that has the given dtypes supplies the others. */
static aclnnStatus complete_dtypes(tb_deployed_call *c, int given) {
    const tb_host_prototype *p = &c->op->prototype;
    for (int k = 0; k < TB_HOST_LIST; k++) {
        if (!tb_host_suits(p, k, &c->host, given))
            continue;
        for (int i = 0; i < tensor_count(p); i++)
            c->host.tensors[i].dtype = p->params[i].dtypes[p->params[i].dtype_count > 1 ? k : 0];
        return ACLNN_SUCCESS;
    }
    char dtypes[TB_HOST_TENSORS * 12] = "", *end = dtypes;
    for (int i = 0; i < given; i++)
        end += sprintf(end, "%s%s", i ? "+" : "",
                       c->host.tensors[i].is_absent ? "none" : tb_dtype_name(c->views[i].dtype));
    return INVALID(c, "its prototype has no such combination of dtypes as %s", dtypes);
}

aclnnStatus tb_bind_arguments(tb_operator *op, const tb_argument *arguments, bool with_outputs,
                              tb_deployed_call *c) {
    if (!(c->op = tb_load_host(op, 0)))
        return ACLNN_ERR_INNER;
    const tb_host_prototype *p = &c->op->prototype;
    int length = 0;
    for (int i = 0; !length && i < (with_outputs ? tensor_count(p) : p->input_count); i++)
        if (p->params[i].is_list && tb_has_argument(p, i) && arguments[place_of(p, i)].handle)
            length = ((const aclTensorList *)arguments[place_of(p, i)].handle)->count;
    if (length && !(c->op = tb_load_host(op, length)))
        return ACLNN_ERR_INNER;
    p = &c->op->prototype;
    c->host.input_count = p->input_count;
    c->host.output_count = p->output_count;
    c->host.attr_count = p->attr_count;
    c->host.has_output_dtypes = with_outputs;
    c->host.chip = tb_host_chip_of(c->op->target, c->op->target->cores);
    aclnnStatus status = ACLNN_SUCCESS;
    for (int i = 0, first = place_of(p, p->input_count) - p->attr_count;
         !status && i < p->attr_count; i++)
        status = bind_attribute(c, i, arguments[first + i]);
    int given = with_outputs ? tensor_count(p) : p->input_count;
    for (int i = 0; !status && i < given; i++) {
        int input = tb_overwritten_input(p, i);
        status = bind_tensor(c, i, arguments[place_of(p, input < 0 ? i : input)].handle);
    }
    return status ? status : complete_dtypes(c, given);
}

aclnnStatus tb_operator_prepare_list(tb_operator *op, const double reals[8], va_list rest) {
    const tb_host_prototype *p = tb_operator_prototype(op);
    if (!p)
        return ACLNN_ERR_INNER;
    tb_argument arguments[TB_HOST_TENSORS + TB_HOST_ATTRS];
    int first_attr = place_of(p, p->input_count) - p->attr_count, real_count = 0;
    for (int i = 0, count = place_of(p, tensor_count(p)); i < count; i++) {
        int attr = i - first_attr;
        switch (attr >= 0 && attr < p->attr_count ? p->attr_defaults[attr].type : TB_HOST_STRING) {
        case TB_HOST_FLOAT:
            arguments[i].real = real_count < 8 ? reals[real_count++] : va_arg(rest, double);
            break;
        case TB_HOST_INT: arguments[i].integer = va_arg(rest, int64_t); break;
        case TB_HOST_BOOL: arguments[i].integer = (va_arg(rest, int) & 0xff) != 0; break;
        default: arguments[i].handle = va_arg(rest, const void *);
        }
    }
    uint64_t *workspace_bytes = va_arg(rest, uint64_t *);
    return tb_operator_prepare(op, arguments, workspace_bytes, va_arg(rest, aclOpExecutor **));
}
