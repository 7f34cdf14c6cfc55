#include "debug/errors.hpp"

#include "debug/surveys.hpp"
#include "toolchain/toolchain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ckit::debug {
namespace {

constexpr std::size_t most_outputs_tried = 4;
constexpr std::uint64_t samples = 8192;

/// An array of the host that may be the reference.
struct Candidate {
    Elements elements;
    bool is_copy = false;     ///< of the output, in every element
    double agreement = 0;     ///< the share of the elements, but for zeros in both, that differ by rounding at most
    double likeness = 0;      ///< the cosine of the angle between the two
    bool is_in_range = false; ///< its values are of the output's size

    bool is_alike() const { return agreement > 0.2 || likeness > 0.5; }
};

void set_type(Output& output, Debuggee& debuggee, const ErrorsRequest& request, Strings& notices) {
    output.set_type(request.type.empty() ? output.find_type(debuggee, notices)
                                         : report::parse_element_type(request.type, output.reply.run.gpu));
}

/// A reference is of the output's type, or of a wider one.
std::vector<ElementType> reference_types(ElementType output) {
    using enum ElementType;
    std::vector<ElementType> types{output};
    for (const ElementType wider : report::is_float(output) ? std::array{f32, f64} : std::array{i32, i64}) {
        types.insert(types.end(), report::bits_of(wider) > report::bits_of(output) ? 1 : 0, wider);
    }
    return types;
}

Candidate judge(Elements elements, const Elements& got) {
    Candidate candidate{std::move(elements), true};
    const Elements& expected = candidate.elements;
    const Tolerance tolerance(expected, got.type);
    for (std::uint64_t at = 0; at < got.size() && candidate.is_copy; ++at) {
        candidate.is_copy = tolerance.match(got[at], expected[at]) == Match::equal;
    }
    bool is_finite = true;
    double counted = 0;
    double product = 0;
    std::array<double, 2> squares{};
    for (std::uint64_t at = 0; at < got.size(); at += (got.size() / samples) | 1) {
        const double a = got[at];
        const double b = expected[at];
        if (a != 0 || b != 0) {
            counted += 1;
            candidate.agreement += tolerance.match(a, b) != Match::wrong ? 1 : 0;
        }
        is_finite = is_finite && std::isfinite(b);
        product += std::isfinite(a * b) ? a * b : 0;
        squares[0] += std::isfinite(a) ? a * a : 0;
        squares[1] += std::isfinite(b) ? b * b : 0;
    }
    candidate.agreement /= std::max(counted, 1.0);
    candidate.likeness = squares[0] * squares[1] > 0 ? product / std::sqrt(squares[0] * squares[1]) : 0;
    const auto is_moderate = [](double ratio) { return ratio > 0.1 && ratio < 10; };
    const bool has_like_sizes = is_moderate(std::sqrt(squares[1] / squares[0])) &&
                                is_moderate(tolerance.typical() / Tolerance(got, got.type).typical());
    candidate.is_in_range = is_finite && squares[1] > 0 && (squares[0] == 0 || has_like_sizes);
    return candidate;
}

/// The kept heap blocks, but for those that were the launch's inputs.
std::vector<Candidate> candidates_for(const Debuggee& debuggee, const Output& output) {
    std::vector<Candidate> candidates;
    for (const std::string& name : split(debuggee.session().host->output({{"ls", debuggee.folder()}}))) {
        const std::string data = name.starts_with("heap-") ? debuggee.read(name) : "";
        const bool is_output = data == output.elements.data;
        const auto repeats = [&](const Candidate& other) { return other.elements.data == data; };
        if (!is_output && (std::ranges::count(output.launch().digests, digest_of(data), &Digest::before) != 0 ||
                           std::ranges::any_of(candidates, repeats))) {
            continue;
        }
        for (const ElementType type : reference_types(output.elements.type)) {
            if (8 * data.size() == output.elements.size() * report::bits_of(type)) {
                candidates.push_back(judge({data, type}, output.elements));
            }
        }
    }
    return candidates;
}

/// One copy of the output is the program's own. A second is the reference only if the program is content.
const Candidate* choose_reference(const std::vector<Candidate>& candidates, const runner::RunResult& run) {
    const auto rank = [](const Candidate& each) {
        return std::tuple(!each.is_copy, each.is_alike(), each.is_in_range, each.agreement + each.likeness);
    };
    const auto best = std::ranges::max_element(candidates, {}, rank);
    const bool has_other = best != candidates.end() && !best->is_copy;
    if (run.verdict == runner::Verdict::pass && std::ranges::count(candidates, true, &Candidate::is_copy) > 1 &&
        !(has_other && best->agreement > 0.5)) {
        return &*std::ranges::find(candidates, true, &Candidate::is_copy);
    }
    const auto is_other = [](const Candidate& each) { return !each.is_copy && each.is_in_range; };
    const bool is_only_one = std::ranges::count_if(candidates, is_other) == 1;
    return has_other && (best->is_alike() || is_only_one) ? &*best : nullptr;
}

std::optional<ErrorMap> map_against_heap(Debuggee& debuggee, const Reply& survey, const Buffer& buffer,
                                         const ErrorsRequest& request) {
    const auto plain = debuggee.environment;
    debuggee.session().host->output({{"find", debuggee.folder(), "-name", "heap-*", "-delete"}});
    debuggee.environment["LD_PRELOAD"] = toolchain::find_simulator(*debuggee.session().host) / "libckit-heap-watch.so";
    debuggee.environment["CKIT_HEAP_FOLDER"] = debuggee.folder();
    debuggee.environment["CKIT_HEAP_SIZES"] =
        fmt::format("{} {} {} {}", buffer.bytes, 2 * buffer.bytes, 4 * buffer.bytes, 8 * buffer.bytes);
    const std::uint64_t launch =
        request.launch != 0 ? survey.launch(request.launch).number : last_change(survey, buffer.number);
    Output output(debuggee, buffer, launch, true);
    debuggee.environment = plain;

    Strings notices;
    set_type(output, debuggee, request, notices);
    const std::vector<Candidate> candidates = candidates_for(debuggee, output);
    const Candidate* reference = choose_reference(candidates, output.reply.run);
    if (reference == nullptr) {
        return std::nullopt;
    }
    ErrorMap map = map_errors(output, reference->elements, request.columns);
    map.reference = fmt::format("the program's own: an array of {} {} on its heap",
                                with_commas(reference->elements.size()), report::to_string(reference->elements.type));
    map.notices = notices;
    if (map.total.wrong != 0 && !reference->is_alike()) {
        map.notices.emplace_back("that array is little like the output, and was taken because no other has its size");
    }
    if ((map.total.wrong != 0) == (output.reply.run.verdict == runner::Verdict::pass)) {
        map.notices.push_back(
            fmt::format("the program's own verdict is {}: it has another tolerance, or checks something else",
                        runner::to_string(output.reply.run.verdict)));
    }
    return map;
}

} // namespace

