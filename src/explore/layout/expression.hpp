// Integer expressions as a kernel's source writes them: + - * / % << >> & ^ |, brackets, min and max, and names.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace ckit::explore {

/// Gives the value of a name such as "K1" or "Impl::kAMLane", or throws. `f()` and `sizeof(T)` are names too.
using NameValue = std::function<std::int64_t(const std::string& name)>;

/// Throws a usage Error for bad syntax, a division by zero, or a value beyond 31 bits.
std::int64_t evaluate(std::string_view expression, const NameValue& value_of);

} // namespace ckit::explore
