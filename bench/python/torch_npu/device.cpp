// PyTorch's spare device, on the memory of aclrtMalloc. All work is done when its call returns.
// Data enters and leaves by aclrtMemcpy, which knows the bytes that no kernel has written.
#include <algorithm>
#include <deque>
#include <mutex>
#include <set>

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/EmptyTensor.h>
#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <ATen/native/CPUFallback.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/resize_native.h>
#include <c10/core/CPUAllocator.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>

#include "acl/acl.h"

extern "C" void tb_ac_on_fault(void (*raise)(const char *text));

namespace {

constexpr auto NPU = c10::DeviceType::PrivateUse1;
const c10::Device DEVICE(NPU, 0);

void raise(const char *text) {
    TORCH_CHECK(false, text);
}

void require(aclError status) {
    if (status != ACL_SUCCESS)
        raise(aclGetRecentErrMsg());
}

thread_local c10::StreamId current_stream;

// As NPUStream.h makes it.
aclrtStream handle_of(c10::StreamId stream) {
    return reinterpret_cast<aclrtStream>(stream + 1);
}

// Memory

// Extensions free a workspace before they launch the kernel that uses it, and trust PyTorch's
// caching allocator to keep it. So the blocks that were freed last stay valid.
class Allocator final : public c10::Allocator {
  public:
    static Allocator &instance() {
        static auto *allocator = new Allocator; // tensors may outlive static objects
        return *allocator;
    }

    c10::DataPtr allocate(size_t bytes) override {
        if (!bytes)
            return {nullptr, DEVICE};
        release_oldest();
        void *data;
        require(aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
        return {data, new Block{data, bytes}, retire, DEVICE};
    }

    void copy_data(void *to, const void *from, size_t bytes) const override {
        require(aclrtMemcpyAsync(to, bytes, from, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE,
                                 handle_of(current_stream)));
    }

  private:
    struct Block {
        void *data;
        size_t bytes;
    };
    static constexpr size_t KEPT_BLOCKS = 16, KEPT_BYTES = 256 << 20;

    static void retire(void *context) {
        Allocator &self = instance();
        std::lock_guard<std::mutex> hold(self.lock);
        self.retired.emplace_back(static_cast<Block *>(context));
        self.retired_bytes += self.retired.back()->bytes;
    }

    void release_oldest() {
        std::lock_guard<std::mutex> hold(lock);
        while (retired.size() > KEPT_BLOCKS || retired_bytes > KEPT_BYTES) {
            aclrtFree(retired.front()->data);
            retired_bytes -= retired.front()->bytes;
            retired.pop_front();
        }
    }

    std::mutex lock;
    std::deque<std::unique_ptr<Block>> retired;
    size_t retired_bytes = 0;
};

// Extensions cast a tensor's storage to their own copy of this layout, to read its format.
struct Storage final : c10::StorageImpl {
    explicit Storage(size_t bytes)
        : StorageImpl(use_byte_size_t(), bytes, &Allocator::instance(), true) {
    }

