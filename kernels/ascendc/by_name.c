/* aclopExecuteV2: a deployed operator by its name, with its attributes by theirs. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels/acl/descriptions.h"
#include "kernels/acl/message.h"
#include "kernels/ascendc/deployed.h"

struct aclopAttr {
    int count;
    struct {
        char name[TB_HOST_NAME];
        tb_host_type type;
        tb_argument value; /* which owns its handle */
    } each[TB_HOST_ATTRS];
};

static bool has_handle(tb_host_type type) {
    return type == TB_HOST_STRING || type == TB_HOST_INTS || type == TB_HOST_FLOATS;
}

aclopAttr *aclopCreateAttr(void) {
    return calloc(1, sizeof(aclopAttr));
}

void aclopDestroyAttr(const aclopAttr *attr) {
    for (int i = 0; attr && i < attr->count; i++)
        if (has_handle(attr->each[i].type))
            free((void *)attr->each[i].value.handle);
    free((void *)attr);
}

static int find(const aclopAttr *attr, const char *name) {
    int i = 0;
    while (i < attr->count && strcmp(attr->each[i].name, name) != 0)
        i++;
    return i;
}

static aclError set(aclopAttr *attr, const char *name, tb_host_type type, tb_argument value) {
    int i = attr && name ? find(attr, name) : TB_HOST_ATTRS;
    if (i == TB_HOST_ATTRS) {
        free(has_handle(type) ? (void *)value.handle : NULL);
        return TB_REFUSE(ACL_ERROR_INVALID_PARAM, "aclopSetAttr",
                         "attr or name is null, or there are more than %d", TB_HOST_ATTRS);
    }
    if (has_handle(attr->each[i].type))
        free((void *)attr->each[i].value.handle);
    attr->count += i == attr->count;
    snprintf(attr->each[i].name, TB_HOST_NAME, "%s", name);
    attr->each[i].type = type;
    attr->each[i].value = value;
    return ACL_SUCCESS;
}

aclError aclopSetAttrBool(aclopAttr *attr, const char *name, uint8_t value) {
    return set(attr, name, TB_HOST_BOOL, (tb_argument){.integer = value != 0});
}

aclError aclopSetAttrInt(aclopAttr *attr, const char *name, int64_t value) {
    return set(attr, name, TB_HOST_INT, (tb_argument){.integer = value});
}

aclError aclopSetAttrFloat(aclopAttr *attr, const char *name, float value) {
    return set(attr, name, TB_HOST_FLOAT, (tb_argument){.real = value});
}

aclError aclopSetAttrString(aclopAttr *attr, const char *name, const char *value) {
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): set() takes the copy over, in a union */
    return set(attr, name, TB_HOST_STRING, (tb_argument){value ? strdup(value) : NULL});
}

aclError aclopSetAttrListInt(aclopAttr *attr, const char *name, int count, const int64_t *values) {
    return set(attr, name, TB_HOST_INTS, (tb_argument){aclCreateIntArray(values, count)});
}

aclError aclopSetAttrListFloat(aclopAttr *attr, const char *name, int count, const float *values) {
    return set(attr, name, TB_HOST_FLOATS, (tb_argument){aclCreateFloatArray(values, count)});
}

aclError aclopSetModelDir(const char *modelDir) {
    return modelDir ? ACL_SUCCESS
                    : TB_REFUSE(ACL_ERROR_INVALID_PARAM, __func__, "modelDir is null");
}

static tb_operator *deployed(const char *name) {
    char symbol[2 * TB_HOST_NAME];
    snprintf(symbol, sizeof symbol, "tb_deployed_%s", name);
    /* Without that library, the program may hold the operator itself. */
    tb_operator **found = dlsym(dlopen("libcust_opapi.so", RTLD_NOW), symbol);
    return found ? *found : NULL;
}

