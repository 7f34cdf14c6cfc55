#include "sim/check/places.hpp"

#include "codeobj/code_object.hpp"
#include "report/frames.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ckit::sim::check {
namespace {

constexpr std::uint64_t line_search_bytes = 64;
constexpr std::uint64_t data_search_bytes = 512;

/// The compiler interleaves lines, so this many instructions in a row are assembly, even if a macro hides the keyword
/// or the file is gone.
constexpr std::size_t longest_compiled_run = 200;

auto file_and_line(const report::Frame& frame) {
    return std::tie(frame.file, frame.line);
}

/// Empty for an instruction that the compiler gave no line.
std::vector<report::Frame> own_chain(const codeobj::CodeObject& object, std::uint64_t address) {
    std::vector<report::Frame> chain = object.frames_at(address);
    return !chain.empty() && chain.front().line != 0 ? chain : std::vector<report::Frame>{};
}

bool overlap(const Operand& a, const Operand& b) {
    return a.is_vector() && b.is_vector() && a.value < b.value + b.count && b.value < a.value + a.count;
}

/// The chain of the instruction that makes a store's data, or first uses a load's result. Empty if none is near.
std::vector<report::Frame> chain_of_data(const Launch& launch, const Instruction& access) {
    const codeobj::CodeObject& object = *launch.program->object();
    const auto function = object.function_at(access.address);
    std::vector<report::Frame> chain;
    if (!function || (!access.has(loads) && !access.has(stores))) {
        return chain;
    }
    const auto step = [&](std::uint64_t at) { return at + std::max<unsigned>(launch.program->at(at).size, 4); };
    if (access.result.present()) {
        const std::uint64_t end = std::min(access.address + data_search_bytes, function->address + function->size);
        for (std::uint64_t at = step(access.address); at < end && chain.empty(); at = step(at)) {
            if (std::ranges::any_of(launch.program->at(at).sources, std::bind_front(overlap, access.result))) {
                chain = own_chain(object, at);
            }
        }
        return chain;
    }
    for (std::uint64_t at = function->address; at < access.address; at = step(at)) {
        if (at + data_search_bytes >= access.address &&
            overlap(launch.program->at(at).result, access.sources[source::data])) {
            chain = own_chain(object, at);
        }
    }
    return chain;
}

/// The chain of the instruction, or of the nearest before it that has a line.
std::vector<report::Frame> chain_at(const codeobj::CodeObject& object, std::uint64_t address) {
    for (std::uint64_t back = 0; back <= std::min(address, line_search_bytes); back += 4) {
        std::vector<report::Frame> chain = object.frames_at(address - back);
        if (chain.empty() || report::own_frame(chain) != nullptr) {
            return chain;
        }
    }
    return {};
}

std::string name_of(const report::Frame& frame) {
    return fmt::format("{}:{}", frame.file.substr(frame.file.rfind('/') + 1), frame.line);
}

/// The addresses of the instructions around this one that have its chain.
std::vector<std::uint64_t> same_line(const Program& program, std::uint64_t address,
                                     std::span<const report::Frame> chain) {
    const auto has_chain = [&](std::uint64_t at) {
        return std::ranges::equal(program.object()->frames_at(at), chain, {}, file_and_line, file_and_line);
    };
    std::uint64_t at = address;
    while (at >= 4 && has_chain(at - 4)) {
        at -= 4;
    }
    std::vector<std::uint64_t> addresses;
    for (; at <= address || (has_chain(at) && !program.object()->code_at(at).empty()); at += program.at(at).size) {
        addresses.push_back(at);
    }
    return addresses;
}

} // namespace

std::string line_before_parting(const Place& first, const Place& second) {
    const std::span chain(first.source->chain);
    const auto parting = std::ranges::mismatch(chain.rbegin(), chain.rend(), second.source->chain.rbegin(),
                                               second.source->chain.rend(), {}, file_and_line, file_and_line);
    const std::size_t shared = parting.in1 - chain.rbegin();
    const report::Frame* own = report::own_frame(chain.last(std::min(shared + 1, chain.size())));
    return own == nullptr || file_and_line(*own) == file_and_line(first.source->own) ? first.name : name_of(*own);
}

