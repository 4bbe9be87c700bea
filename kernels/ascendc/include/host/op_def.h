/* Prototypes, their registry, and the functions by which tilebench reaches them. */
#ifndef TILEBENCH_ASCENDC_HOST_OP_DEF_H
#define TILEBENCH_ASCENDC_HOST_OP_DEF_H

#include "contexts.h"
#include "tiling_data.h"

/* A setting that makes no difference to a dense ND tensor on a vector core. */
#define TB_HOST_IGNORED(name)                                                                      \
    template <class... Settings> auto &name(const Settings &...) {                                 \
        return *this;                                                                              \
    }
#define TB_HOST_IGNORED_FORMATS(name)                                                              \
    auto &name(const tb_host::list<ge::Format> &) {                                                \
        return *this;                                                                              \
    }

namespace tb_host {

/* From braces or a std::vector; compiling the latter takes longer than all the rest. */
template <class T> struct list {
    list() = default;
    list(std::initializer_list<T> values) {
        add(values);
    }
    template <class U> list(const std::vector<U> &values) {
        add(values);
    }
    template <class Values> void add(const Values &values) {
        for (T value : values)
            next(items, count, "values in one list") = value;
    }
    T items[TB_HOST_LIST] = {};
    int count = 0;
};

using infer_function = ge::graphStatus (*)(gert::InferShapeContext *);
using tiling_function = ge::graphStatus (*)(gert::TilingContext *);

/* What is known under one operator's name. Its parts may come from several files. */
struct entry {
    const char *name;
    void (*define)(const char *name);
    infer_function infer;
    tiling_function tile;
    const char *infer_file, *tile_file;

    entry &InferShape(infer_function function, const char *file = __builtin_FILE()) {
        return claim(infer_file, file, "shape inference"), infer = function, *this;
    }
    entry &Tiling(tiling_function function, size_t = 0, const char *file = __builtin_FILE()) {
        return claim(tile_file, file, "tiling function"), tile = function, *this;
    }
    /* Otherwise a stray copy of a source could stand in for it. */
    void claim(const char *&owner, const char *file, const char *what) const {
        if (owner && strcmp(owner, file))
            snprintf(described.problem, sizeof described.problem,
                     "both %s and %s register the %s of %s", owner, file, what, name);
        owner = file;
    }
    TB_HOST_IGNORED(InferDataType)
    TB_HOST_IGNORED(InferShapeRange)
};

inline entry &find(const char *name) {
    static entry entries[256];
    static int count;
    for (int i = 0; i < count; i++)
        if (!strcmp(entries[i].name, name))
            return entries[i];
    return next(entries, count, "operators in one source") = entry{name};
}

} // namespace tb_host

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };

struct OpParamDef {
    OpParamDef &ParamType(Option option) {
        param.is_optional = option == OPTIONAL, param.is_list = option == DYNAMIC;
        return *this;
    }
    OpParamDef &DataType(const tb_host::list<ge::DataType> &dtypes) {
        param.dtype_count = dtypes.count;
        for (int i = 0; i < dtypes.count; i++)
            param.dtypes[i] = dtypes.items[i];
        return *this;
    }
    OpParamDef &DataTypeList(const tb_host::list<ge::DataType> &dtypes) {
        return DataType(dtypes);
    }
    OpParamDef &Follow(const char *input, FollowType what = FollowType::ALL) {
        if (what == FollowType::ALL || what == FollowType::DTYPE)
            dtypes_of = input;
        return *this;
    }
    TB_HOST_IGNORED_FORMATS(Format)
    TB_HOST_IGNORED_FORMATS(FormatList)
    TB_HOST_IGNORED_FORMATS(UnknownShapeFormat)
    TB_HOST_IGNORED(AutoContiguous)
    TB_HOST_IGNORED(IgnoreContiguous)
    TB_HOST_IGNORED(ValueDepend)
    TB_HOST_IGNORED(OutputShapeDependOnCompute)
    TB_HOST_IGNORED(Scalar)
    TB_HOST_IGNORED(Version)
    TB_HOST_IGNORED(Comment)

    tb_host_param param = {};
    const char *dtypes_of = nullptr;
};

struct OpAttrDef {
#define TB_HOST_ATTR(Name, TYPE, parameter, ...)                                                   \
    OpAttrDef &Name() {                                                                            \
        return value->type = TYPE, *this;                                                          \
    }                                                                                              \
    OpAttrDef &Name(parameter given) {                                                             \
        value->is_set = true;                                                                      \
        __VA_ARGS__;                                                                               \
        return Name();                                                                             \
    }
    TB_HOST_ATTR(Int, TB_HOST_INT, int64_t, value->ints[0] = given)
    TB_HOST_ATTR(Bool, TB_HOST_BOOL, bool, value->ints[0] = given)
    TB_HOST_ATTR(Float, TB_HOST_FLOAT, float, value->floats[0] = given)
    TB_HOST_ATTR(String, TB_HOST_STRING, const char *, tb_host::set_text(value->text, given))
    TB_HOST_ATTR(ListInt, TB_HOST_INTS, const tb_host::list<int64_t> &, value->count = given.count,
                 memcpy(value->ints, given.items, sizeof given.items))
    TB_HOST_ATTR(ListFloat, TB_HOST_FLOATS, const tb_host::list<float> &,
                 value->count = given.count, memcpy(value->floats, given.items, sizeof given.items))
#undef TB_HOST_ATTR
    TB_HOST_IGNORED(AttrType)
    TB_HOST_IGNORED(Version)
    TB_HOST_IGNORED(Comment)

    tb_host_value *value;
};

