#include "codeobj/line_table.hpp"

#include "codeobj/code_object.hpp"
#include "codeobj/elf.hpp"
#include "support/files.hpp"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/CrashRecoveryContext.h>

namespace ckit::codeobj {
namespace {

/// LLVM's DWARF reader trusts some sizes and forms, and crashes where they are damaged. The signal handlers belong to
/// the whole process, which is the user's program, so they are installed only meanwhile and by one thread at a time.
bool survives(llvm::function_ref<void()> read) {
    static std::mutex handlers;
    const std::scoped_lock lock(handlers);
    llvm::CrashRecoveryContext::Enable();
    const bool survived = llvm::CrashRecoveryContext().RunSafely(read);
    llvm::CrashRecoveryContext::Disable();
    return survived;
}

std::string normal_path(std::string_view path) {
    return Path(path).lexically_normal();
}

/// The same few names come up in the chains of thousands of instructions. One that LLVM lacks becomes empty.
const std::string& remembered(std::map<std::string, std::string>& results, const std::string& name,
                              std::string (*tidy)(std::string_view)) {
    const auto [entry, added] = results.try_emplace(name);
    if (added && name != llvm::DILineInfo::BadString) {
        entry->second = tidy(name);
    }
    return entry->second;
}

} // namespace

LineTable::LineTable(std::string_view elf, const std::string& origin)
    : object_(checked(llvm::object::ObjectFile::createELFObjectFile({elf, "code object"}), origin)) {
    damaged_ = !survives([&] {
        dwarf_ = llvm::DWARFContext::create(*object_, llvm::DWARFContext::ProcessDebugRelocations::Ignore, nullptr, "",
                                            llvm::consumeError, llvm::consumeError);
    });
}

LineTable::~LineTable() = default;

std::vector<report::Frame> LineTable::frames_at(std::uint64_t address, std::string_view symbol) {
    using Specifier = llvm::DILineInfoSpecifier;
    const std::scoped_lock lock(mutex_);
    llvm::DIInliningInfo chain;
    damaged_ = damaged_ || !survives([&] {
                   chain = dwarf_->getInliningInfoForAddress({address, llvm::object::SectionedAddress::UndefSection},
                                                             Specifier(Specifier::FileLineInfoKind::AbsoluteFilePath,
                                                                       Specifier::FunctionNameKind::LinkageName));
               });

    std::vector<report::Frame> frames;
    for (std::uint32_t index = 0; index < chain.getNumberOfFrames(); ++index) {
        const auto& step = chain.getFrame(index);
        frames.push_back({.function = remembered(function_names_, step.FunctionName, demangled),
                          .file = remembered(file_names_, step.FileName, normal_path),
                          .line = static_cast<int>(step.Line)});
    }
    if (!frames.empty() && !symbol.empty()) {
        frames.back().function = remembered(function_names_, std::string(symbol), demangled);
    }
    return frames;
}

} // namespace ckit::codeobj
