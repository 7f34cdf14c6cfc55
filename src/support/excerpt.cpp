#include "support/excerpt.hpp"

#include "support/text.hpp"

#include <fmt/format.h>

namespace ckit {

void Excerpt::add(std::string_view chunk) {
    const auto room = std::min(half_ - head_.size(), chunk.size());
    head_ += chunk.substr(0, room);
    tail_ += chunk.substr(room);
    if (tail_.size() > half_) {
        left_out_ += tail_.size() - half_;
        tail_.erase(0, tail_.size() - half_);
    }
}

std::string Excerpt::text(std::string_view hint) const {
    return left_out_ == 0
               ? head_ + tail_
               : fmt::format("{}\n[... {} left out: {} ...]\n{}", head_, count_of(left_out_, "byte"), hint, tail_);
}

} // namespace ckit