    c10::SmallVector<int64_t, 5> base_sizes, base_strides, storage_sizes;
    int64_t base_offset = 0;
    char unused = 0;
    aclFormat origin_format = ACL_FORMAT_ND, format = ACL_FORMAT_ND;
    caffe2::TypeMeta dtype;
};

void resize_storage(const c10::Storage &storage, size_t bytes) {
    c10::DataPtr data = Allocator::instance().allocate(bytes);
    Allocator::instance().copy_data(data.get(), storage.data(), std::min(bytes, storage.nbytes()));
    storage.set_data_ptr_noswap(std::move(data));
    storage.set_nbytes(bytes);
}

void require_our_device(c10::Device device) {
    TORCH_CHECK(device.index() <= 0, "there is no ", device, ": tilebench has one device, npu:0");
}

at::Tensor empty_strided(c10::IntArrayRef sizes, c10::IntArrayRef strides,
                         std::optional<at::ScalarType> type, std::optional<at::Layout>,
                         std::optional<at::Device> device, std::optional<bool>) {
    require_our_device(device.value_or(DEVICE));
    at::detail::check_size_nonnegative(sizes);
    caffe2::TypeMeta dtype = c10::scalarTypeToTypeMeta(c10::dtype_or_default(type));
    auto storage = c10::make_intrusive<Storage>(
        at::detail::computeStorageNbytes(sizes, strides, dtype.itemsize()));
    storage->base_sizes = storage->storage_sizes = sizes;
    storage->base_strides = strides;
    storage->dtype = dtype;
    at::Tensor tensor = at::detail::make_tensor<c10::TensorImpl>(
        c10::Storage(std::move(storage)), c10::DispatchKeySet(c10::DispatchKey::PrivateUse1),
        dtype);
    tensor.unsafeGetTensorImpl()->set_sizes_and_strides(sizes, strides);
    return tensor;
}

at::Tensor empty(c10::IntArrayRef sizes, std::optional<at::ScalarType> type,
                 std::optional<at::Layout> layout, std::optional<at::Device> device,
                 std::optional<bool> pinned, std::optional<at::MemoryFormat> format) {
    at::TensorBase model = at::detail::empty_meta(sizes, at::kByte, format);
    return empty_strided(sizes, model.strides(), type, layout, device, pinned);
}

const at::Tensor &resize(const at::Tensor &self, c10::IntArrayRef sizes,
                         std::optional<at::MemoryFormat> format) {
    size_t bytes =
        at::detail::computeStorageNbytesContiguous(sizes, self.itemsize(), self.storage_offset());
    if (bytes > self.storage().nbytes())
        resize_storage(self.storage(), bytes);
    return at::native::resize_(self, sizes, format);
}

// Copies

// Copies the elements of a tensor, and nothing between them, to another with the same strides.
void transfer(const at::Tensor &to, const at::Tensor &from, aclrtMemcpyKind kind) {
    std::vector<std::pair<int64_t, int64_t>> dims; // stride in bytes, and size
    for (int64_t d = 0; d < from.dim(); d++)
        if (from.size(d) > 1 && from.stride(d))
            dims.emplace_back(from.stride(d) * from.element_size(), from.size(d));
    std::sort(dims.rbegin(), dims.rend());
    int64_t run = from.element_size(), runs = 1;
    for (; !dims.empty() && dims.back().first == run; dims.pop_back())
        run *= dims.back().second;
    for (auto [stride, size] : dims)
        runs *= size;
    char *target = static_cast<char *>(to.data_ptr());
    const char *source = static_cast<const char *>(from.const_data_ptr());
    for (int64_t i = 0; i < runs; i++) {
        int64_t offset = 0, rest = i;
        for (auto d = dims.rbegin(); d != dims.rend(); rest /= d->second, ++d)
            offset += rest % d->second * d->first;
        require(aclrtMemcpyAsync(target + offset, run, source + offset, run, kind,
                                 handle_of(current_stream)));
    }
}

at::Tensor with_signs_of(const at::Tensor &model, at::Tensor tensor) {
    tensor._set_conj(model.is_conj());
    tensor._set_neg(model.is_neg());
    return tensor;
}

at::Tensor host_twin(const at::Tensor &tensor) {
    return with_signs_of(tensor, at::detail::empty_strided_cpu(tensor.sizes(), tensor.strides(),
                                                               tensor.scalar_type()));
}

at::Tensor read_back(const at::Tensor &tensor) {
    at::Tensor host = host_twin(tensor);
    transfer(host, tensor, ACL_MEMCPY_DEVICE_TO_HOST);
    return host;
}

// The same memory as a CPU tensor, whose reads go unchecked.
at::Tensor host_view(const at::Tensor &tensor) {
    return with_signs_of(tensor, at::from_blob(tensor.data_ptr(), tensor.sizes(), tensor.strides(),
                                               tensor.scalar_type()));
}

thread_local bool is_falling_back;

at::Tensor copy_from(const at::Tensor &from, const at::Tensor &to, bool) {
    if (!to.numel())
        return to;
    if (from.device() == to.device() && from.dtype() == to.dtype() && from.sizes() == to.sizes() &&
        from.strides() == to.strides() && from.is_conj() == to.is_conj() &&
        from.is_neg() == to.is_neg()) {
        transfer(to, from, ACL_MEMCPY_DEVICE_TO_DEVICE);
        return to;
    }
    at::Tensor source = from.is_cpu() ? from : is_falling_back ? host_view(from) : read_back(from);
    if (to.is_cpu() && !is_falling_back)
        aclrtSynchronizeStream(handle_of(current_stream));
    if (to.is_cpu())
        return to.copy_(source);
    transfer(to, host_twin(to).copy_(source), ACL_MEMCPY_HOST_TO_DEVICE);
    return to;
}

at::Tensor copy_from_and_resize(const at::Tensor &from, const at::Tensor &to) {
    if (to.sizes() != from.sizes())
        to.resize_(from.sizes());
    return copy_from(from, to, false);
}

// PyTorch's own operators

bool touches_no_data(const c10::FunctionSchema &schema) {
    const c10::AliasInfo *alias =
        schema.returns().empty() ? nullptr : schema.returns()[0].alias_info();
    return (alias && !alias->isWrite()) || schema.name() == "aten::set_" ||
           schema.name() == "aten::is_set_to";
}

// An operator that picks elements may well pass over those that a kernel left unwritten.
bool reads_all_of(const c10::OperatorHandle &op, const c10::Argument &argument) {
    static const std::set<std::string> pickers = {
        "aten::index",         "aten::index_select", "aten::gather", "aten::take",
        "aten::masked_select", "aten::masked_fill_", "aten::where"};
    if (pickers.count(op.schema().name()))
        return false;
    bool is_written = argument.alias_info() && argument.alias_info()->isWrite();
    return !is_written || (!argument.is_out() && op.hasTag(at::Tag::pointwise));
}

void require_written(const c10::IValue &value) {
    if (value.isTensorList())
        for (const c10::IValue &each : value.toListRef())
            require_written(each);
    if (value.isTensor() && value.toTensor().is_privateuseone() && value.toTensor().numel())
        read_back(value.toTensor());
}

// The host must wait for a number, or for a result whose size depends on the data.
bool makes_host_wait(const c10::OperatorHandle &op) {
    const std::vector<c10::Argument> &results = op.schema().returns();
    return op.hasTag(at::Tag::dynamic_output_shape) ||
           (!results.empty() && results[0].type()->kind() != c10::TensorType::Kind);
}

void run_on_cpu(const c10::OperatorHandle &op, torch::jit::Stack *stack) {
    if (touches_no_data(op.schema()))
        return op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), stack);
    if (makes_host_wait(op))
        aclrtSynchronizeStream(handle_of(current_stream));
    const std::vector<c10::Argument> &arguments = op.schema().arguments();
    for (size_t i = 0; i < arguments.size(); i++)
        if (reads_all_of(op, arguments[i]))
            require_written(torch::jit::peek(*stack, i, arguments.size()));
    struct Scope {
        bool before = std::exchange(is_falling_back, true);
        ~Scope() {
            is_falling_back = before;
        }
    } scope;
    at::native::cpu_fallback(op, stack);
}

