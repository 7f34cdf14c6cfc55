#include "sim/decode/decoder.hpp"

#include "gpu/arch.hpp"
#include "sim/decode/operands.hpp"
#include "sim/fault.hpp"

#include <algorithm>
#include <cstring>

namespace ckit::sim {
namespace {

void stop_as_invalid(Wave& /*wave*/, const Instruction& /*instruction*/) {
    throw Stop(FaultKind::code_object, "these bytes are no instruction of the simulated GPU");
}

void stop_as_unimplemented(Wave& /*wave*/, const Instruction& instruction) {
    const std::string& mnemonic = instruction.description->mnemonic;
    unimplemented((instruction_set().find(mnemonic) == nullptr ? "the instruction " : "this form of ") + mnemonic);
}

Extension extension_of(std::string_view text) {
    const std::string_view word = text.substr(0, text.find(' '));
    return word.ends_with("_dpp") ? Extension::dpp : word.ends_with("_sdwa") ? Extension::sdwa : Extension::none;
}

bool takes_operands(Category category) {
    return category != Category::control && category != Category::wait && category != Category::barrier;
}

bool read_operands(Instruction& instruction, const Definition& definition, std::string_view text) {
    const std::vector<std::string_view> texts = split_operands(text);
    if (texts.size() > definition.results + instruction.sources.size()) {
        return false;
    }
    for (std::size_t at = 0; at < texts.size(); ++at) {
        const bool is_result = at < definition.results;
        const std::size_t source = at - definition.results;
        const auto operand = parse_operand(texts[at], is_result ? Type::b32 : definition.types[source]);
        if (!operand || (is_result && operand->is_constant())) {
            return false;
        }
        (!is_result ? instruction.sources[source]
         : at == 0  ? instruction.result
                    : instruction.second_result) = *operand;
    }
    return true;
}

void apply(const Definition& definition, Instruction& instruction, Binding binding) {
    const std::string& text = binding.description.text;
    // LLVM puts a comment beside an operand that the instruction may not have.
    if (text.find("/*") != std::string::npos ||
        (takes_operands(definition.category) && !read_operands(instruction, definition, text))) {
        return;
    }
    instruction.execute = definition.execute;
    instruction.category = definition.category;
    instruction.effects = definition.effects;
    instruction.detail = definition.detail;
    instruction.extension = extension_of(text);
    instruction.immediate = static_cast<std::int16_t>(instruction.words[0]);
    if (definition.bind != nullptr) {
        definition.bind(instruction, binding);
    }
}

} // namespace

Decoder::Decoder(gpu::Arch arch) : arch_(arch), disassembler_(gpu::target(arch).name) {}

Instruction Decoder::decode(std::span<const std::uint8_t> code, Description& description) {
    codeobj::Disassembly disassembly = disassembler_.decode(code);
    description.mnemonic = disassembly.mnemonic();
    description.text = std::move(disassembly.text);

    Instruction blank{.size = static_cast<std::uint8_t>(disassembly.size), .description = &description};
    std::memcpy(blank.words.data(), code.data(), std::min({code.size(), sizeof blank.words, std::size_t{blank.size}}));
    if (!disassembly.valid) {
        blank.execute = stop_as_invalid;
        blank.effects = ends_block;
        return blank;
    }
    if (const Definition* definition = instruction_set().find(description.mnemonic)) {
        Instruction instruction = blank;
        apply(*definition, instruction, {arch_, description});
        if (instruction.execute != nullptr) {
            instruction.integer_registers = integer_registers(instruction);
            return instruction;
        }
    }
    blank.execute = stop_as_unimplemented;
    return blank;
}

bool is_implemented(const Instruction& instruction) {
    return instruction.execute != stop_as_invalid && instruction.execute != stop_as_unimplemented;
}

} // namespace ckit::sim
