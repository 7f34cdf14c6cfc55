// How GPU code gets in: the calls that the compiler puts in a program's constructors, and the module API.
#include "codeobj/bundle.hpp"
#include "hip/output.hpp"
#include "hip/registry.hpp"
#include "hip/runtime.hpp"

#include <fmt/format.h>

namespace ckit::hip {
namespace {

struct FatBinaryWrapper {
    std::uint32_t magic;
    std::uint32_t version;
    const void* bundle;
};

/// A program may try several images, so a bad one is an error code here, not a fault.
Result load(Handle* handle, const std::function<std::pair<std::string, std::string>()>& read_bytes_and_origin) {
    return call([&] {
        require(handle != nullptr);
        try {
            auto [bytes, origin] = read_bytes_and_origin();
            auto module =
                std::make_shared<Module>(runtime().device, codeobj::SharedBytes::own(std::move(bytes)), origin);
            module->object().kernel_symbols(); // damaged metadata shows now
            *handle = registry().add_module(std::move(module));
        } catch (const Error& error) {
            warn(fmt::format("refused to load a module: {}\n  try: {}", error.cause(), error.next_step()));
            throw Refusal{loading_fault(error).kind == "wrong-gpu" ? Result::no_binary_for_gpu : Result::invalid_image};
        }
    });
}

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the compiler calls these by name

CKIT_HIP Handle __hipRegisterFatBinary(const FatBinaryWrapper* wrapper) {
    return registry().add_bundle(wrapper->bundle);
}

CKIT_HIP void __hipUnregisterFatBinary(Handle source) {
    call([&] { registry().remove(source); });
}

CKIT_HIP void __hipRegisterFunction(Handle source, const void* stub, const char* symbol) {
    registry().add_name(source, stub, symbol);
}

CKIT_HIP void __hipRegisterVar(Handle source, const void* shadow, const char* symbol) {
    registry().add_name(source, shadow, symbol);
}

CKIT_HIP void __hipRegisterManagedVar(Handle source, void** pointer, const void* initial_value, const char* symbol,
                                      std::size_t bytes) {
    call([&] {
        *pointer = runtime().device.allocate(bytes, sim::MemoryKind::managed).data();
        runtime().device.copy(*pointer, initial_value, bytes);
        registry().add_managed(source, symbol, *pointer);
    });
}

// NOLINTEND(bugprone-reserved-identifier)

CKIT_HIP Result hipModuleLoad(Handle* module, const char* file) {
    return load(module, [&] {
        std::error_code unused;
        require(fs::is_regular_file(&required(file), unused), Result::file_not_found);
        return std::pair(read_file(file), fs::absolute(file).string());
    });
}

/// The bytes are copied, since the program may free them as soon as this returns.
CKIT_HIP Result hipModuleLoadData(Handle* module, const void* image) {
    return load(module, [&] {
        require(image != nullptr);
        const auto code = find_code(image);
        return std::pair(std::string(code.bytes), code.origin);
    });
}

/// The options that follow are for a just-in-time compiler, and HIP ignores them too.
CKIT_HIP Result hipModuleLoadDataEx(Handle* module, const void* image) {
    return hipModuleLoadData(module, image);
}

CKIT_HIP Result hipModuleLoadFatBinary(Handle* module, const void* bundle) {
    return hipModuleLoadData(module, bundle);
}

CKIT_HIP Result hipModuleUnload(Handle module) {
    return call([&] { registry().remove(module); });
}

CKIT_HIP Result hipModuleGetFunction(Handle* function, Handle module, const char* name) {
    return call([&] { required(function) = registry().function_handle(module, &required(name)); });
}

CKIT_HIP Result hipModuleGetFunctionCount(unsigned* count, Handle module) {
    return call([&] { required(count) = registry().module(module)->object().kernel_symbols().size(); });
}

CKIT_HIP Result hipModuleGetGlobal(void** pointer, std::size_t* bytes, Handle module, const char* name) {
    return call([&] {
        const auto variable = registry().module(module)->variable(&required(name));
        require(!variable.empty(), Result::not_found);
        set_if_wanted(pointer, variable.data());
        set_if_wanted(bytes, variable.size());
    });
}

CKIT_HIP Result hipGetFuncBySymbol(Handle* function, const void* stub) {
    return call([&] { required(function) = registry().function_handle(stub); });
}

} // namespace ckit::hip