Place Places::of(const Launch& launch, const Instruction& instruction) {
    const std::lock_guard lock(mutex_);
    const Key key(launch.kernel, instruction.address);
    const auto known = places_.find(key);
    return known != places_.end() ? known->second : places_.emplace(key, locate(launch, instruction)).first->second;
}

// Tensile's assembly names a language, but only a compiler signs the object.
bool Places::is_all_assembly(const Launch& launch) {
    const std::lock_guard lock(mutex_);
    const auto [known, is_new] = all_assembly_.try_emplace(launch.kernel);
    if (const codeobj::CodeObject* object = launch.program->object(); is_new && object != nullptr) {
        known->second =
            (launch.kernel->language.empty() || object->bytes().find("clang version") == std::string::npos) &&
            object->frames_at(launch.kernel->entry).empty();
    }
    return known->second;
}

void Places::clear() {
    const std::lock_guard lock(mutex_);
    places_.clear();
    lines_.clear();
    all_assembly_.clear();
}

Place Places::locate(const Launch& launch, const Instruction& instruction) {
    Place::Source source{codeobj::demangled(launch.kernel->symbol), instruction.description->text};
    Place place{.name = fmt::format("{:#x}", instruction.address), .address = instruction.address};
    if (const codeobj::CodeObject* object = launch.program->object()) {
        source.chain = object->frames_at(instruction.address);
        place.has_borrowed_line = !source.chain.empty() && report::own_frame(source.chain) == nullptr;
        if (place.has_borrowed_line) {
            source.chain = chain_of_data(launch, instruction);
            source.chain = source.chain.empty() ? chain_at(*object, instruction.address) : source.chain;
            place.has_borrowed_line = !source.chain.empty();
        }
    }
    const report::Frame* own = report::own_frame(source.chain);
    const bool is_innermost = own != nullptr && own == source.chain.data() && !place.has_borrowed_line;
    if (own != nullptr) {
        source.own = *own;
        place.name = name_of(*own);
    }
    place.identity = short_hash(launch.kernel->symbol) + source.own.file + place.name;
    place.in_syncthreads = std::ranges::any_of(
        source.chain, [](const report::Frame& frame) { return frame.function.starts_with("__syncthreads"); });
    place.source = std::make_shared<const Place::Source>(std::move(source));
    if (is_innermost) {
        find_position(launch, place);
    }
    return place;
}

void Places::find_position(const Launch& launch, Place& place) {
    auto found = lines_.lower_bound({launch.kernel, place.address});
    if (found == lines_.end() || found->first.first != launch.kernel ||
        found->second.addresses.front() > place.address) {
        Line line{.addresses = same_line(*launch.program, place.address, place.source->chain)};
        for (const std::uint64_t address : line.addresses) {
            line.instructions.push_back(launch.program->at(address).description->text);
        }
        if (line.addresses.size() > 1) {
            line.text = read_asm_text(place.source->own.file, place.source->own.line);
        }
        const Key key(launch.kernel, line.addresses.back());
        found = lines_.insert_or_assign(key, std::move(line)).first;
    }
    const Line& line = found->second;
    if (!line.text && line.addresses.size() <= longest_compiled_run) {
        return;
    }
    const std::size_t index = std::ranges::upper_bound(line.addresses, place.address) - line.addresses.begin() - 1;
    const std::span statement = find_statement(line.text.value_or(AsmText{}), line.instructions, index);
    if (statement.size() > 1) {
        const std::size_t first = statement.data() - line.instructions.data();
        place.statement = line.addresses[first];
        place.position = index - first + 1;
        place.name += fmt::format(" (instruction {} of {})", place.position, statement.size());
    }
}

} // namespace ckit::sim::check
