#include "sim/debug/slice.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit::sim::debug {
namespace {

using Kind = Operand::Kind;

void add_nonzero_bytes(std::string& bytes, std::uint32_t bits) {
    for (; bits != 0; bits >>= 8) {
        bytes.append((bits & 0xff) != 0 ? 1 : 0, static_cast<char>(bits));
    }
}

/// The bits that an element takes of the one or two registers that it lies in.
std::array<RegisterBits, 2> bits_of(const Operand& operand, const gpu::ElementPlace& place) {
    const std::uint64_t mask = ~std::uint64_t{0} >> (64 - place.bits) << place.first_bit;
    std::array<RegisterBits, 2> halves{{{Kind::vector, operand.value + place.reg}, //
                                        {Kind::vector, operand.value + place.reg + 1}}};
    halves[0].bits[place.lane] = static_cast<std::uint32_t>(mask);
    halves[1].bits[place.lane] = mask >> 32;
    return halves;
}

} // namespace

ElementType shown_type(const Use& use, unsigned bytes) {
    using enum ElementType;
    if (use.type && (report::bits_of(*use.type) <= 8 * bytes || (bytes >= 4 && *use.type == f64))) {
        return *use.type;
    }
    if (bytes == 2) {
        return use.type == f32 ? bf16 : u16;
    }
    return bytes == 1 ? u8 : use.type == f32 ? f32 : i32;
}

Slice::Slice(Recording& recording, Reach reach, std::function<bool(const Link&)> visit)
    : recording_(&recording), reach_(reach), visit_(std::move(visit)), registers_(recording.group().waves.size()) {}

const Operands& Slice::operands_of(const Instruction& instruction) {
    return operands_.try_emplace(&instruction, instruction, recording_->dispatch().arch).first->second;
}

void Slice::want(unsigned wave, const RegisterBits& bits, const Use& use) {
    if (bits.lanes() == 0) {
        return;
    }
    const auto [entry, added] = registers_[wave].try_emplace({bits.kind, bits.place}, Wanted{bits, use});
    Wanted& wanted = entry->second;
    std::ranges::transform(wanted.bits.bits, bits.bits, wanted.bits.bits.begin(), std::bit_or());
    if (!added && !use.is_control) {
        wanted.use = {.type = use.type ? use.type : wanted.use.type,
                      .is_factor = use.is_factor && (wanted.use.is_factor || wanted.use.is_control)};
    }
}

void Slice::want_lane(unsigned wave, const Operand& operand, unsigned lane, const Use& use) {
    for (unsigned offset = 0; (operand.is_vector() || operand.is_scalar()) && offset < operand.count; ++offset) {
        RegisterBits bits{operand.kind, operand.value + offset};
        bits.bits[operand.is_vector() ? lane : 0] = ~0U;
        want(wave, bits, use);
    }
}

// Of a 64-bit address, the low half tells all that matters.
void Slice::want_address(const Step& step, unsigned lane, const Use& use) {
    const Instruction& instruction = *step.instruction;
    for (const unsigned part : {source::address, source::base, source::offset}) {
        Operand operand = instruction.sources[part];
        const bool is_descriptor = operand.count == 4;
        operand.count = instruction.category == Category::buffer && operand.is_vector() ? operand.count : 1;
        want_lane(step.wave, operand, lane, use);
        const auto suppresses = [&](const KeptAccess& access) { return (access.suppressed >> lane & 1) != 0; };
        if (is_descriptor && std::ranges::any_of(step.accesses, suppresses)) {
            operand.value += 2; // the buffer's size
            want_lane(step.wave, operand, lane, use);
        }
    }
    if (instruction.has(reads_m0)) {
        want_lane(step.wave, {.kind = Kind::scalar, .count = 1, .value = sreg::m0}, 0, use);
    }
}

