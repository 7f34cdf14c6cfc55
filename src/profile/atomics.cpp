#include "profile/atomics.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit::profile {
namespace {

/// The instructions of a line that has several lanes on one address, or whose few lanes update a total. Otherwise 0.
double crowded_instructions(const Line& line) {
    constexpr double segment_bytes = 64;
    constexpr double few_bytes = 32;
    const auto counter = [&](const char* name) { return report::value_of(line.counters, name); };
    const double instructions = counter("TA_FLAT_ATOMIC_WAVEFRONTS_sum") + counter("TA_BUFFER_ATOMIC_WAVEFRONTS_sum");
    const double segments = counter("TCP_TCC_ATOMIC_WITH_RET_REQ_sum") + counter("TCP_TCC_ATOMIC_WITHOUT_RET_REQ_sum");
    const double bytes = counter("SIM_BYTES_WRITTEN");
    return bytes > segment_bytes * segments || bytes <= few_bytes * instructions ? instructions : 0;
}

} // namespace

const Line* crowded_atomics(const Kernel& kernel) {
    const double worth_telling = 1000.0 * std::max<std::uint64_t>(kernel.counted_dispatches, 1);
    const auto line = std::ranges::max_element(kernel.lines, {}, crowded_instructions);
    return kernel.modelled && line != kernel.lines.end() && crowded_instructions(*line) >= worth_telling ? &*line
                                                                                                         : nullptr;
}

std::string warning_of_atomics(const Line& line) {
    return fmt::format("the atomics at {} may meet at few addresses. The model does not see them queue there, so the "
                       "time may be far too low: sum within a wave or in LDS first, and measure on a GPU",
                       to_string(line));
}

} // namespace ckit::profile
