/* Boils a failed build down to the lines that name its cause. */
#include <stdio.h>
#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/compile.h"

enum { MAX_ERRORS = 5 };

static const char CUBE[] =
    "Matmul MatmulType MatmulImpl MatmulConfig MatmulCallBackFunc REGIST_MATMUL_OBJ TCubeTiling "
    "CubeFormat GetNormalConfig GetMDLConfig GetBasicConfig GetIBShareNormConfig CFG_NORM CFG_MDL "
    "Mmad MmadParams MmadWithSparse LoadData LoadDataWithTranspose LoadData2DParams "
    "LoadData2dParams LoadData3DParamsV2 Fixpipe FixpipeParams FixpipeParamsV220 Gemm Conv2D "
    "Conv3D "
    "InitConstValue SetFmatrix SetHF32Mode Nd2NzParams Nz2NdParamsFull PIPE_M PIPE_MTE1 PIPE_FIX "
    "CrossCoreSetFlag CrossCoreWaitFlag matmul_tiling MatmulApiTiling MultiCoreMatmulTiling "
    "BatchMatmulTiling";

/* After `using namespace AscendC`, only this list tells one of these from a slip of the pen. */
static const char OTHERS[] =
    "MicroAPI Simt TSCM LayerNorm LayerNormGrad RmsNorm BatchNorm GroupNorm DeepNorm "
    "Normalize WelfordUpdate WelfordFinalize SimpleSoftMax SoftmaxFlash SoftmaxFlashV2 SoftmaxGrad "
    "LogSoftMax TopK CumSum Pad DropOut AscendQuant AscendDequant AscendAntiQuant CastDeq "
    "AddReluCast "
    "SubReluCast MulCast AddDeqRelu Scatter SelectWithBytesMask ConfusionTranspose "
    "FasterGeluV2 Lgamma Digamma ReduceProd ReduceMean ReduceAny ReduceAll ReduceXorSum "
    "BilinearInterpolation ProposalConcat ProposalExtract RpSort16 MrgSort4 "
    "PopStackBuffer GetSystemCycle TransposeParamsExt "
    "ListTensorDesc SliceInfo Hccl LocalMemAllocator Compares Subs Divs Fill";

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

static char *reason_for(const char *error) {
    const char *own = strstr(error, "tilebench lacks ");
    if (own)
        return format_text("%.*s", (int)strcspn(own, "\""), own);
    if (strstr(error, "template_argument.h") || strstr(error, "ASCENDC_TPL_"))
        return format_text("tilebench lacks templates of tiling keys");
    char *name = quoted_name(error), *reason = NULL;
    if (is_in(CUBE, name))
        reason =
            format_text("%s is for the Cube unit, and tilebench runs only vector kernels", name);
    else if (is_other_call(name) || (*name && strstr(error, "AscendC") &&
                                     (strstr(error, "member") || strstr(error, "in namespace") ||
                                      strstr(error, "has not been declared"))))
        reason = format_text(
            "tilebench lacks %s; docs/ascendc-calls.md lists the calls that it has", name);
    free(name);
    return reason;
}

static char *line_around(const char *text, const char *at) {
    while (at > text && at[-1] != '\n')
        at--;
    return format_text("%.*s", (int)strcspn(at, "\n"), at);
}

bool lacks_call(const char *messages, tb_error *error) {
    const char *first = strstr(messages, " error: ");
    if (!first)
        return false;
    /* A kernel for the Cube unit lacks much, and that is the cause to name. */
    for (const char *at = first; at; at = strstr(at + 1, " error: ")) {
        autofree char *line = line_around(at, at), *name = quoted_name(line);
        if (is_in(CUBE, name)) {
            first = at;
            break;
        }
    }
    autofree char *line = line_around(messages, first),
                  *reason = reason_for(strstr(line, " error: "));
    /* A static assertion fails in our header, and a note nearby has the user's line. */
    const char *note = strstr(messages, ":   required from here") ? ":   required from here"
                                                                  : ": note: in instantiation";
    for (const char *at = messages; strstr(line, "/device/") && (at = strstr(at, note)); at++) {
        free(line);
        line = line_around(messages, at);
    }
    *strstr(line, ": ") = '\0';
    char *column = strrchr(line, ':');
    if (column && column != strchr(line, ':'))
        *column = '\0';
    bool lacks = reason;
    if (lacks)
        tb_fail(error, "%s: error[unsupported]: %s", line, reason);
    return lacks;
}

static bool is_users(const word_list *sources, const char *line) {
    for (size_t i = 0; i < sources->count; i++) {
        const char *origin = sources->items[i];
        if (!strncmp(line, origin, strlen(origin)) && line[strlen(origin)] == ':')
            return true;
    }
    return false;
}

static bool names_unknown(const char *error) {
    static const char *const phrases[] = {"was not declared",      "is not a member of",
                                          "has no member named",   "does not name a",
                                          "has not been declared", "undeclared identifier",
                                          "no member named",       "unknown type name"};
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        if (strstr(error, phrases[i]))
            return true;
    return false;
}

/* An error inside our headers is put at the user's line that led there. After an unknown name,
 * the other errors only follow from it. */
bool explain_failure(const char *messages, const word_list *sources, tb_error *error) {
    if (lacks_call(messages, error))
        return true;
    char *lines = format_text("%s", messages), *rest = lines;
    const char *led_here = NULL;
    int shown = 0;
    bool is_told = false;
    for (char *line; !is_told && shown < MAX_ERRORS && (line = strsep(&rest, "\n"));) {
        char *cause = *line == ' ' ? NULL : strstr(line, " error: ");
        if (!cause && !led_here && is_users(sources, line) && strstr(line, "required from"))
            led_here = line;
        if (strstr(line, "undefined reference") || strstr(line, "multiple definition"))
            shown += fprintf(stderr, "%s\n", line) > 0;
        if (!cause || !strncmp(line, "collect2", 8))
            continue;
        const char *place = led_here && !is_users(sources, line) ? led_here : line;
        int length = (int)(place == line ? cause - line : strstr(place, ": ") + 1 - place);
        is_told = !shown++ && names_unknown(cause);
        if (is_told)
            tb_fail(error, "%.*s%s (a slip, or a name that tilebench's headers lack)", length,
                    place, cause);
        else
            fprintf(stderr, "%.*s%s%s\n", length, place, cause,
                    strstr(cause, "No such file") || strstr(cause, "file not found")
                        ? "; if it is yours, name its folder with --cxxflags -IFOLDER"
                        : "");
        led_here = NULL;
    }
    if (!shown)
        fputs(messages, stderr);
    free(lines);
    return is_told;
}
