// From an instruction to its source, by the DWARF of a code object.
#pragma once

#include "report/records.hpp"

#include <memory>
#include <mutex>

namespace llvm {
class DWARFContext;
namespace object {
class ObjectFile;
}
} // namespace llvm

namespace ckit::codeobj {

class LineTable {
public:
    /// The bytes must outlive the table.
    LineTable(std::string_view elf, const std::string& origin);
    ~LineTable();

    /// Innermost first. Damaged debug information gives fewer frames, since the code can run without it.
    /// `symbol`, if any, names the outermost function: line tables alone give only a short name, or none.
    std::vector<report::Frame> frames_at(std::uint64_t address, std::string_view symbol);

private:
    std::unique_ptr<llvm::object::ObjectFile> object_;
    std::unique_ptr<llvm::DWARFContext> dwarf_;
    std::map<std::string, std::string> function_names_;
    std::map<std::string, std::string> file_names_;
    bool damaged_ = false;
    std::mutex mutex_;
};

} // namespace ckit::codeobj
