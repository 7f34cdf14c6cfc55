#include "sim/compile/formulas.hpp"

#include "gpu/arch.hpp"
#include "sim/instruction_set.hpp"

#include <algorithm>
#include <map>

namespace ckit::sim::compile {
namespace {

using Results = std::vector<Simd>;
using enum Sign;

struct Row {
    template <typename Result, typename... Sources>
    Row(std::string name, Result (*function)(Sources...))
        : mnemonic(std::move(name)), formula([function](std::span<const Simd> sources) {
              return [&]<std::size_t... at>(std::index_sequence<at...>) {
                  return Results{function(sources[at]...)};
              }(std::index_sequence_for<Sources...>());
          }) {}
    Row(std::string name, Formula given) : mnemonic(std::move(name)), formula(std::move(given)) {}

    std::string mnemonic;
    Formula formula;
};

Simd same(Simd a) {
    return a;
}

template <Sign sign>
Simd field(Simd a, unsigned first, unsigned bits) {
    return shift_right(sign, a << (32 - first - bits), 32 - bits);
}

template <Sign sign>
Simd mul24(Simd a, Simd b) {
    return field<sign>(a, 0, 24) * field<sign>(b, 0, 24);
}

Simd dot4(Simd a, Simd b, Simd sum) {
    for (unsigned first = 0; first < 32; first += 8) {
        sum = sum + field<twos_complement>(a, first, 8) * field<twos_complement>(b, first, 8);
    }
    return sum;
}

Results add_carrying(Simd a, Simd b, Simd carry) {
    const Simd sum = a + b + one_where(carry);
    return {sum, is_less(twos_complement, (a & b) | ((a | b) & ~sum), 0)};
}

Results subtract_borrowing(Simd a, Simd b, Simd borrow) {
    const Simd rest = a - b - one_where(borrow);
    return {rest, is_less(twos_complement, (~a & b) | ((~a | b) & rest), 0)};
}

Results add64(Simd a_low, Simd a_high, Simd b_low, Simd b_high) {
    const Simd low = a_low + b_low;
    return {low, a_high + b_high + one_where(is_less(none, low, b_low))};
}

/// The flag is bit 64 of the exact result.
template <Sign sign>
Results mad64(Simd a, Simd b, Simd c_low, Simd c_high) {
    const Simd upper = high_product(sign, a, b);
    const Results sum = add64(a * b, upper, c_low, c_high);
    return {sum[0], sum[1],
            sign == none ? is_less(none, sum[1], c_high)
                         : is_less(sign, choose(is_less(sign, upper ^ c_high, 0), sum[1], c_high), 0)};
}

Results shift_left64(Simd distance, Simd low, Simd high) {
    const Simd is_short = is_equal(distance & 32, 0);
    return {choose(is_short, low << distance, 0),
            choose(is_short, high << distance | low >> 1 >> ~distance, low << distance)};
}

Results lshl_add64(Simd a_low, Simd a_high, Simd distance, Simd b_low, Simd b_high) {
    const Results shifted = shift_left64(distance & 7, a_low, a_high);
    return add64(shifted[0], shifted[1], b_low, b_high);
}

/// Each operand is one dword or two.
void add_comparisons(std::vector<Row>& rows, const std::string& type, Sign sign, std::size_t dwords) {
    const auto less = [=](std::span<const Simd> a, std::span<const Simd> b) {
        const Simd by_top = is_less(sign, a.back(), b.back());
        return dwords == 1 ? by_top : by_top | (is_equal(a[1], b[1]) & is_less(none, a[0], b[0]));
    };
    const auto add = [&](const std::string& name, const std::string& opposite, auto holds) {
        const auto flag = [=](std::span<const Simd> both) { return holds(both.first(dwords), both.last(dwords)); };
        rows.emplace_back("v_cmp_" + name + type, [=](std::span<const Simd> both) { return Results{flag(both)}; });
        rows.emplace_back("v_cmp_" + opposite + type, [=](std::span<const Simd> both) { return Results{~flag(both)}; });
    };
    add("lt", "ge", less);
    add("gt", "le", [=](auto a, auto b) { return less(b, a); });
    add("eq", "ne", [](auto a, auto b) { return is_equal((a.front() ^ b.front()) | (a.back() ^ b.back()), 0); });
}

std::vector<Row> all_rows() {
    std::vector<Row> rows{
        {"v_mov_b32", same},
        {"v_mov_b64", +[](Simd low, Simd high) { return Results{low, high}; }},
        {"v_cndmask_b32", +[](Simd a, Simd b, Simd condition) { return choose(condition, b, a); }},
        {"v_pack_b32_f16", +[](Simd a, Simd b) { return (a & 0xffff) | b << 16; }},

        {"v_not_b32", +[](Simd a) { return ~a; }},
        {"v_and_b32", +[](Simd a, Simd b) { return a & b; }},
        {"v_or_b32", +[](Simd a, Simd b) { return a | b; }},
        {"v_xor_b32", +[](Simd a, Simd b) { return a ^ b; }},
        {"v_or3_b32", +[](Simd a, Simd b, Simd c) { return a | b | c; }},
        {"v_and_or_b32", +[](Simd a, Simd b, Simd c) { return (a & b) | c; }},
        {"v_bfi_b32", +[](Simd a, Simd b, Simd c) { return (a & b) | (~a & c); }},
        {"v_bfe_u32", +[](Simd a, Simd first, Simd bits) { return a >> first & ((1 << bits) - 1); }},

        {"v_lshlrev_b32", +[](Simd a, Simd b) { return b << a; }},
        {"v_lshrrev_b32", +[](Simd a, Simd b) { return b >> a; }},
        {"v_ashrrev_i32", +[](Simd a, Simd b) { return shift_right(twos_complement, b, a); }},
        {"v_lshl_or_b32", +[](Simd a, Simd b, Simd c) { return a << b | c; }},
        {"v_alignbit_b32", +[](Simd high, Simd low, Simd c) { return low >> c | high << 1 << ~c; }},
        {"v_lshlrev_b64", shift_left64},

        {"v_add_u32", +[](Simd a, Simd b) { return a + b; }},
        {"v_sub_u32", +[](Simd a, Simd b) { return a - b; }},
        {"v_subrev_u32", +[](Simd a, Simd b) { return b - a; }},
        {"v_add3_u32", +[](Simd a, Simd b, Simd c) { return a + b + c; }},
        {"v_xad_u32", +[](Simd a, Simd b, Simd c) { return (a ^ b) + c; }},
        {"v_lshl_add_u32", +[](Simd a, Simd b, Simd c) { return (a << b) + c; }},
        {"v_add_lshl_u32", +[](Simd a, Simd b, Simd c) { return (a + b) << c; }},
        {"v_lshl_add_u64", lshl_add64},
        {"v_add_co_u32", +[](Simd a, Simd b) { return Results{a + b, is_less(none, a + b, a)}; }},
        {"v_sub_co_u32", +[](Simd a, Simd b) { return Results{a - b, is_less(none, a, b)}; }},
        {"v_addc_co_u32", add_carrying},
        {"v_subb_co_u32", subtract_borrowing},

        {"v_min_u32", +[](Simd a, Simd b) { return choose(is_less(none, a, b), a, b); }},
        {"v_max_u32", +[](Simd a, Simd b) { return choose(is_less(none, a, b), b, a); }},
        {"v_min_i32", +[](Simd a, Simd b) { return choose(is_less(twos_complement, a, b), a, b); }},
        {"v_max_i32", +[](Simd a, Simd b) { return choose(is_less(twos_complement, a, b), b, a); }},

        {"v_mul_lo_u32", +[](Simd a, Simd b) { return a * b; }},
        {"v_mul_hi_u32", +[](Simd a, Simd b) { return high_product(none, a, b); }},
        {"v_mul_hi_i32", +[](Simd a, Simd b) { return high_product(twos_complement, a, b); }},
        {"v_mul_u32_u24", mul24<none>},
        {"v_mul_i32_i24", mul24<twos_complement>},
        {"v_mad_u32_u24", +[](Simd a, Simd b, Simd c) { return mul24<none>(a, b) + c; }},
        {"v_mad_i32_i24", +[](Simd a, Simd b, Simd c) { return mul24<twos_complement>(a, b) + c; }},
        {"v_mad_u64_u32", mad64<none>},
        {"v_mad_i64_i32", mad64<twos_complement>},
        {"v_dot4_i32_i8", dot4},
    };
    add_comparisons(rows, "_u32", none, 1);
    add_comparisons(rows, "_i32", twos_complement, 1);
    add_comparisons(rows, "_u64", none, 2);
    add_comparisons(rows, "_i64", twos_complement, 2);
    return rows;
}

/// By lane function and its immediate, so that a formula serves the instruction under all its names.
using Formulas = std::map<std::pair<valu::Kernel, std::uint32_t>, Formula>;

const Formulas& formulas() {
    static const Formulas* const all = [] {
        auto* made = new Formulas;
        for (Row& row : all_rows()) {
            const void* const detail = instruction_set(gpu::Generation::gfx9).find(row.mnemonic)->detail;
            const auto& operation = *static_cast<const valu::Operation*>(detail);
            made->try_emplace({operation.kernel, operation.immediate}, std::move(row.formula));
        }
        return made;
    }();
    return *all;
}

bool is_float(valu::Kind kind) {
    using enum valu::Kind;
    return kind == f16 || kind == bf16 || kind == f32 || kind == f64;
}

} // namespace

const Formula* formula_of(const Instruction& instruction, gpu::Generation generation) {
    const Definition* definition = instruction_set(generation).find(instruction.description->mnemonic);
    if (instruction.category != Category::valu || instruction.has(writes_exec) || definition == nullptr ||
        definition->bind != valu::bind_operation) {
        return nullptr;
    }
    const valu::Plan& plan = valu::plan_of(instruction);
    const auto is_modified = [](const valu::Read& read) { return read.changes_bits || is_float(read.kind); };
    if (plan.routing || plan.is_scalar || plan.clamp || !plan.result_field.is_whole() || is_float(plan.result.kind) ||
        std::ranges::any_of(plan.reads, is_modified)) {
        return nullptr;
    }
    const auto found = formulas().find({plan.kernel, plan.immediate});
    return found != formulas().end() ? &found->second : nullptr;
}

std::vector<std::string> compiled_mnemonics() {
    std::vector<std::string> mnemonics;
    std::ranges::transform(all_rows(), std::back_inserter(mnemonics), &Row::mnemonic);
    return mnemonics;
}

} // namespace ckit::sim::compile
