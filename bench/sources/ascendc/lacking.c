#include "bench/sources/ascendc/lacking.h"

#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/sources/ascendc/source_text.h"

static const char CUBE[] =
    "Matmul MatmulType MatmulImpl MatmulConfig MatmulCallBackFunc REGIST_MATMUL_OBJ TCubeTiling "
    "CubeFormat GetNormalConfig GetMDLConfig GetBasicConfig GetIBShareNormConfig CFG_NORM CFG_MDL "
    "Mmad MmadParams MmadWithSparse LoadData LoadDataWithTranspose LoadData2DParams "
    "LoadData2dParams LoadData3DParamsV2 Fixpipe FixpipeParams FixpipeParamsV220 Gemm Conv2D "
    "Conv3D "
    "InitConstValue SetFmatrix SetHF32Mode Nd2NzParams Nz2NdParamsFull PIPE_M PIPE_MTE1 PIPE_FIX "
    "CrossCoreSetFlag CrossCoreWaitFlag";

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
    return *name && find_word(list, list, name);
}

/* Or a structure that goes with one, as PadParams does with Pad. */
static bool is_other_call(const char *name) {
    static const char *const endings[] = {"", "Tiling", "Params", "ShapeInfo"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(endings) && !found; i++) {
        int length = (int)strlen(name) - (int)strlen(endings[i]);
        if (length <= 0 || strcmp(name + length, endings[i]) != 0)
            continue;
        char *call = format_text("%.*s", length, name);
        found = is_in(OTHERS, call);
        free(call);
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

char *lacking_call(const char *messages) {
    const char *error = strstr(messages, ": error: ");
    if (!error)
        return NULL;
    char *line = line_around(messages, error), *reason = reason_for(strstr(line, ": error: "));
    /* A static assertion fails in our header, and a note nearby has the user's line. */
    const char *note = strstr(messages, ":   required from here") ? ":   required from here"
                                                                  : ": note: in instantiation";
    for (const char *at = messages; strstr(line, "/device/") && (at = strstr(at, note)); at++) {
        free(line);
        line = line_around(messages, at);
    }
    char *end = strstr(line, ": ");
    *end = '\0';
    char *column = strrchr(line, ':');
    if (column && column != strchr(line, ':'))
        *column = '\0';
    char *text = reason ? format_text("%s: error[unsupported]: %s", line, reason) : NULL;
    free(reason);
    free(line);
    return text;
}
