/* What passes between tilebench and the host half of an operator project. The structures hold no
 * pointers into that code, because it runs in a process of its own. */
#ifndef TILEBENCH_ASCENDC_HOST_ABI_H
#define TILEBENCH_ASCENDC_HOST_ABI_H

#include <stdbool.h>
#include <stdint.h>

#include "../device/matmul_tiling.h"

enum {
    TB_HOST_NAME = 96,
    TB_HOST_TENSORS = 32, /* inputs and outputs together */
    TB_HOST_ATTRS = 32,
    TB_HOST_LIST = 64, /* values of a list attribute; combinations of dtypes */
    TB_HOST_RANK = 25,
    TB_HOST_CHIPS = 16,
    TB_HOST_COMPLAINT = 160,
    TB_HOST_STRUCTS = 64,
    TB_HOST_FIELDS = 1024,
    TB_HOST_TILING_BYTES = 1 << 15
};

/* X(name after DT_, its number, bytes or else 1000 + bits, the kernel's type) */
#define TB_HOST_DTYPES(X)                                                                          \
    X(FLOAT, 0, 4, float)                                                                          \
    X(FLOAT16, 1, 2, half)                                                                         \
    X(INT8, 2, 1, int8_t)                                                                          \
    X(INT32, 3, 4, int32_t)                                                                        \
    X(UINT8, 4, 1, uint8_t)                                                                        \
    X(INT16, 6, 2, int16_t)                                                                        \
    X(UINT16, 7, 2, uint16_t)                                                                      \
    X(UINT32, 8, 4, uint32_t)                                                                      \
    X(INT64, 9, 8, int64_t)                                                                        \
    X(UINT64, 10, 8, uint64_t)                                                                     \
    X(DOUBLE, 11, 8, double)                                                                       \
    X(BOOL, 12, 1, bool)                                                                           \
    X(COMPLEX64, 16, 8, complex64)                                                                 \
    X(COMPLEX128, 17, 16, complex128)                                                              \
    X(BF16, 27, 2, bfloat16_t)                                                                     \
    X(INT4, 29, 1004, int4b_t)

/* X(name after FORMAT_, its number): those that are dense in the order of their shape. */
#define TB_HOST_FORMATS(X)                                                                         \
    X(NCHW, 0) X(NHWC, 1) X(ND, 2) X(HWCN, 16) X(NDHWC, 27) X(NCDHW, 30) X(NCL, 47)
enum { TB_HOST_ND = 2, TB_HOST_INT4 = 29 };

typedef enum {
    TB_HOST_INT,
    TB_HOST_FLOAT,
    TB_HOST_BOOL,
    TB_HOST_STRING,
    TB_HOST_INTS,
    TB_HOST_FLOATS
} tb_host_type;

typedef struct {
    tb_host_type type;
    bool is_set;
    bool are_bools; /* a list of 0 and 1, which host code gets as bools */
    int count;
    int64_t ints[TB_HOST_LIST]; /* also a bool */
    float floats[TB_HOST_LIST];
    char text[TB_HOST_NAME];
} tb_host_value;

/* A DYNAMIC list x is one of these for each of its tensors: x0, x1 and so on. */
typedef struct {
    char name[TB_HOST_NAME];
    bool is_optional, is_list;
    bool is_implied; /* an operator without outputs gets one for each input that it may change */
    bool is_cleared; /* an output that starts as zeros */
    int list_place;
    int dtype_count;
    int dtypes[TB_HOST_LIST]; /* position k across all tensors is one allowed combination */
    uint8_t formats[TB_HOST_LIST];
} tb_host_param;

typedef struct {
    char name[TB_HOST_NAME];
    char type[TB_HOST_NAME]; /* as the kernel spells it */
    char kind;               /* i, u or f for numbers; s for a structure */
    int offset, size;        /* of one element */
    int count;               /* 0 unless it is an array */
} tb_host_field;

typedef struct {
    char name[TB_HOST_NAME];
    bool is_ours; /* kernel_tiling.h declares it */
    int size, first_field, field_count;
} tb_host_struct;

