/* The operators: the built-in ones, and then those that plug-ins registered. */
#include <strings.h>

#include "kernels/model/call.h"
#include "kernels/simd/loops.h"

enum { MAX_REGISTERED = 256 };
static const tb_op *registered[MAX_REGISTERED];
static int registered_count;

/* Every instruction set has its own copy of each built-in operator. The portable one names it. */
static const tb_op *const *built_in(void) {
    return tb_isa_at(0)->loops->ops;
}

const tb_op *tb_op_at(int index) {
    for (const tb_op *const *op = built_in(); *op; op++)
        if (!index--)
            return *op;
    return index < registered_count ? registered[index] : NULL;
}

const tb_op *tb_op_for_isa(const tb_op *op, const tb_isa *isa) {
    const tb_op *const *ops = built_in();
    for (int i = 0; ops[i]; i++)
        if (ops[i] == op)
            return isa->loops->ops[i];
    return op;
}

const tb_op *tb_op_find(const char *name) {
    const tb_op *op;
    for (int i = 0; (op = tb_op_at(i)) && strcasecmp(op->name, name) != 0; i++)
        ;
    return op;
}

static const char *what_is_missing(const tb_op *op) {
    if (!op->summary)
        return "a summary";
    const tb_op_kind *kind = tb_kind_of(op);
    if (kind->missing && kind->missing(op))
        return kind->missing(op);
    if (!op->rows && (!op->infer || !op->reference || !op->compute))
        return "the functions infer, reference and compute";
    if (!op->dtypes || op->dtypes & ~(uint32_t)TB_ALL_DTYPES)
        return "a set of dtypes, made with TB_SET()";
    if (op->inputs < 0 || op->inputs > TB_MAX_INPUTS || (!op->inputs && !op->pieces))
        return "1 to 4 inputs, or else the function pieces";
    if (!op->copy_in != !op->copy_out)
        return "both copy_in and copy_out, or neither";
    if (op->flags & ~(unsigned)(TB_OP_IN_PLACE | TB_OP_STREAMS | TB_OP_DIM_AXIS))
        return "no flags but TB_OP_IN_PLACE, TB_OP_STREAMS and TB_OP_DIM_AXIS";
    return NULL;
}

bool tb_op_register(const tb_op *op, tb_error *error) {
    if (!op->name || !*op->name)
        return tb_fail(error, "an operator needs a name");
    const char *missing = what_is_missing(op);
    if (missing)
        return tb_fail(error, "the operator '%s' needs %s", op->name, missing);
    if (tb_op_find(op->name))
        return tb_fail(error, "there is already an operator named '%s'", op->name);
    if (registered_count == MAX_REGISTERED)
        return tb_fail(error, "plug-ins may add %d operators at most", MAX_REGISTERED);
    registered[registered_count++] = op;
    return true;
}

int tb_op_dim(const tb_op *op) {
    return !op->inputs || op->flags & TB_OP_DIM_AXIS ? tb_op_attr(op, "dim") : -1;
}

int tb_op_attr(const tb_op *op, const char *name) {
    for (int a = 0; a < TB_MAX_ATTRS && op->attrs[a].name; a++)
        if (!strcasecmp(op->attrs[a].name, name))
            return a;
    return -1;
}
