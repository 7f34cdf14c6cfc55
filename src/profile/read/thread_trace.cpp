#include "profile/lines.hpp"
#include "profile/read/formats.hpp"

#include <re2/re2.h>

namespace ckit::profile {
namespace {

/// The frames of "inner.hpp:5 -> kernel.hip:9", innermost first.
std::vector<report::Frame> parse_frames(std::string_view source) {
    static const RE2 step(R"((.+?):(\d+)(?::\d+)?(?: -> |$))");
    std::vector<report::Frame> frames;
    re2::StringPiece rest(source.data(), source.size());
    for (report::Frame frame; RE2::Consume(&rest, step, &frame.file, &frame.line);) {
        frames.push_back(frame);
    }
    return frames;
}

} // namespace

void ThreadTrace::add(const Row& row) {
    if (row.instruction.starts_with(';')) {
        kernel_ = row.source.empty() ? trim(row.instruction.substr(1)) : row.source;
        return;
    }
    if (row.hits == 0) {
        return;
    }
    KernelTally& kernel = entry(collector_.kernels, kernel_);
    kernel.dispatches = 1;
    Instruction& instruction = kernel.instructions[row.address];
    if (instruction.text.empty()) {
        instruction = {{own_location(parse_frames(row.source))}, row.address, std::string(row.instruction)};
    }
    report::add(
        instruction.counters,
        {{"ATT_HITCOUNT", row.hits}, {"ATT_LATENCY", row.latency}, {"ATT_STALL", row.stall}, {"ATT_IDLE", row.idle}});
}

} // namespace ckit::profile
