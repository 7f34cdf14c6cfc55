// Puts the tables of all families into the instruction set.
#include "sim/valu/plan.hpp"

namespace ckit::sim {
namespace {

using valu::Kind;

Type constant_type(Kind kind) {
    switch (kind) {
    case Kind::mask:
    case Kind::b64:
        return Type::b64;
    case Kind::i64:
        return Type::i64;
    case Kind::f64:
        return Type::f64;
    case Kind::f16:
    case Kind::f16_bits:
        return Type::f16;
    case Kind::bf16:
        return Type::bf16;
    default:
        return Type::b32;
    }
}

Definition define(const valu::Operation& operation) {
    Definition definition{.execute = valu::staged_handler(),
                          .results = static_cast<std::uint8_t>(operation.has_flag ? 2 : 1),
                          .effects = operation.effects,
                          .detail = &operation,
                          .bind = valu::bind_operation};
    for (unsigned source = 0; source < operation.source_count; ++source) {
        definition.types[source] = constant_type(operation.sources[source].kind);
    }
    return definition;
}

} // namespace

void add_vector_alu(InstructionSet& set) {
    using namespace valu;
    // Definitions point into these.
    static const std::array families{integer_rows(), bitwise_rows(),        compare_rows(),    float_rows(),
                                     min_max_rows(), transcendental_rows(), division_rows(),   dot_rows(),
                                     media_rows(),   conversion_rows(),     small_float_rows()};
    for (const Rows& rows : families) {
        for (const Row& row : rows) {
            set.add(row.mnemonic, define(row.operation));
        }
    }
    add_cross_lane(set);
    add_six_bit_conversions(set);
    add_wide_media(set);
}

} // namespace ckit::sim
