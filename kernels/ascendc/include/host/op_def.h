/* Prototypes, and their registry. */
#ifndef TILEBENCH_ASCENDC_HOST_OP_DEF_H
#define TILEBENCH_ASCENDC_HOST_OP_DEF_H

#include "contexts.h"

#ifndef TILEBENCH_LIST_LENGTH
#define TILEBENCH_LIST_LENGTH 2
#endif

/* A setting that makes no difference to a dense tensor on a vector core. */
#define TB_HOST_IGNORED(name)                                                                      \
    template <class... Settings> auto &name(const Settings &...) {                                 \
        return *this;                                                                              \
    }

namespace gert {
enum class TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };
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
    /* Of longer lists of dtypes and formats, the first combinations are enough. */
    template <class Values> void add(const Values &values) {
        for (T value : values)
            if (count < TB_HOST_LIST || !std::is_enum<T>::value)
                next(items, count, "values in one list") = value;
    }
    T items[TB_HOST_LIST] = {};
    int count = 0;
};

using infer_function = ge::graphStatus (*)(gert::InferShapeContext *);
using dtype_function = ge::graphStatus (*)(gert::InferDataTypeContext *);
using parse_function = ge::graphStatus (*)(gert::TilingParseContext *);
using tiling_function = ge::graphStatus (*)(gert::TilingContext *);

/* What is known under one operator's name. Its parts may come from several files. */
struct entry {
    const char *name;
    void (*define)(const char *name);
    infer_function infer;
    tiling_function tile;
    const char *infer_file, *tile_file;
    dtype_function infer_dtypes;
    parse_function parse;
    void *(*new_compile_info)();
    void (*delete_compile_info)(void *);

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
    entry &InferDataType(dtype_function function) {
        return infer_dtypes = function, *this;
    }
    template <class Info> entry &TilingParse(parse_function function) {
        new_compile_info = []() -> void * { return new Info(); };
        delete_compile_info = [](void *info) { delete static_cast<Info *>(info); };
        return parse = function, *this;
    }
    /* The tiling function is given every input's data. */
    entry &InputsDataDependency(std::initializer_list<int32_t>) {
        return *this;
    }
    entry &TilingInputsDataDependency(std::initializer_list<int32_t>,
                                      std::initializer_list<gert::TilingPlacement> = {}) {
        return *this;
    }
    entry &OutputShapeDependOnCompute(std::initializer_list<int32_t>) {
        return *this;
    }
    TB_HOST_IGNORED(InferShapeRange)
    TB_HOST_IGNORED(InferOutDataTypeSameWithFirstInput)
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
enum class FormatCheckOption { DEFAULT, STRICT };
enum class CommentSection { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };

struct OpParamDef {
    OpParamDef() {
        memset(param.formats, ge::FORMAT_ND, sizeof param.formats);
    }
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
        return crosses = true, DataType(dtypes);
    }
    /* A packed format is never made, so such a tensor stays ND. */
    OpParamDef &Format(const tb_host::list<ge::Format> &formats) {
        for (int i = 0; i < TB_HOST_LIST; i++)
            switch (ge::Format format = formats.items[i < formats.count ? i : 0]) {
#define TB_HOST_ROW(name, number) case ge::FORMAT_##name:
                TB_HOST_FORMATS(TB_HOST_ROW) param.formats[i] = format;
#undef TB_HOST_ROW
            default:;
            }
        return *this;
    }
    OpParamDef &FormatList(const tb_host::list<ge::Format> &formats) {
        return Format({formats.items[0]});
    }
    template <class Number> OpParamDef &InitValue(Number value) {
        if (value)
            tb_host::set_text(tb_host::described.problem, "tilebench lacks an InitValue but 0");
        return param.is_cleared = true, *this;
    }
    OpParamDef &Follow(const char *input, FollowType what = FollowType::ALL) {
        if (what == FollowType::ALL || what == FollowType::DTYPE)
            dtypes_of = input;
        return *this;
    }
    OpParamDef &UnknownShapeFormat(const tb_host::list<ge::Format> &) {
        return *this;
    }
    OpParamDef &DataTypeForBinQuery(const tb_host::list<ge::DataType> &) {
        return *this;
    }
    OpParamDef &FormatForBinQuery(const tb_host::list<ge::Format> &) {
        return *this;
    }
    TB_HOST_IGNORED(AutoContiguous)
    TB_HOST_IGNORED(IgnoreContiguous)
    TB_HOST_IGNORED(ValueDepend)
    TB_HOST_IGNORED(OutputShapeDependOnCompute)
    TB_HOST_IGNORED(Scalar)
    TB_HOST_IGNORED(ScalarList)
    TB_HOST_IGNORED(To)
    TB_HOST_IGNORED(Version)
    TB_HOST_IGNORED(Comment)