std::vector<Slice::Result> Slice::take_results(const Step& step, const Operands& operands) {
    const Instruction& instruction = *step.instruction;
    const Wave& wave = recording_->wave(step.wave);
    const bool is_masked = !instruction.has(crosses_lanes) || instruction.category == Category::lds;
    WantedRegisters& wanted = registers_[step.wave];
    std::vector<Result> results;
    for (const Operand& written : operands.writes) {
        auto entry = wanted.lower_bound({written.kind, written.value});
        while (entry != wanted.end() && entry->first < std::pair(written.kind, written.value + written.count)) {
            Result result{entry->second, {}};
            for (unsigned lane = 0; lane < lane_count; ++lane) {
                const bool is_written = !written.is_vector() || !is_masked || (step.exec >> lane & 1) != 0;
                (is_written ? entry->second : result).bits.bits[lane] = 0;
                result.value[lane] = result.bits.value(wave, lane);
            }
            if (result.bits.lanes() != 0) {
                results.push_back(result);
            }
            entry = entry->second.bits.lanes() == 0 ? wanted.erase(entry) : std::next(entry);
        }
    }
    return results;
}

void Slice::emit(const Step& step, Link link) {
    link.position = recording_->position();
    link.instruction = step.instruction;
    link.wave = step.wave;
    link.operands = &operands_of(*step.instruction);
    goes_on_ = goes_on_ && visit_(link);
}

void Slice::emit_results(const Step& step, const std::vector<Result>& results, Action action) {
    const auto& type = operands_of(*step.instruction).result_type;
    for (std::size_t at = 0; at < results.size(); ++at) {
        const Result& result = results[at];
        const bool has_high = at + 1 < results.size() && results[at + 1].bits.place == result.bits.place + 1;
        const bool is_double = type.value_or(result.use.type.value_or(ElementType::i32)) == ElementType::f64;
        for_each_lane(result.bits.lanes(), [&](unsigned lane) {
            const std::uint32_t wanted = result.bits.bits[lane];
            Link link{.lane = lane, .action = action, .use = result.use, .bits = result.value[lane], .wanted = wanted};
            const unsigned bytes = result.use.type ? (std::popcount(wanted) + 7) / 8 : 4;
            link.type = type.value_or(shown_type(result.use, bytes));
            if (is_double && !has_high && !type) { // it works on one half
                link.type = ElementType::u32;
            } else if (is_double) {
                link.bits = has_high ? link.bits | std::uint64_t{results[at + 1].value[lane]} << 32 : link.bits << 32;
            } else if (const unsigned width = report::bits_of(link.type); width < 32) {
                link.bits >>= (std::bit_width(wanted) - 1) / width * width;
            }
            emit(step, link);
        });
        at += is_double && has_high ? 1 : 0;
    }
}

void Slice::undo_comparison(const Step& step, const Operands& operands, const std::vector<Result>& results) {
    const Instruction& instruction = *step.instruction;
    const Wave& wave = recording_->wave(step.wave);
    for (const Result& result : results) {
        const bool is_high = instruction.category != Category::salu && wave.is_wide() && result.bits.place % 2 != 0;
        for_each_lane(result.bits.bits[0], [&](unsigned bit) {
            const unsigned lane = bit + (is_high ? 32 : 0);
            Strings compared;
            for (const Operand& operand : std::span(instruction.sources).first(2)) {
                const auto type = operands.reads.empty() ? std::nullopt : operands.reads[0].type;
                const ElementType shown = type.value_or(ElementType::i32);
                const auto bits = element_at(wave, operand, {lane, 0, 0, report::bits_of(shown)});
                if (operand.present()) {
                    compared.push_back(report::value_text(report::element_json(shown, bits)));
                }
                if (reach_ == Reach::nearest_loads) {
                    want_lane(step.wave, operand, lane, {.type = type, .is_control = !report::is_float(shown)});
                }
            }
            emit(step, {.lane = lane,
                        .action = Action::condition,
                        .use = result.use,
                        .bits = result.value[0] >> bit & 1,
                        .comparison = "compares " + join(compared, " with ")});
        });
    }
}

