/* Boils a failed build down to the lines that name its cause. */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/compile.h"
#include "kernels/machine/calls.h"

enum { MAX_ERRORS = 5 };

/* A kernel that needs one of these lacks much, so this is the cause to name. */
static const struct {
    const char *what, *names;
} FAMILIES[] = {
    {"the 950's register calls",
     "MicroAPI Reg RegTensor MaskReg __simd_vf__ __simd_callee__ __VEC_SCOPE__ __local_mem__"},
    {"SIMT kernels",
     "Simt __simt_vf__ __simt_callee__ LAUNCH_BOUND __launch_bounds__ threadIdx asc_vf_call"},
    {"communication between chips", "Hccl HcclHandle HcclServerType HcclDataType GetHcclContext "
                                    "Mc2InitTiling Mc2CcTiling Mc2CcTilingConfig"},
    {"Cube groups", "CubeResGroupHandle CreateCubeResGroup CubeGroupMsgHead CubeMsgState "
                    "KfcWorkspace"},
    {"the 950's Cube calls", "LoadData2DParamsV2 LoadData2dTransposeParamsV2 LoadData2DMxParams "
                             "Dn2NzParams FixpipeParamsC310 FixpipeParamsArch3510 MmadMx"},
    {"the compiler's own Cube instructions",
     "mad copy_gm_to_cbuf copy_gm_to_cbuf_multi_nd2nz_b16 copy_gm_to_cbuf_multi_nd2nz_b8 "
     "copy_gm_to_cbuf_multi_nd2nz_b32s load_cbuf_to_ca load_cbuf_to_cb load_cbuf_to_ca_transpose "
     "load_cbuf_to_cb_transpose img2colv2_cbuf_to_ca img2colv2_cbuf_to_cb copy_matrix_cc_to_gm"},
};

/* After `using namespace AscendC`, only this list tells one of these from a slip of the pen. */
static const char OTHERS[] =
    "MmadWithSparse LoadDataWithSparse LoadData3DParamsV1 SetLoadDataRepeat LoadImageToLocal "
    "Gemm Conv2D Conv3D LayerNormGrad "
    "BatchNorm GroupNorm DeepNorm Normalize WelfordUpdate WelfordFinalize SoftmaxFlash "
    "SoftmaxFlashV2 LogSoftMax DropOut AscendAntiQuant CastDeq "
    "AddReluCast SubReluCast MulCast AddDeqRelu Scatter SelectWithBytesMask ConfusionTranspose "
    "ReduceXorSum BilinearInterpolation ProposalConcat "
    "ProposalExtract RpSort16 MrgSort4 GroupBarrier Subs Divs TensorTrait "
    "NumericLimits SetAtomicType "
    "copy_gm_to_ubuf copy_ubuf_to_gm copy_ubuf_to_ubuf vector_dup vadd vadds vsub vmul vmuls vdiv "
    "vmax vmin vexp vln vabs vsqrt vsel vcadd vcmax vcmin vbrcb vgather vreduce dcci";

static bool is_in(const char *list, const char *name) {
    for (const char *at = list; *at; at = skip_space(at + word_length(at)))
        if (word_length(at) == strlen(name) && !strncmp(at, name, strlen(name)))
            return true;
    return false;
}

/* Or a structure that goes with one, as PadParams does with Pad. */
static bool is_other_call(const char *name) {
    static const char *const endings[] = {"", "Tiling", "Params", "ShapeInfo"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(endings) && !found; i++) {
        int length = (int)strlen(name) - (int)strlen(endings[i]);
        if (length <= 0 || strcmp(name + length, endings[i]) != 0)
            continue;
        autofree char *call = format_text("%.*s", length, name);
        found = is_in(OTHERS, call);
    }
    return found;
}

/* The name that the error is about: its last in quotes if that is a member's, else its first. */
static char *quoted_name(const char *error) {
    const char *member = strstr(error, "named '"), *quote = strchr(member ? member : error, '\'');
    const char *name = quote ? quote + 1 : "";
    if (!strncmp(name, "AscendC::", 9))
        name += 9;
    return format_text("%.*s", (int)word_length(name), name);
}

static bool matches(const char *text, const char *pattern) {
    return !fnmatch(pattern, text, FNM_EXTMATCH);
}

/* Each error as "PLACE: error: CAUSE". One inside a library's header is put at the user's line that
 * led there, which gcc gives before it and clang after it. */