    tb_host_param param = {};
    const char *dtypes_of = nullptr;
    bool crosses = false; /* each of its dtypes goes with each of the other tensors' */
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
    OpAttrDef &ListBool() {
        return value->are_bools = true, ListInt();
    }
    OpAttrDef &ListBool(const tb_host::list<int64_t> &given) {
        return ListInt(given).ListBool();
    }
    OpAttrDef &ListListInt(std::initializer_list<tb_host::list<int64_t>> = {}) {
        tb_host::set_text(tb_host::described.problem, "tilebench lacks ListListInt attributes");
        return *this;
    }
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
    TB_HOST_IGNORED(SetOpSupportInfo)
    TB_HOST_IGNORED(SetOpSpecInfo)
    TB_HOST_IGNORED(SetParamGeneralize)
    TB_HOST_IGNORED(LaunchWithZeroEleOutputTensors)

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
    OpDef &SetInferDataType(tb_host::dtype_function function) {
        return core_.entry->InferDataType(function), *this;
    }
    TB_HOST_IGNORED(FormatMatchMode)
    TB_HOST_IGNORED(EnableFallBack)
    TB_HOST_IGNORED(SetInferShapeRange)
    TB_HOST_IGNORED(Comment)

    void tb_finish() {
        tb_host_prototype &p = tb_host::described;
        cross_dtypes();
        int count = 0;
        for (int i = 0; i < input_count_; i++)
            add_tensors(inputs_[i], count);
        p.input_count = count;
        for (int i = 0; i < output_count_; i++)
            add_tensors(outputs_[i], count);
        for (int i = 0; !output_count_ && i < p.input_count && count < TB_HOST_TENSORS; i++)
            if (!p.params[i].is_optional)
                (p.params[count++] = p.params[i]).is_implied = true;
        p.output_count = count - p.input_count;
    }

  private:
    OpParamDef &declared(int i) {
        return i < input_count_ ? inputs_[i] : outputs_[i - input_count_];
    }

    /* Writes each DataTypeList() out, as parallel lists. */
    void cross_dtypes() {
        int total = input_count_ + output_count_, period = 1;
        for (int i = 0; i < total; i++)
            if (!declared(i).crosses && declared(i).param.dtype_count > period)
                period = declared(i).param.dtype_count;
        int combinations = period;
        for (int i = 0; i < total; i++)
            if (declared(i).crosses &&
                (combinations *= declared(i).param.dtype_count) > TB_HOST_LIST)
                combinations = TB_HOST_LIST;
        for (int i = 0, step = period; combinations > period && i < total; i++) {
            const tb_host_param given = declared(i).param;
            bool crosses = declared(i).crosses;
            for (int k = 0; given.dtype_count && k < combinations; k++) {
                declared(i).param.dtypes[k] =
                    given.dtypes[(crosses ? k / step : k) % given.dtype_count];
                declared(i).param.formats[k] = given.formats[k % period];
                declared(i).param.dtype_count = combinations;
            }
            if (crosses && step < TB_HOST_LIST)
                step *= given.dtype_count;
        }
    }

    void add_tensors(const OpParamDef &def, int &count) {
        for (int place = 0; place < (def.param.is_list ? TILEBENCH_LIST_LENGTH : 1); place++) {
            tb_host_param &param = tb_host::next(tb_host::described.params, count, "tensors");
            param = def.param;
            param.list_place = place;
            if (param.is_list)
                snprintf(param.name, sizeof param.name, "%.80s%d", def.param.name, place);
            if (def.dtypes_of) {
                param.dtype_count = Input(def.dtypes_of).param.dtype_count;
                memcpy(param.dtypes, Input(def.dtypes_of).param.dtypes, sizeof param.dtypes);
            }
        }
    }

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

#define OP_ADD(Class, ...)                                                                         \
    static const bool tb_added_##Class = (                                                         \
        tb_host::find(#Class).define = [](const char *name) { Class(name).tb_finish(); }, true)

/* One source may have several of these for one operator. */
#define TB_HOST_PASTE(a, b) a##b
#define TB_HOST_REGISTER(Class, number)                                                            \
    static tb_host::entry &TB_HOST_PASTE(tb_registered_, number) = tb_host::find(#Class)
#define IMPL_OP(Class) TB_HOST_REGISTER(Class, __COUNTER__)
#define IMPL_OP_INFERSHAPE IMPL_OP
#define IMPL_OP_OPTILING IMPL_OP
#define DEVICE_IMPL_OP_OPTILING IMPL_OP
#define ASCENDC_EXTERN_C

#include "entry.h"

#endif
