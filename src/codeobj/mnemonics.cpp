#include "codeobj/mnemonics.hpp"

#include "codeobj/amdgpu.hpp"
#include "codeobj/disassembler.hpp"
#include "support/error.hpp"

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/TargetParser/TargetParser.h>
#include <re2/re2.h>

#include <set>

namespace ckit::codeobj {
namespace {

/// Of all GPUs together, sorted.
Strings all_mnemonics() {
    const llvm::Target& target = amdgpu();
    const llvm::Triple triple(triple_name);
    const auto machine = triple_argument();
    const std::unique_ptr<llvm::MCRegisterInfo> registers(target.createMCRegInfo(machine));
    const std::unique_ptr<llvm::MCAsmInfo> syntax(target.createMCAsmInfo(*registers, machine, {}));
    const std::unique_ptr<llvm::MCInstrInfo> opcodes(target.createMCInstrInfo());
    const std::unique_ptr<llvm::MCInstPrinter> printer(
        target.createMCInstPrinter(triple, 0, *syntax, *opcodes, *registers));

    const RE2 first_word(R"(^([a-z]\w*?)(?:_e32|_e64)?(?:_dpp|_sdwa)?\b)");
    std::set<std::string> mnemonics;
    llvm::MCInst instruction;
    for (unsigned opcode = 0; opcode < opcodes->getNumOpcodes(); ++opcode) {
        instruction.setOpcode(opcode);
        const char* text = opcodes->get(opcode).isPseudo() ? nullptr : printer->getMnemonic(instruction).first;
        if (std::string word; text != nullptr && RE2::PartialMatch(text, first_word, &word)) {
            mnemonics.insert(word);
        }
    }
    return {mnemonics.begin(), mnemonics.end()};
}

/// With one bare mnemonic a line, the assembler misses the operands of those it has, and rejects the others by name.
Strings accepted_by(const std::string& target, const Strings& mnemonics) {
    std::string messages;
    try {
        Disassembler(target).assemble(join(mnemonics, "\n") + "\n");
    } catch (const Error& error) {
        messages = error.cause();
    }
    static const RE2 rejection(R"(:(\d+):\d+: error: (?:instruction not supported on this GPU|invalid instruction))");
    std::set<std::size_t> rejected_lines;
    re2::StringPiece rest(messages);
    for (std::size_t line = 0; RE2::FindAndConsume(&rest, rejection, &line);) {
        rejected_lines.insert(line);
    }
    Strings accepted;
    for (std::size_t index = 0; index < mnemonics.size(); ++index) {
        if (!rejected_lines.contains(index + 1)) {
            accepted.push_back(mnemonics[index]);
        }
    }
    return accepted;
}

} // namespace

report::Mnemonics mnemonics_of(const Strings& targets) {
    const auto mnemonics = all_mnemonics();
    report::Mnemonics result;
    for (const auto& target : targets) {
        if (llvm::AMDGPU::getIsaVersion(target).Major >= 8) {
            result[target] = accepted_by(target, mnemonics);
        }
    }
    return result;
}

} // namespace ckit::codeobj