static bool choose_attribute(const tb_host_prototype *p, int index, const aclopAttr *attr,
                             tb_argument *value) {
    const tb_host_value *usual = &p->attr_defaults[index];
    int i = attr ? find(attr, p->attr_names[index]) : 0;
    if (attr && i < attr->count)
        return *value = attr->each[i].value, attr->each[i].type == usual->type;
    *value = usual->type == TB_HOST_FLOAT ? (tb_argument){.real = *usual->floats}
             : has_handle(usual->type)    ? (tb_argument){NULL}
                                          : (tb_argument){.integer = *usual->ints};
    return usual->is_set;
}

static aclTensor *tensor_from(const aclTensorDesc *desc, const aclDataBuffer *buffer) {
    return desc && buffer && desc->dtype != ACL_DT_UNDEFINED
               ? aclCreateTensor(desc->shape, desc->rank, desc->dtype, NULL, 0, desc->format, NULL,
                                 0, buffer->data)
               : NULL;
}

static aclError run(tb_operator *op, const tb_argument *arguments, aclrtStream stream) {
    uint64_t bytes;
    aclOpExecutor *executor;
    void *workspace = NULL;
    aclError status = tb_operator_prepare(op, arguments, &bytes, &executor);
    if (status)
        return status;
    if (bytes && (status = aclrtMalloc(&workspace, bytes, ACL_MEM_MALLOC_HUGE_FIRST)))
        aclDestroyAclOpExecutor(executor);
    else
        status = tb_operator_run(workspace, bytes, executor, stream);
    if (workspace)
        aclrtFree(workspace);
    return status;
}

aclError aclopExecuteV2(const char *opType, int numInputs, aclTensorDesc *inputDesc[],
                        aclDataBuffer *inputs[], int numOutputs, aclTensorDesc *outputDesc[],
                        aclDataBuffer *outputs[], aclopAttr *attr, aclrtStream stream) {
    tb_operator *op = opType ? deployed(opType) : NULL;
    if (!op)
        return TB_REFUSE(ACL_ERROR_OP_TYPE_NOT_MATCH, __func__,
                         "no such operator is deployed; give tilebench its project with --ascendc");
    const tb_host_prototype *p = tb_operator_prototype(op);
    if (!p)
        return ACL_ERROR_FAILURE;
    tb_argument arguments[TB_HOST_TENSORS + TB_HOST_ATTRS], *next = arguments;
    aclTensor *tensors[TB_HOST_TENSORS] = {0};
    aclError status = ACL_SUCCESS;
    for (int i = 0; !status && i < p->input_count + p->output_count; i++) {
        int output = i - p->input_count;
        for (int a = 0; !output && a < p->attr_count; a++)
            if (!choose_attribute(p, a, attr, next++))
                status = TB_REFUSE(ACL_ERROR_OP_ATTR_NOT_MATCH, opType,
                                   "%s is missing, or has another type", p->attr_names[a]);
        if (p->params[i].is_list)
            status = TB_REFUSE(ACL_ERROR_OP_INPUT_NOT_MATCH, opType,
                               "tilebench takes a DYNAMIC list only through aclnn");
        if (output < 0 ? i < numInputs : output < numOutputs)
            tensors[i] = output < 0 ? tensor_from(inputDesc[i], inputs[i])
                                    : tensor_from(outputDesc[output], outputs[output]);
        if (tb_has_argument(p, i))
            next++->handle = tensors[i];
    }
    status = status ? status : run(op, arguments, stream);
    for (int i = 0; i < TB_HOST_TENSORS; i++)
        aclDestroyTensor(tensors[i]);
    return status;
}

aclError aclopCompileAndExecuteV2(const char *opType, int numInputs, aclTensorDesc *inputDesc[],
                                  aclDataBuffer *inputs[], int numOutputs,
                                  aclTensorDesc *outputDesc[], aclDataBuffer *outputs[],
                                  aclopAttr *attr, aclopEngineType engineType,
                                  aclopCompileType compileFlag, const char *opPath,
                                  aclrtStream stream) {
    (void)engineType, (void)compileFlag, (void)opPath;
    return aclopExecuteV2(opType, numInputs, inputDesc, inputs, numOutputs, outputDesc, outputs,
                          attr, stream);
}