/* A chip's own lists of dtypes are not kept: the prototype's hold everywhere. */
struct OpAICoreConfig {
    OpAICoreConfig(const char * = nullptr) {
    }
    OpParamDef &Input(const char *) {
        return unused;
    }
    OpParamDef &Output(const char *) {
        return unused;
    }
    TB_HOST_IGNORED(DynamicCompileStaticFlag)
    TB_HOST_IGNORED(DynamicFormatFlag)
    TB_HOST_IGNORED(DynamicRankSupportFlag)
    TB_HOST_IGNORED(DynamicShapeSupportFlag)
    TB_HOST_IGNORED(NeedCheckSupportFlag)
    TB_HOST_IGNORED(PrecisionReduceFlag)
    TB_HOST_IGNORED(ExtendCfgInfo)

    OpParamDef unused;
};

struct OpAICoreDef {
    OpAICoreDef &SetTiling(tb_host::tiling_function function) {
        return entry->tile = function, *this;
    }
    OpAICoreDef &AddConfig(const char *chip, const OpAICoreConfig & = {}) {
        tb_host_prototype &p = tb_host::described;
        tb_host::set_text(tb_host::next(p.chips, p.chip_count, "chips"), chip);
        return *this;
    }
    TB_HOST_IGNORED(SetCheckSupport)
    TB_HOST_IGNORED(SetOpSelectFormat)

    tb_host::entry *entry;
};

/* Only the operator that tilebench asks for is ever constructed. */
class OpDef {
  public:
    explicit OpDef(const char *name) : core_{&tb_host::find(name)} {
    }
    OpParamDef &Input(const char *name) {
        return param(inputs_, input_count_, name);
    }
    OpParamDef &Output(const char *name) {
        return param(outputs_, output_count_, name);
    }
    OpAttrDef &Attr(const char *name) {
        tb_host_prototype &p = tb_host::described;
        tb_host::set_text(tb_host::next(p.attr_names, p.attr_count, "attributes"), name);
        return attrs_[p.attr_count - 1] = {&p.attr_defaults[p.attr_count - 1]};
    }
    OpDef &SetInferShape(tb_host::infer_function function) {
        return core_.entry->infer = function, *this;
    }
    OpAICoreDef &AICore() {
        return core_;
    }
    TB_HOST_IGNORED(SetInferDataType)
    TB_HOST_IGNORED(SetInferShapeRange)
    TB_HOST_IGNORED(Comment)

    void tb_finish() {
        tb_host_prototype &p = tb_host::described;
        int count = 0;
        for (int i = 0; i < input_count_ + output_count_; i++) {
            OpParamDef &def = i < input_count_ ? inputs_[i] : outputs_[i - input_count_];
            tb_host_param &param = tb_host::next(p.params, count, "tensors") = def.param;
            if (def.dtypes_of) {
                param.dtype_count = Input(def.dtypes_of).param.dtype_count;
                memcpy(param.dtypes, Input(def.dtypes_of).param.dtypes, sizeof param.dtypes);
            }
        }
        p.input_count = input_count_, p.output_count = output_count_;
    }

  private:
    static OpParamDef &param(OpParamDef (&defs)[TB_HOST_TENSORS], int &count, const char *name) {
        for (int i = 0; i < count; i++)
            if (!strcmp(defs[i].param.name, name))
                return defs[i];
        OpParamDef &def = tb_host::next(defs, count, "tensors");
        tb_host::set_text(def.param.name, name);
        return def;
    }

    OpParamDef inputs_[TB_HOST_TENSORS], outputs_[TB_HOST_TENSORS];
    int input_count_ = 0, output_count_ = 0;
    OpAttrDef attrs_[TB_HOST_ATTRS];
    OpAICoreDef core_;
};

} // namespace ops

#undef TB_HOST_IGNORED
#undef TB_HOST_IGNORED_FORMATS

#define OP_ADD(Class, ...)                                                                         \
    static const bool tb_added_##Class = (                                                         \
        tb_host::find(#Class).define = [](const char *name) { Class(name).tb_finish(); }, true)
#define IMPL_OP(Class) static tb_host::entry &tb_both_##Class = tb_host::find(#Class)
#define IMPL_OP_INFERSHAPE(Class) static tb_host::entry &tb_infers_##Class = tb_host::find(#Class)
#define IMPL_OP_OPTILING(Class) static tb_host::entry &tb_tiles_##Class = tb_host::find(#Class)

namespace tb_host {

inline const entry &define(const char *op) {
    if (find(op).define)
        find(op).define(op);
    return find(op);
}

inline void describe(const char *op, tb_host_prototype *prototype) {
    if (!define(op).tile)
        set_text(described.problem, "it sets no tiling function");
    *prototype = described;
}

inline bool infer(const char *op, tb_host_call *call, int *missing) {
    missing_dimension = missing;
    gert::InferShapeContext context(op, *call);
    infer_function function = define(op).infer;
    if (function && function(&context) != ge::GRAPH_SUCCESS)
        return false;
    for (int i = 0; i < call->output_count; i++) {
        const gert::Shape &shape = *context.GetOutputShape(i);
        tb_host_tensor &output = call->tensors[call->input_count + i];
        output.rank = shape.tb_is_set() ? int(shape.GetDimNum()) : -1;
        for (int d = 0; d < TB_HOST_RANK; d++)
            output.shape[d] = shape[d];
    }
    return true;
}

inline bool tile(const char *op, const tb_host_call *call, tb_host_tiling *tiling, int *missing) {
    missing_dimension = missing;
    gert::TilingContext context(op, *call, *tiling);
    bool accepted = define(op).tile(&context) == ge::GRAPH_SUCCESS;
    tiling->workspace_bytes = *context.GetWorkspaceSizes(1);
    return accepted;
}

extern "C" {
__attribute__((weak, visibility("default")))
tb_host_functions tb_host_entry = {describe, infer, tile};
}

} // namespace tb_host

#endif