void Slice::undo_matrix(const Step& step, const Operands& operands, const std::vector<Result>& results) {
    const Instruction& instruction = *step.instruction;
    const gpu::MfmaInstruction& matrix = *operands.matrix;
    const bool is_control = results[0].use.is_control;
    const gpu::Arch arch = recording_->dispatch().arch;
    const std::array types{element_type_of(matrix.a, arch), element_type_of(matrix.b, arch),
                           element_type_of(matrix.d, arch)};
    const auto want_element = [&](unsigned source, const gpu::ElementPlace& place) {
        for (const RegisterBits& bits : bits_of(instruction.sources[source], place)) {
            want(step.wave, bits, {types[source], is_control, source < 2});
        }
    };
    std::set<std::pair<unsigned, unsigned>> rows;
    std::set<std::pair<unsigned, unsigned>> columns;
    for (unsigned at = 0; at < matrix.blocks * matrix.m * matrix.n; ++at) {
        const unsigned block = at / (matrix.m * matrix.n);
        const unsigned i = at / matrix.n % matrix.m;
        const unsigned j = at % matrix.n;
        const gpu::ElementPlace place = matrix.d_place(i, j, block);
        const auto holds = [&](const Result& result) {
            return result.bits.place - (instruction.result.value + place.reg) < (place.bits + 31) / 32 &&
                   result.bits.bits[place.lane] >> place.first_bit << (32 - std::min(place.bits, 32U)) != 0;
        };
        if (std::ranges::any_of(results, holds)) {
            rows.emplace(i, block);
            columns.emplace(j, block);
            if (instruction.sources[2].is_vector()) {
                want_element(2, place);
            }
        }
    }
    for (unsigned k = 0; k < matrix.k; ++k) {
        for (const auto& [i, block] : rows) {
            want_element(0, matrix.a_place(i, k, block));
        }
        for (const auto& [j, block] : columns) {
            want_element(1, matrix.b_place(k, j, block));
        }
    }
}

void Slice::undo_computation(const Step& step, const Operands& operands, const std::vector<Result>& results) {
    const Instruction& instruction = *step.instruction;
    const Wave& wave = recording_->wave(step.wave);
    std::vector<RegisterBits> wanted;
    std::string result_bytes;
    int spare_bits = 0;
    for (const Result& result : results) {
        wanted.push_back(result.bits);
        for_each_lane(result.bits.lanes(), [&](unsigned lane) {
            add_nonzero_bytes(result_bytes, result.value[lane] & result.bits.bits[lane]);
            spare_bits += std::popcount(result.bits.bits[lane]);
        });
    }
    dependences_.start(wave, instruction, operands, wanted);
    std::vector<Dependence> found;
    for (const Read& read : operands.reads) {
        if (!operands.follows_layout || read.type == ElementType::e8m0) {
            dependences_.find(read, found);
        }
    }
    // DPP leaves the lanes that it has no source for as they were.
    const Read kept{instruction.result};
    if (instruction.extension == Extension::dpp && !instruction.has(reads_result)) {
        dependences_.find(kept, found);
    }

    // It only moves bits if its vector sources, or else its scalar ones, have just the bytes that came out.
    const auto is_data = [](const Dependence& source) { return source.read->role == Read::Role::data; };
    const auto is_vector_data = [&](const Dependence& source) { return is_data(source) && source.is_vector(); };
    const bool has_vector_data = std::ranges::any_of(found, is_vector_data);
    std::string source_bytes;
    std::set<const Read*> data_reads;
    bool stays = true;
    for (const Dependence& source : found) {
        if (is_data(source)) {
            data_reads.insert(source.read);
        }
        if (is_data(source) && source.is_vector() == has_vector_data) {
            for_each_lane(source.lanes(), [&](unsigned lane) {
                add_nonzero_bytes(source_bytes, source.value(wave, lane) & source.bits[lane]);
                spare_bits -= std::popcount(source.bits[lane]);
            });
            stays = stays && std::ranges::any_of(wanted, [&](const RegisterBits& result) {
                        return result.place == source.place && result.kind == source.kind && result.bits == source.bits;
                    });
        }
    }
    std::ranges::sort(result_bytes);
    std::ranges::sort(source_bytes);
    const bool computes_floats = operands.result_type || std::ranges::any_of(operands.reads, [](const Read& read) {
                                     return read.type.has_value();
                                 });
    const bool proves_little =
        result_bytes.empty() && instruction.sources[1].present() && !results[0].use.type; // 0 of an index
    const bool keeps_bytes = !data_reads.empty() && spare_bits >= 0 && source_bytes == result_bytes && !proves_little;
    const bool is_untouched = keeps_bytes && stays && found.size() == 1;
    const bool pads = found.empty() && result_bytes.empty() &&
                      results[0].bits.bits[std::countr_zero(results[0].bits.lanes())] != ~0U; // with zero bytes
    const bool moves = is_untouched || (keeps_bytes && !computes_floats && !operands.multiplies &&
                                        instruction.traits.work != Work::add);
    const bool selects = !computes_floats && !instruction.second_result.present() && !instruction.has(writes_scc) &&
                         !instruction.has(crosses_lanes) && !std::ranges::all_of(found, is_data);

    if (operands.matrix != nullptr) {
        emit_results(step, results, Action::matrix);
    } else if (instruction.has(crosses_lanes) && !is_untouched) {
        emit_results(step, results, Action::shuffle);
    } else if (selects || !(moves || pads)) {
        emit_results(step, results, selects ? Action::select : found.empty() ? Action::constant : Action::compute);
    }

    const Use& use = std::ranges::min(results, {}, [](const Result& result) { return result.use.is_control; }).use;
    const bool has_two_registers = !instruction.sources[0].is_constant() && !instruction.sources[1].is_constant();
    const auto is_factor_read = [&](const Read* read) {
        return has_two_registers && read != &kept && read - operands.reads.data() < 2;
    };
    const bool multiplies = !moves && std::ranges::count_if(data_reads, is_factor_read) == 2 &&
                            operands.reads[0].operand.value != operands.reads[1].operand.value && operands.multiplies;
    for (const Dependence& source : found) {
        Use next = use;
        if (!is_data(source) || (moves && source.is_vector() != has_vector_data)) {
            next = {.is_control = true};
        } else if (!moves) {
            next.type = computes_floats ? source.read->type : use.type;
            next.is_factor = multiplies ? is_factor_read(source.read) : use.is_factor && data_reads.size() == 1;
        }
        const bool is_condition = source.read->role == Read::Role::lane_mask || source.place == sreg::scc;
        if (next.is_control == use.is_control || (is_condition && selects) || reach_ == Reach::nearest_loads) {
            want(step.wave, source, next);
        }
    }
}

