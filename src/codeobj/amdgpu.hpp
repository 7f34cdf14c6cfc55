// LLVM's AMDGPU back end.
#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

namespace ckit::codeobj {

inline constexpr const char* triple_name = "amdgcn-amd-amdhsa";

// LLVM 22 takes a Triple where earlier releases take its name.
inline auto triple_argument() {
#if LLVM_VERSION_MAJOR >= 22
    return llvm::Triple(triple_name);
#else
    return llvm::StringRef(triple_name);
#endif
}

inline const llvm::Target& amdgpu() {
    static const llvm::Target* const target = [] {
        LLVMInitializeAMDGPUTargetInfo();
        LLVMInitializeAMDGPUTargetMC();
        LLVMInitializeAMDGPUDisassembler();
        LLVMInitializeAMDGPUAsmParser();
        std::string unused;
        return llvm::TargetRegistry::lookupTarget(triple_argument(), unused);
    }();
    return *target;
}

} // namespace ckit::codeobj
