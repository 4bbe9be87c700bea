/* What the Matmul object is held to: the manual's rules, and what the host told GetTiling. */
#include "kernels/machine/matmul.h"

enum { LONGEST_ROW = 65535 };

static const char *const names[] = {"A", "B", "C", "Bias"};

tb_matmul_shape tb_ac_matmul_shape(const tb_ac_matmul *m, tb_mnk size) {
    const tb_ac_matrix_type *types = m->types;
    bool is_given = m->sources[TB_AC_A].is_set && m->sources[TB_AC_B].is_set;
    return (tb_matmul_shape){
        1,
        size,
        .in_bytes = tb_ac_size(types[TB_AC_A].type),
        .out_bytes = tb_ac_size(types[TB_AC_C].type),
        .bias_bytes = m->sources[TB_AC_BIAS].is_set ? tb_ac_size(types[TB_AC_BIAS].type) : 0,
        .a_transposed = is_given ? m->sources[TB_AC_A].transposed : types[TB_AC_A].may_transpose,
        .b_transposed = is_given ? m->sources[TB_AC_B].transposed : types[TB_AC_B].may_transpose,
        .a_is_nz = types[TB_AC_A].format == TB_AC_NZ,
        .b_is_nz = types[TB_AC_B].format == TB_AC_NZ};
}

/* -1 if the host said nothing of this operand. */
static int told_of(const tb_ac_matmul *m, int operand) {
    int32_t told = m->tiling.reserved;
    int said = told >> operand * TB_AC_TOLD_BITS & ((1 << TB_AC_TOLD_BITS) - 1);
    return told >> TB_AC_OPERANDS * TB_AC_TOLD_BITS == TB_AC_TOLD_MARK &&
                   (said & TB_AC_TOLD_TYPE) < TB_AC_NO_TYPE
               ? said
               : -1;
}

static void check_agreement(tb_ac_core *c, const tb_ac_matmul *m, int operand) {
    static const char hint[] = "give the host's tiling class the same as the kernel's MatmulType";
    const tb_ac_matrix_type *own = &m->types[operand];
    int told = told_of(m, operand);
    if (told >= 0 && (told & TB_AC_TOLD_TYPE) != (int)own->type)
        tb_ac_fault(c, "tiling-mismatch", hint, "%s is %s here, but the host's Set%sType says %s",
                    names[operand], tb_ac_type_name(own->type), names[operand],
                    tb_ac_type_name(told & TB_AC_TOLD_TYPE));
    else if (told >= 0 && !(told & TB_AC_TOLD_NZ) != (own->format != TB_AC_NZ))
        tb_ac_fault(c, "tiling-mismatch", hint,
                    "%s is %sin NZ here, but the host's Set%sType says %s", names[operand],
                    own->format == TB_AC_NZ ? "" : "not ", names[operand],
                    own->format == TB_AC_NZ ? "ND" : "NZ");
}

static void check_types(tb_ac_core *c, const tb_ac_matmul *m) {
    enum { BYTES = TB_SET(TB_AC_I8) | TB_SET(TB_AC_U8), FLOAT = TB_SET(TB_AC_F32) };
    static const uint32_t results[TB_AC_NO_TYPE] = {
        [TB_AC_F16] = FLOAT | TB_SET(TB_AC_F16) | TB_SET(TB_AC_BF16) | BYTES,
        [TB_AC_BF16] = FLOAT | TB_SET(TB_AC_F16) | TB_SET(TB_AC_BF16) | BYTES,
        [TB_AC_F32] = FLOAT | TB_SET(TB_AC_F16) | TB_SET(TB_AC_BF16),
        [TB_AC_I8] = TB_SET(TB_AC_I32) | TB_SET(TB_AC_F16) | BYTES,
        [TB_AC_I4] = TB_SET(TB_AC_I32) | TB_SET(TB_AC_F16)};
    tb_ac_type a = m->types[TB_AC_A].type, b = m->types[TB_AC_B].type, to = m->types[TB_AC_C].type;
    if (a == TB_AC_F16 && b == TB_AC_I8)
        tb_ac_lack(c->site, "a Matmul object that widens an int8 B itself");
    if (a != b || !(results[a] & TB_SET(to)))
        tb_ac_fail(c, "operand-type", "half, bfloat16 and float give float, and int8 gives int32",
                   "the Cube makes no %s from %s and %s", tb_ac_type_name(to), tb_ac_type_name(a),
                   tb_ac_type_name(b));
    if ((a == TB_AC_F32 && !c->target->generation->cube->f32) ||
        (a == TB_AC_BF16 && !c->target->bf16 && !c->target->is_host))
        tb_ac_fault(c, "operand-type", "cast the operands to half", "the Cube of %s takes no %s",
                    c->target->name, tb_ac_type_name(a));
}