void record_stream(at::Tensor &, c10::Stream) {
}

// The device, its streams and its events

struct Guard final : c10::impl::DeviceGuardImplInterface {
    c10::DeviceType type() const override {
        return NPU;
    }
    c10::DeviceIndex deviceCount() const noexcept override {
        return 1;
    }
    c10::Device getDevice() const override {
        return DEVICE;
    }
    void setDevice(c10::Device device) const override {
        require_our_device(device);
    }
    void uncheckedSetDevice(c10::Device) const noexcept override {
    }
    c10::Device exchangeDevice(c10::Device device) const override {
        setDevice(device);
        return DEVICE;
    }
    void synchronizeDevice(c10::DeviceIndex) const override {
        aclrtSynchronizeDevice();
    }

    static c10::Stream stream(c10::StreamId id) {
        return c10::Stream(c10::Stream::UNSAFE, DEVICE, id);
    }
    c10::Stream getStream(c10::Device) const override {
        return stream(current_stream);
    }
    c10::Stream getDefaultStream(c10::Device) const override {
        return stream(0);
    }
    c10::Stream getNewStream(c10::Device, int) const override {
        static std::atomic<c10::StreamId> made;
        return stream(++made);
    }
    c10::Stream exchangeStream(c10::Stream next) const override {
        return stream(std::exchange(current_stream, next.id()));
    }
    bool queryStream(const c10::Stream &stream) const override {
        synchronizeStream(stream);
        return true;
    }
    void synchronizeStream(const c10::Stream &stream) const override {
        aclrtSynchronizeStream(handle_of(stream.id()));
    }

