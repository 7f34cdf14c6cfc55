#include "debug/surveys.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

namespace ckit::debug {
namespace {

const Digest* digest_in(const Launch& launch, unsigned buffer) {
    const auto found = std::ranges::lower_bound(launch.digests, buffer, {}, &Digest::buffer);
    return found != launch.digests.end() && found->buffer == buffer ? &*found : nullptr;
}

bool changes(const Digest* digest) {
    return digest != nullptr && digest->before != digest->after;
}

bool correspond(const Reply& good, const Reply& bad, unsigned buffer) {
    return buffer <= std::min(good.buffers.size(), bad.buffers.size()) &&
           good.buffer(buffer).bytes == bad.buffer(buffer).bytes;
}

[[noreturn]] void throw_other_buffers(unsigned buffer) {
    throw Error(Status::usage, fmt::format("the builds do not both have a buffer {} of one size", buffer),
                "run both on the same problem, with the same allocations in the same order");
}

/// The first buffer that the two runs' hosts fill differently, as long as their kernels have not changed it.
std::optional<unsigned> other_input(const Reply& first, const Reply& second) {
    std::vector<unsigned> made;
    for (std::size_t at = 0; at < std::min(first.launches.size(), second.launches.size()); ++at) {
        for (const Digest& digest : first.launches[at].digests) {
            const Digest* other = digest_in(second.launches[at], digest.buffer);
            if (other != nullptr && other->before != digest.before && std::ranges::count(made, digest.buffer) == 0) {
                return digest.buffer;
            }
            if (changes(&digest) || changes(other)) {
                made.push_back(digest.buffer);
            }
        }
        if (!std::ranges::equal(first.launches[at].digests, second.launches[at].digests, {}, &Digest::after,
                                &Digest::after)) {
            break; // from here on, a host may pass on what its kernels made
        }
    }
    return std::nullopt;
}

[[noreturn]] void throw_changing_seed(const std::string& evidence) {
    throw Error(Status::failed, "the program's seed changes from run to run: " + evidence,
                "give it a fixed seed, in place of the time or a random device");
}

} // namespace

std::uint64_t last_change(const Reply& survey, unsigned buffer) {
    std::uint64_t changing = 0;
    std::uint64_t holding = 0;
    for (const Launch& launch : survey.launches) {
        holding = digest_in(launch, buffer) != nullptr ? launch.number : holding;
        changing = changes(digest_in(launch, buffer)) ? launch.number : changing;
    }
    return changing != 0 ? changing : holding;
}

bool is_read_back(const Reply& survey, unsigned buffer) {
    return std::ranges::any_of(survey.copies, [&](const Copy& copy) {
        return copy.buffer == buffer && copy.is_read && copy.after_launch != 0;
    });
}

std::vector<unsigned> outputs_of(const Reply& survey) {
    std::vector<unsigned> outputs;
    const auto add = [&](unsigned buffer) {
        const auto is_changed = [&](const Launch& launch) { return changes(digest_in(launch, buffer)); };
        if (std::ranges::count(outputs, buffer) == 0 && std::ranges::any_of(survey.launches, is_changed)) {
            outputs.push_back(buffer);
        }
    };
    for (const Copy& copy : survey.copies) {
        if (copy.is_read && copy.after_launch != 0) {
            add(copy.buffer);
        }
    }
    for (const Buffer& buffer : survey.buffers) {
        add(buffer.number);
    }
    return outputs;
}

Moment final_moment(const Reply& good, const Reply& bad, unsigned buffer) {
    const Moment moment{buffer, last_change(good, buffer), last_change(bad, buffer)};
    if (!correspond(good, bad, buffer) || moment.good_launch == 0 || moment.bad_launch == 0) {
        throw_other_buffers(buffer);
    }
    return moment;
}

bool ends_differently(const Reply& good, const Reply& bad, const Moment& moment) {
    return digest_in(good.launch(moment.good_launch), moment.buffer)->after !=
           digest_in(bad.launch(moment.bad_launch), moment.buffer)->after;
}

std::optional<Moment> first_difference(const Reply& good, const Reply& bad) {
    if (good.launches.size() != bad.launches.size() && !bad.bad_ending()) {
        for (const unsigned buffer : outputs_of(good)) {
            const Moment moment = final_moment(good, bad, buffer);
            if (ends_differently(good, bad, moment)) {
                return moment;
            }
        }
        return std::nullopt;
    }
    for (std::size_t at = 0; at < std::min(good.launches.size(), bad.launches.size()); ++at) {
        for (const Digest& digest : good.launches[at].digests) {
            const Digest* other = digest_in(bad.launches[at], digest.buffer);
            if (!changes(&digest) && !changes(other)) {
                continue;
            }
            if (other == nullptr || !correspond(good, bad, digest.buffer)) {
                throw_other_buffers(digest.buffer);
            }
            if (other->after != digest.after) {
                return Moment{digest.buffer, good.launches[at].number, bad.launches[at].number};
            }
        }
    }
    return std::nullopt;
}

std::optional<std::string> compare_inputs(Debuggee& good, const Reply& good_survey, const Reply& bad_survey) {
    const auto buffer = other_input(good_survey, bad_survey);
    if (!buffer) {
        return std::nullopt;
    }
    // The usual seed is the time in seconds, and the first run may have been in this one.
    const auto now = std::chrono::system_clock::now();
    std::this_thread::sleep_until(std::chrono::ceil<std::chrono::seconds>(now) + std::chrono::milliseconds(20));
    if (const auto changing = other_input(good_survey, good.ask({}))) {
        if (std::ranges::count(outputs_of(good_survey), *changing) == 0) {
            throw_changing_seed(fmt::format("the good build puts other data into buffer {} each time", *changing));
        }
    }
    return fmt::format("the builds do not start from the same data: their host code fills buffer {} differently",
                       *buffer);
}

void require_repeatable(const Launch& first, const Launch& second, unsigned buffer) {
    const Digest* before = digest_in(first, buffer);
    const Digest* again = digest_in(second, buffer);
    if (before == nullptr || again == nullptr || before->after != again->after) {
        throw_changing_seed(fmt::format("one build leaves other values in buffer {} each time", buffer));
    }
}

} // namespace ckit::debug
