#include "bench/sources/profile/types.h"

#include <string.h>
#include <strings.h>

#include "bench/base/memory.h"

/* A call that its operator cannot take, for its dtype or its axes, is modelled by its bytes. */
/* clang-format off */
static const kernel_type types[] = {
    {"Add", "add", PLAIN},                {"AddV2", "add", PLAIN},
    {"Adds", "add", PLAIN | WITH_SCALAR}, {"AssignAdd", "add", PLAIN, 1},
    {"Axpy", "add", PLAIN},               {"AxpyV2", "add", PLAIN},
    {"Sub", "sub", PLAIN},
    {"Mul", "mul", PLAIN},                {"Muls", "mul", PLAIN | WITH_SCALAR},
    {"Div", "div", PLAIN},                {"RealDiv", "div", PLAIN},
    {"Exp", "exp", PLAIN},
    {"Gelu", "gelu"},                     {"GeluV2", "gelu"},
    {"Cast", "cast", PLAIN},
    {"LessEqual", "less_equal", PLAIN},
    {"NanToNum", "nan_to_num", PLAIN},
    {"Pack", "stack"},
    {"Transpose", "transpose", PERMUTES}, {"TransposeD", "transpose", PERMUTES},
    {"SwiGlu", "swiglu", BY_ROWS},
    {"Softmax", "softmax", BY_ROWS},      {"SoftmaxV2", "softmax", BY_ROWS},
    {"RmsNorm", "rms_norm", BY_ROWS},
    {"LayerNorm", "layer_norm", BY_ROWS}, {"LayerNormV3", "layer_norm", BY_ROWS},
    {"LayerNormV4", NULL, BY_ROWS},
    {"ReduceSum", "reduce_sum", REDUCES}, {"ReduceSumD", "reduce_sum", REDUCES},
    {"ReduceMax", "reduce_max", REDUCES}, {"ReduceMaxD", "reduce_max", REDUCES},

    /* Optimisers */
    {"ApplyAdam*", NULL, PLAIN, 3}, {"ApplyMomentum", NULL, PLAIN, 2}, {"Foreach*", NULL, PLAIN},

    /* Fills, copies and slices */
    {"ZerosLike", NULL, PLAIN | FILLS}, {"OnesLike", NULL, PLAIN | FILLS},
    {"Fill", NULL, PLAIN | FILLS},      {"Fills", NULL, PLAIN | FILLS},
    {"Range", NULL, FILLS},
    {"TensorMove", NULL, PLAIN},        {"Assign", NULL, PICKS, 1},
    {"BroadcastTo"}, {"Tile"}, {"TransData"},
    {"Concat*", NULL, BY_ROWS}, {"Split*", NULL, BY_ROWS}, {"Pad*", NULL, BY_ROWS},
    {"Slice", NULL, PICKS | BY_ROWS},    {"StridedSlice", NULL, PICKS | BY_ROWS},
    {"GatherV2", NULL, PICKS | BY_ROWS}, {"AsStrided", NULL, PICKS | BY_ROWS},

    /* Other elementwise kernels */
    {"Abs", NULL, PLAIN},     {"Neg", NULL, PLAIN},     {"Relu", NULL, PLAIN},
    {"Square", NULL, PLAIN},  {"Sqrt", NULL, PLAIN},    {"AddN", NULL, PLAIN},
    {"Maximum", NULL, PLAIN}, {"Minimum", NULL, PLAIN}, {"Less", NULL, PLAIN},
    {"Greater", NULL, PLAIN}, {"Equal", NULL, PLAIN},   {"NotEqual", NULL, PLAIN},
    {"GreaterEqual", NULL, PLAIN},
    {"Rsqrt"}, {"Reciprocal"}, {"Log"}, {"Pow"}, {"Pows"}, {"Sin"}, {"Cos"}, {"Tanh"}, {"Sigmoid"},
    {"Swish"}, {"FastGelu"}, {"Select"}, {"SelectV2"}, {"MaskedFill"}, {"Logical*"}, {"Addcmul"},
    {"Addcdiv"}, {"Lerp"}, {"ClipByValue*"}, {"DropOutDoMask"},

    /* Other kernels over rows */
    {"LpNormV2"}, {"ReduceMean*", NULL, BY_ROWS}, {"LogSoftmaxV2", NULL, BY_ROWS},
    {"AddRmsNorm", NULL, BY_ROWS}, {"AddLayerNorm", NULL, BY_ROWS},
    {"RotaryPositionEmbedding*", NULL, BY_ROWS}, {"RotaryMul*", NULL, BY_ROWS},

    /* Gradients */
    {"ReluGrad", NULL, PLAIN}, {"GeluGrad*"}, {"SigmoidGrad"}, {"TanhGrad"}, {"SiluGrad"},
    {"SwiGluGrad", NULL, BY_ROWS},  {"RmsNormGrad", NULL, BY_ROWS},
    {"SoftmaxGrad", NULL, BY_ROWS}, {"LogSoftmaxGrad", NULL, BY_ROWS},
    {"LayerNormGrad*", NULL, BY_ROWS},
};
/* clang-format on */

const kernel_type *find_kernel_type(const char *name) {
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        size_t length = strcspn(types[i].name, "*");
        if (!strncasecmp(name, types[i].name, length) && (types[i].name[length] || !name[length]))
            return &types[i];
    }
    return NULL;
}
