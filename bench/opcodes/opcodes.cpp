// Measures how much of a collection of kernels the simulator implements: bench_opcodes FOLDER...
//
// It decodes every instruction of every .co and .hsaco file below the folders, with its operands and modifiers, as a
// run would. Status 1 means that some are not implemented.
#include "codeobj/code_object.hpp"
#include "gpu/arch.hpp"
#include "sim/decode/decoder.hpp"
#include "support/files.hpp"

#include <fmt/format.h>

#include <cstring>
#include <map>
#include <set>
#include <unordered_map>

using namespace ckit;

namespace {

class Census {
public:
    explicit Census(gpu::Arch arch) : decoder_(arch) {}

    /// From the first kernel to the end of the code.
    void add(const codeobj::CodeObject& object) {
        ++files;
        const Strings kernels = object.kernel_symbols();
        auto code =
            kernels.empty() ? std::span<const std::uint8_t>() : object.code_at(object.find_kernel(kernels[0])->entry);
        for (; !code.empty(); ++instructions) {
            code = code.subspan(std::min<std::size_t>(visit(code), code.size()));
        }
    }

    unsigned files = 0;
    std::uint64_t instructions = 0;
    std::set<std::string> opcodes;
    std::map<std::string, std::string> missing; ///< an example for each mnemonic

private:
    /// Gives the instruction's size. Most instructions come many times, and are decoded once.
    unsigned visit(std::span<const std::uint8_t> code) {
        std::uint64_t start = 0;
        std::memcpy(&start, code.data(), std::min(code.size(), sizeof start));
        if (const auto known = sizes_.find(start); known != sizes_.end()) {
            return known->second;
        }
        sim::Description description;
        const sim::Instruction instruction = decoder_.decode(code, description);
        opcodes.insert(description.mnemonic);
        if (!sim::is_implemented(instruction)) {
            missing.emplace(description.mnemonic, description.text);
        }
        if (instruction.size <= sizeof start) {
            sizes_[start] = instruction.size;
        }
        return instruction.size;
    }

    sim::Decoder decoder_;
    std::unordered_map<std::uint64_t, std::uint8_t> sizes_;
};

int measure(std::span<char*> folders) {
    std::map<std::string, Census> by_target;
    unsigned for_other_gpus = 0;
    for (const char* folder : folders) {
        for (const Path& file : fs::recursive_directory_iterator(folder)) {
            if (file.extension() != ".co" && file.extension() != ".hsaco") {
                continue;
            }
            const codeobj::CodeObject object(codeobj::SharedBytes::own(read_file(file)), file);
            if (const gpu::Target* target = gpu::find_target(object.target())) {
                by_target.try_emplace(object.target(), target->arch).first->second.add(object);
            } else {
                ++for_other_gpus;
            }
        }
    }

    std::set<std::string> opcodes;
    std::size_t missing = 0;
    for (const auto& [target, census] : by_target) {
        fmt::print("{}: {} files, {} instructions, {} opcodes\n", target, census.files, census.instructions,
                   census.opcodes.size());
        for (const auto& [mnemonic, example] : census.missing) {
            fmt::print("  not implemented: {}\n", example);
        }
        opcodes.insert(census.opcodes.begin(), census.opcodes.end());
        missing += census.missing.size();
    }
    fmt::print("{} distinct opcodes, {} not implemented; {} files are for other GPUs\n", opcodes.size(), missing,
               for_other_gpus);
    return missing == 0 ? 0 : 1;
}

} // namespace

int main(int count, char** words) {
    try {
        if (count < 2) {
            throw std::runtime_error("usage: bench_opcodes FOLDER...");
        }
        return measure({words + 1, words + count});
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 2;
    }
}