static bool covers_k(const tb_ac_tiling *t, int64_t steps) {
    return steps * t->baseK >= t->singleCoreK;
}

static void check_steps(tb_ac_core *c, const tb_ac_matmul *m) {
    const tb_ac_tiling *t = &m->tiling;
    const tb_ac_matmul_form *form = m->object.form;
    bool holds_a = covers_k(t, t->stepKa), holds_b = covers_k(t, t->stepKb);
    int64_t a = tb_ceil_div(t->singleCoreK, (int64_t)t->baseK * t->stepKa);
    int64_t b = tb_ceil_div(t->singleCoreK, (int64_t)t->baseK * t->stepKb);
    if (form->loads_steps && ((t->stepM > 1 && !holds_a) || (t->stepN > 1 && !holds_b)))
        tb_ac_fault(c, "bad-tiling", "set stepM and stepN to 1",
                    "under MDL, stepM may be over 1 only if stepKa covers K, and stepN likewise");
    else if (form->loads_steps && a % b && b % a)
        tb_ac_fault(c, "bad-tiling", "make stepKa and stepKb equal",
                    "under MDL, A takes %" PRId64 " loads along K and B takes %" PRId64
                    ", and one must divide the other",
                    a, b);
    else if (form->preloads && !(form->preloads == 1 ? holds_a : holds_b))
        tb_ac_fault(
            c, "bad-tiling", "turn doMTE2Preload off, or raise that step",
            "preloading needs all of K in L1, but %s x baseK is %" PRId64 " and singleCoreK is %d",
            form->preloads == 1 ? "stepKa" : "stepKb",
            (int64_t)t->baseK * (form->preloads == 1 ? t->stepKa : t->stepKb), t->singleCoreK);
}

/* How the cores share the product is the kernel's business, and shows in its output. */
static void check_buffers(tb_ac_core *c, const tb_ac_matmul *m) {
    const tb_ac_tiling *t = &m->tiling;
    tb_cube_tiling judged = {1,
                             {t->singleCoreM, t->singleCoreN, t->singleCoreK},
                             tb_ac_base_of(m),
                             t->stepM,
                             t->stepN,
                             t->stepKa,
                             t->stepKb,
                             {t->depthA1, t->depthB1, t->dbL0A, t->dbL0B, t->dbL0C}};
    tb_matmul_shape shape = tb_ac_matmul_shape(m, judged.single);
    if (m->types[TB_AC_A].type == TB_AC_I4) /* two to a byte */
        judged.base.k = tb_round_up(tb_ceil_div(judged.base.k, 2), TB_FRACTAL_ROW_BYTES);
    tb_fault faults[TB_MAX_FAULTS];
    /* The host is told of less L1 than there is, and public kernels add the rest back. */
    tb_target chip = *c->target;
    tb_generation generation = *chip.generation;
    tb_cube cube = *generation.cube;
    cube.l1_bytes = tb_round_up(cube.l1_bytes, 1024);
    generation.cube = &cube;
    chip.generation = &generation;
    int count = tb_cube_tiling_faults(&shape, &chip, 1, &judged, faults);
    for (const tb_fault *f = faults; f < faults + count; f++)
        tb_ac_report(c, f == faults + count - 1 ? TB_AC_FATAL : TB_AC_FAULT, f->name,
                     "take the tiling from GetTiling; after an edit, its other fields must follow",
                     "%s", f->detail.message);
}

void tb_ac_check_tiling(tb_ac_core *c, const tb_ac_matmul *m) {
    check_types(c, m);
    for (int operand = 0; operand < TB_AC_BIAS; operand++)
        check_agreement(c, m, operand);
    check_buffers(c, m);
    check_steps(c, m);
}

