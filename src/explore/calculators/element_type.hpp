#pragma once

#include "gpu/mfma.hpp"

namespace ckit::explore {

struct ElementType {
    std::string_view name; ///< "fp16"
    gpu::MatrixType matrix_type{};

    unsigned bits() const { return gpu::bits_of(matrix_type); }
};

/// By any usual spelling: "fp16", "f16", "half", "BF16", "i8". Null for an unknown one.
const ElementType* find_element_type(std::string_view name);

/// The same, but an unknown name is a usage error that lists the known ones.
const ElementType& element_type(std::string_view name);

} // namespace ckit::explore