/* An operator's prototype, and every structure of tiling data in its source. */
typedef struct {
    char problem[4 * TB_HOST_NAME]; /* empty if the rest can be used */
    int input_count, output_count, attr_count, chip_count;
    tb_host_param params[TB_HOST_TENSORS]; /* the inputs, then the outputs */
    char attr_names[TB_HOST_ATTRS][TB_HOST_NAME];
    tb_host_value attr_defaults[TB_HOST_ATTRS];
    char chips[TB_HOST_CHIPS][TB_HOST_NAME];

    int struct_count, field_count, binding_count;
    tb_host_struct structs[TB_HOST_STRUCTS];
    tb_host_field fields[TB_HOST_FIELDS];
    struct {
        char owner[TB_HOST_NAME]; /* "AddCustom", or "AddCustom_3" for one tiling key */
        char type[TB_HOST_NAME];
    } bindings[TB_HOST_STRUCTS];
} tb_host_prototype;

typedef struct {
    bool is_absent;
    int dtype;
    int rank; /* -1 for an output that inference leaves open */
    int64_t shape[TB_HOST_RANK];
    void *data;
} tb_host_tensor;

typedef struct {
    int generation; /* a tb_generation_id */
    int soc_version, cores;
    bool split; /* two vector cores lie beside each Cube core */
    int64_t ub_bytes, l2_bytes, system_workspace_bytes;
    int64_t l1_bytes, l0a_bytes, l0b_bytes, l0c_bytes, bias_bytes;
    int cube_variant; /* a tb_cube_variant, for GetTiling */
} tb_host_chip;

typedef struct {
    int input_count, output_count, attr_count;
    tb_host_tensor tensors[TB_HOST_TENSORS];
    tb_host_value attrs[TB_HOST_ATTRS];
    tb_host_chip chip;
    bool has_output_dtypes;            /* from the user, so InferDataType has no say */
    char complaint[TB_HOST_COMPLAINT]; /* the first error that inference logged */
} tb_host_call;

static inline int tb_host_combinations(const tb_host_prototype *p) {
    int count = 1;
    for (int i = 0; i < p->input_count + p->output_count; i++)
        count = p->params[i].dtype_count > count ? p->params[i].dtype_count : count;
    return count;
}

/* Whether a combination has the dtypes of a call's first `count` tensors. */
static inline bool tb_host_suits(const tb_host_prototype *p, int combination,
                                 const tb_host_call *call, int count) {
    bool suits = true, is_listed = !combination;
    for (int i = 0; i < p->input_count + p->output_count; i++) {
        int k = p->params[i].dtype_count > 1 ? combination : 0;
        is_listed |= combination < p->params[i].dtype_count;
        suits &= i >= count || call->tensors[i].is_absent ||
                 p->params[i].dtypes[k] == call->tensors[i].dtype;
    }
    return suits && is_listed;
}

/* ND, unless the prototype has only other formats for these dtypes. */
static inline int tb_host_format(const tb_host_prototype *p, const tb_host_call *call, int tensor) {
    int format = -1;
    for (int k = 0, count = tb_host_combinations(p); k < count && format != TB_HOST_ND; k++)
        if (tb_host_suits(p, k, call, p->input_count + p->output_count) &&
            (format < 0 || p->params[tensor].formats[k] == TB_HOST_ND))
            format = p->params[tensor].formats[k];
    return format < 0 ? TB_HOST_ND : format;
}

typedef struct {
    uint32_t cores;
    bool clears_outputs;
    uint64_t key, workspace_bytes;
    uint32_t ub_bytes;                 /* from SetLocalMemorySize; or 0 */
    char complaint[TB_HOST_COMPLAINT]; /* the first error that the function logged */
    tb_ac_tiling matmul;               /* the last that GetTiling made; or zeros */
    uint64_t size; /* of the data; beyond TB_HOST_TILING_BYTES if they did not fit */
    uint8_t data[TB_HOST_TILING_BYTES] __attribute__((aligned(32)));
} tb_host_tiling;

/* The library exports this as tb_host_entry. Each function takes the name of the operator's class,
 * and is false if the user's code refuses. `missing` gets 1 + a dimension that it read and a shape
 * has not, at once, as it may then crash. */
typedef struct {
    void (*describe)(const char *op, tb_host_prototype *prototype);
    bool (*infer)(const char *op, tb_host_call *call, int *missing); /* sets the outputs' shapes */
    bool (*tile)(const char *op, const tb_host_call *call, tb_host_tiling *tiling, int *missing);
} tb_host_functions;

#endif