static void check_transpose(tb_ac_core *c, const tb_ac_matmul *m, int operand) {
    const tb_ac_matrix_type *own = &m->types[operand];
    bool transposed = m->sources[operand].transposed, is_free = tb_ac_size(own->type) == 2;
    int told = told_of(m, operand);
    if (transposed != own->may_transpose && (transposed || !is_free))
        tb_ac_fault(
            c, "tiling-mismatch",
            "isTrans is MatmulType's fourth argument; only a 16-bit type may leave it unused",
            "%s is %stransposed here, but its MatmulType has isTrans %s", names[operand],
            transposed ? "" : "not ", transposed ? "false" : "true");
    else if (told >= 0 && !(told & TB_AC_TOLD_TRANSPOSED) == transposed &&
             transposed == own->may_transpose)
        tb_ac_fault(c, "tiling-mismatch", "isTrans is that call's last argument",
                    "%s is %stransposed here, but the host's Set%sType has isTrans %s",
                    names[operand], transposed ? "" : "not ", names[operand],
                    transposed ? "false" : "true");
}

static void check_bias(tb_ac_core *c, const tb_ac_matmul *m) {
    tb_ac_type type = m->types[TB_AC_BIAS].type, a = m->types[TB_AC_A].type;
    bool suits = !tb_ac_is_real(a) ? type == TB_AC_I32
                                   : type == TB_AC_F32 || (type == TB_AC_F16 && a != TB_AC_BF16);
    if (!suits)
        tb_ac_fail(
            c, "operand-type", "the bias is float, or int32 for integers; half takes half too",
            "a product of %s takes no bias of %s", tb_ac_type_name(a), tb_ac_type_name(type));
    if (!m->tiling.isBias)
        tb_ac_fault(c, "tiling-mismatch", "call EnableBias(true) before GetTiling",
                    "the tiling's isBias is 0, so the chip has no room for a bias");
    check_agreement(c, m, TB_AC_BIAS);
}

void tb_ac_check_source(tb_ac_core *c, const tb_ac_matmul *m, int source) {
    if (source == TB_AC_BIAS)
        check_bias(c, m);
    else if (source <= TB_AC_B)
        check_transpose(c, m, source);
}

void tb_ac_check_product(tb_ac_core *c, const tb_ac_matmul *m) {
    tb_mnk size = m->single, base = tb_ac_base_of(m);
    for (int operand = TB_AC_A; operand <= TB_AC_B; operand++) {
        const tb_ac_layout *l = &m->layouts[operand];
        if (!m->sources[operand].is_set)
            tb_ac_fail(c, "scope", NULL, "SetTensor%s has not been called", names[operand]);
        if (!l->band && l->pitch > LONGEST_ROW && !m->object.form->takes_long_rows)
            tb_ac_fault(c, "out-of-bounds", "set intrinsicsCheck in the config",
                        "a row of %s has %" PRId64 " elements, and one copy takes at most %d",
                        names[operand], l->pitch, LONGEST_ROW);
    }
    if (tb_min(size.m, tb_min(size.n, size.k)) < 1)
        tb_ac_fail(c, "out-of-bounds", "a core without a share must not multiply",
                   "M, N and K of this core are %" PRId64 ", %" PRId64 " and %" PRId64, size.m,
                   size.n, size.k);
    if (tb_ac_is_scaled(m) && !m->has_scale && !m->sources[TB_AC_SCALES].is_set)
        tb_ac_fail(c, "operand-type", "call SetQuantScalar or SetQuantVector first",
                   "%s from %s needs a scale", tb_ac_type_name(m->types[TB_AC_C].type),
                   tb_ac_type_name(m->types[TB_AC_A].type));
    if (m->object.form->forbids_tails && (size.m % base.m || size.n % base.n || size.k % base.k))
        tb_ac_fault(c, "unaligned", "use CFG_NORM or CFG_MDL",
                    "a basic config takes whole blocks of %" PRId64 "x%" PRId64 "x%" PRId64
                    ", and this core has %" PRId64 "x%" PRId64 "x%" PRId64,
                    base.m, base.n, base.k, size.m, size.n, size.k);
    if (c->checked)
        check_buffers(c, m);
}

void tb_ac_check_system_workspace(tb_ac_core *c) {
    const tb_launch *launch = c->run->launch;
    int64_t needed = c->target->generation->system_workspace_bytes;
    for (const tb_global *g = launch->globals; g < launch->globals + launch->global_count; g++)
        if (g->role == TB_GLOBAL_WORKSPACE && g->bytes < needed)
            tb_ac_fault(c, "out-of-bounds", "add GetLibApiWorkSpaceSize() to the workspace's size",
                        "its messages go through the system's workspace of %" PRId64
                        " bytes, and the host asks for %" PRId64,
                        needed, g->bytes);
}