ErrorMap errors_against_own_reference(Debuggee& debuggee, const ErrorsRequest& request) {
    const Reply survey = debuggee.ask({});
    std::vector<unsigned> buffers =
        request.buffer ? std::vector{survey.buffer(*request.buffer).number} : outputs_of(survey);
    if (buffers.empty() || last_change(survey, buffers[0]) == 0) {
        throw Error(Status::failed,
                    request.buffer ? "that buffer does not exist during any launch" : "no kernel changes a buffer",
                    "check the launch's sizes and conditions, or name the output with --buffer");
    }
    // The program cannot have checked a workspace that it never reads, and any array of that size would do for one.
    if (is_read_back(survey, buffers[0])) {
        std::erase_if(buffers, [&](unsigned buffer) { return !is_read_back(survey, buffer); });
    }
    buffers.resize(std::min(buffers.size(), most_outputs_tried));
    std::optional<ErrorMap> first;
    for (const unsigned buffer : buffers) {
        auto map = map_against_heap(debuggee, survey, survey.buffer(buffer), request);
        if (map && (!first || map->total.wrong != 0)) {
            first = std::move(map);
        }
        if (first && first->total.wrong != 0) {
            break;
        }
    }
    if (!first) {
        const auto ending = survey.bad_ending();
        throw Error(Status::usage,
                    fmt::format("the program keeps no reference for buffer {} in a heap array of as many elements{}",
                                buffers[0], ending ? "; " + *ending : ""),
                    "turn its verification on, or name a right build with --good, --good-commit or --good-define");
    }
    return *first;
}

ErrorMap errors_against_build(Debuggee& debuggee, Debuggee& good_build, const ErrorsRequest& request) {
    debuggee.use_one_thread();
    good_build.use_one_thread();
    const Reply bad_survey = debuggee.ask({});
    const Reply good_survey = good_build.ask({});
    Strings notices;
    if (const auto notice = compare_inputs(good_build, good_survey, bad_survey)) {
        notices.push_back(*notice);
    }
    std::vector<unsigned> buffers =
        request.buffer ? std::vector{bad_survey.buffer(*request.buffer).number} : outputs_of(good_survey);
    if (buffers.empty()) {
        throw Error(Status::failed, "no kernel of the good build changes a buffer", "name the output with --buffer");
    }
    const auto differs = [&](unsigned buffer) {
        return ends_differently(good_survey, bad_survey, final_moment(good_survey, bad_survey, buffer));
    };
    const auto chosen = std::ranges::find_if(buffers, differs);
    Moment moment = final_moment(good_survey, bad_survey, chosen != buffers.end() ? *chosen : buffers[0]);
    if (request.launch != 0) {
        moment.good_launch = good_survey.launch(request.launch).number;
        moment.bad_launch = bad_survey.launch(request.launch).number;
    }

    Output good(good_build, good_survey.buffer(moment.buffer), moment.good_launch);
    Output bad(debuggee, bad_survey.buffer(moment.buffer), moment.bad_launch);
    require_repeatable(good_survey.launch(moment.good_launch), good.launch(), moment.buffer);
    require_repeatable(bad_survey.launch(moment.bad_launch), bad.launch(), moment.buffer);
    set_type(good, good_build, request, notices);
    bad.set_type(good.elements.type);
    ErrorMap map = map_errors(bad, good.elements, request.columns ? request.columns : find_shape(good, {}).columns);
    map.reference = "the good build";
    map.notices = notices;
    if (const auto ending = bad_survey.bad_ending()) {
        map.notices.push_back(*ending);
    }
    return map;
}

} // namespace ckit::debug