void Slice::run(std::size_t until) {
    while (goes_on_ && recording_->position() > until) {
        const Step& step = recording_->step(recording_->position() - 1);
        const Instruction& instruction = *step.instruction;
        const Operands& operands = operands_of(instruction);
        const std::vector<Result> results = take_results(step, operands);
        recording_->seek(recording_->position() - 1);

        for (const KeptAccess& access : step.accesses) {
            const bool may_matter = access.writes() && !wanted_bytes(access.space).empty();
            for (LaneMask lanes = may_matter ? access.lanes : 0; lanes != 0;) { // the highest lane's store stays
                const unsigned lane = std::bit_width(lanes) - 1;
                lanes &= ~(LaneMask{1} << lane);
                undo_store(step, access, lane);
            }
        }
        const bool is_carry = instruction.second_result.present() && !results.empty() && !results[0].bits.is_vector();
        if (results.empty() || is_carry || instruction.category == Category::branch) {
            continue;
        }
        if (instruction.has(loads)) {
            undo_load(step, results);
        } else if (operands.compares) {
            undo_comparison(step, operands, results);
        } else {
            undo_computation(step, operands, results);
        }
        if (operands.follows_layout) {
            undo_matrix(step, operands, results);
        }
    }
}

Strings Slice::other_sources() const {
    std::set<std::string> sources = notes_;
    for (const WantedRegisters& wave : registers_) {
        for (const auto& [key, wanted] : wave) {
            if (!wanted.use.is_control) {
                sources.insert(!wanted.bits.is_vector() ? "the workgroup's index or an argument"
                               : wanted.bits.place == 0 ? "the thread's index"
                                                        : register_name(key.first, key.second) + ", never written");
            }
        }
    }
    if (!lds_.empty()) {
        const auto lowest = std::ranges::min_element(lds_, {}, [](const auto& entry) { return entry.first; })->first;
        sources.insert(
            fmt::format("{} of LDS that nothing had written, from byte {}", count_of(lds_.size(), "byte"), lowest));
    }
    if (!scratch_.empty()) {
        sources.insert("a local variable that nothing had written");
    }
    return {sources.begin(), sources.end()};
}

} // namespace ckit::sim::debug
