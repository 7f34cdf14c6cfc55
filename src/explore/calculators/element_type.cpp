#include "explore/calculators/element_type.hpp"

#include "support/error.hpp"

#include <fmt/format.h>

#include <array>

namespace ckit::explore {
namespace {

using enum gpu::MatrixType;

struct Row {
    ElementType type;
    std::string_view other_names;
};

constexpr auto rows = std::to_array<Row>({
    {{"fp64", f64}, "f64 double"},
    {{"fp32", f32}, "f32 float"},
    {{"xf32", xf32}, "tf32"},
    {{"fp16", f16}, "f16 half float16"},
    {{"bf16", bf16}, "bfloat16 bhalf"},
    {{"fp8", fp8}, "f8 e4m3"},
    {{"bf8", bf8}, "e5m2"},
    {{"int8", i8}, "i8"},
    {{"fp6", fp6}, "f6 mxfp6"},
    {{"fp4", fp4}, "f4 mxfp4"},
});

} // namespace

const ElementType* find_element_type(std::string_view name) {
    const std::string plain = to_lower(name.ends_with("_t") ? name.substr(0, name.size() - 2) : name);
    for (const Row& row : rows) {
        if (row.type.name == plain || contains(split(row.other_names), plain)) {
            return &row.type;
        }
    }
    return nullptr;
}

const ElementType& element_type(std::string_view name) {
    if (const ElementType* type = find_element_type(name)) {
        return *type;
    }
    Strings names;
    for (const Row& row : rows) {
        names.emplace_back(row.type.name);
    }
    throw Error(Status::usage, fmt::format("'{}' is not a data type", name), "use one of " + join(names, ", "));
}

} // namespace ckit::explore