    void record(void **event, const c10::Stream &stream, c10::DeviceIndex,
                c10::EventFlag) const override {
        if (!*event)
            require(aclrtCreateEvent(event));
        aclrtRecordEvent(*event, handle_of(stream.id()));
    }
    void destroyEvent(void *event, c10::DeviceIndex) const noexcept override {
        if (event)
            aclrtDestroyEvent(event);
    }
    void block(void *event, const c10::Stream &stream) const override {
        if (event)
            aclrtStreamWaitEvent(handle_of(stream.id()), event);
    }
    bool queryEvent(void *event) const override {
        synchronizeEvent(event);
        return true;
    }
    void synchronizeEvent(void *event) const override {
        if (event)
            aclrtSynchronizeEvent(event);
    }
    double elapsedTime(void *start, void *end, c10::DeviceIndex) const override {
        float milliseconds;
        require(aclrtEventElapsedTime(&milliseconds, start, end));
        return milliseconds;
    }
};

struct Hooks final : at::PrivateUse1HooksInterface {
    bool isBuilt() const override {
        return true;
    }
    bool isAvailable() const override {
        return true;
    }
    bool hasPrimaryContext(c10::DeviceIndex) const override {
        return true;
    }
    at::Generator getNewGenerator(c10::DeviceIndex) const override {
        return at::detail::createCPUGenerator();
    }
    c10::Device getDeviceFromPtr(void *) const override {
        return DEVICE;
    }
    c10::Allocator *getPinnedMemoryAllocator() const override {
        return c10::GetCPUAllocator();
    }
    void resizePrivateUse1Bytes(const c10::Storage &storage, size_t bytes) const override {
        resize_storage(storage, bytes);
    }
};

C10_REGISTER_GUARD_IMPL(PrivateUse1, Guard);

} // namespace

TORCH_LIBRARY_IMPL(aten, PrivateUse1, m) {
    c10::SetAllocator(NPU, &Allocator::instance());
    at::RegisterPrivateUse1HooksInterface(new Hooks);
    tb_ac_on_fault(raise);
    m.impl("empty.memory_format", empty);
    m.impl("empty_strided", empty_strided);
    m.impl("resize_", resize);
    m.impl("_copy_from", copy_from);
    m.impl("_copy_from_and_resize", copy_from_and_resize);
    m.impl("record_stream", record_stream);
    // PyTorch's generic forms of these refuse a device that they do not know.
    for (const char *name : {"convolution", "convolution_backward", "native_layer_norm"})
        m.impl(name, torch::CppFunction::makeFromBoxedFunction<run_on_cpu>());
}

TORCH_LIBRARY_IMPL(_, PrivateUse1, m) {
    m.fallback(torch::CppFunction::makeFromBoxedFunction<run_on_cpu>());
}

TORCH_LIBRARY_IMPL(_, AutocastPrivateUse1, m) {
    m.fallback(torch::CppFunction::makeFallthrough());
}

// PyTorch resolves a conjugate or negated view by copying it, so the copy must take it as it is.
TORCH_LIBRARY_IMPL(aten, Conjugate, m) {
    m.impl("_copy_from", torch::CppFunction::makeFallthrough());
}

TORCH_LIBRARY_IMPL(aten, Negative, m) {
    m.impl("_copy_from", torch::CppFunction::makeFallthrough());
}
