#pragma once

#include "support/error.hpp"

#include <gmock/gmock.h>

namespace ckit::explore {

/// Matches a callable that throws an Error whose cause has this part.
inline auto Rejects(const std::string& part) {
    return testing::ThrowsMessage<Error>(testing::HasSubstr(part));
}

} // namespace ckit::explore