static word_list errors_in(const char *messages, const char *headers) {
    autofree char *copy = format_text("%s", messages);
    word_list errors = {0};
    const char *led_here = NULL, *unplaced = NULL;
    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
        bool is_users = strstr(line, headers) != line && !strstr(line, "/include/c++/");
        const char *cause =
            *line == ' ' || matches(line, "collect2*") ? NULL : strstr(line, " error: ");
        if (cause) {
            const char *place = led_here && !is_users ? led_here : line;
            words_format(&errors, "%.*s:%s", (int)(strstr(place, ": ") - place), place, cause);
            unplaced = is_users || led_here ? NULL : cause;
        } else if (strstr(line, "undefined reference") || strstr(line, "multiple definition")) {
            words_add(&errors, line);
            unplaced = NULL;
        } else if (matches(line, "[! ]*: @(In|At) *")) { /* errors of another function follow */
            led_here = NULL;
        } else if (is_users && !led_here &&
                   matches(line, "*:   @(required from|in 'constexpr')*")) {
            led_here = line;
        } else if (is_users && unplaced && strstr(line, ": note: in instantiation")) {
            free(errors.items[errors.count - 1]);
            errors.items[errors.count - 1] =
                format_text("%.*s:%s", (int)(strstr(line, ": ") - line), line, unplaced);
            unplaced = NULL;
        }
    }
    return errors;
}

static char *missing_family(const char *cause) {
    bool is_header = matches(cause, "*hccl*.h*@(No such file|file not found)*");
    autofree char *name = is_header ? format_text("Hccl") : quoted_name(cause);
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++)
        if (is_in(FAMILIES[i].names, name))
            return format_text("tilebench lacks %s, such as %s", FAMILIES[i].what, name);
    return NULL;
}

static char *reason_for(const char *cause) {
    autofree char *name = quoted_name(cause);
    const char *own = strstr(cause, "tilebench lacks ");
    if (own)
        return format_text("%.*s", (int)strcspn(own, "\""), own);
    if (matches(cause, "*explicit specialization in non-namespace scope*"))
        return format_text("gcc lacks specialisations inside a class; set CXX=clang++");
#define NAME(name, ...) #name " "
    if (strstr(cause, "no matching function") && is_in(TB_AC_CALLS(NAME), name))
        return format_text("tilebench lacks this form of %s, or its arguments are wrong", name);
    if (is_other_call(name) || (*name && strstr(cause, "AscendC") &&
                                matches(cause, "*@(member|in namespace|has not been declared)*")))
        return format_text("tilebench lacks %s; docs/ascendc-calls.md lists the calls that it has",
                           name);
    return NULL;
}

/* The first error tells, unless a later one names a whole family. */
bool lacks_call(const char *messages, const char *headers, tb_error *error) {
    autowords word_list errors = errors_in(messages, headers);
    bool lacks = false;
    for (size_t i = 0; i < errors.count && !lacks; i++) {
        char *place = errors.items[i], *cause = strstr(place, ": error: ");
        autofree char *reason = cause ? missing_family(cause) : NULL;
        if (cause && !reason && !i)
            reason = reason_for(cause);
        if (!(lacks = reason))
            continue;
        *cause = '\0';
        if (matches(place, "*:+([0-9]):+([0-9])"))
            *strrchr(place, ':') = '\0';
        tb_fail(error, "%s: error[unsupported]: %s", place, reason);
    }
    return lacks;
}

/* After an unknown name, the other errors only follow from it. */
bool explain_failure(const char *messages, const char *headers, tb_error *error) {
    static const char unknown[] =
        "*@(was not declared|is not a member of|no member named|does not name a|"
        "has not been declared|undeclared identifier|unknown type name)*";
    autowords word_list errors = errors_in(messages, headers);
    if (lacks_call(messages, headers, error))
        return true;
    if (errors.count && matches(errors.items[0], unknown))
        return !tb_fail(error, "%s (a slip, or a name that tilebench's headers lack)",
                        errors.items[0]);
    for (size_t i = 0; i < errors.count && i < MAX_ERRORS; i++)
        fprintf(stderr, "%s%s\n", errors.items[i],
                matches(errors.items[i], "*@(No such file|file not found)*")
                    ? "; if it is yours, name its folder with --cxxflags -IFOLDER"
                    : "");
    if (!errors.count)
        fputs(messages, stderr);
    return false;
}
