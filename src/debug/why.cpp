#include "debug/why.hpp"

#include "support/columns.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit::debug {
namespace {

constexpr std::size_t most_stages = 4;
constexpr std::size_t most_steps_shown = 40;

std::string summary_of(const Explanation& explanation) {
    std::vector<Input> inputs = explanation.inputs;
    std::ranges::stable_sort(inputs, std::greater(),
                             [](const Input& input) { return std::pair(input.is_factor, input.count); });
    const bool is_product = inputs.size() >= 2 && inputs[1].is_factor && inputs[0].count == inputs[1].count &&
                            (inputs.size() == 2 || !inputs[2].is_factor || inputs[2].count < inputs[1].count);
    Strings parts;
    for (const Input& input : inputs) {
        parts.push_back(input.text);
    }
    if (is_product) {
        parts[0] += ", times " + parts[1];
        parts.erase(parts.begin() + 1);
    }
    append(parts, explanation.other_sources);
    for (const auto& [action, words] : {std::pair("out-of-range", "zeros from loads that are out of range"),
                                        {"argument", "the kernel's arguments"}}) {
        if (std::ranges::count(explanation.steps, action, &PathStep::action) != 0) {
            parts.emplace_back(words);
        }
    }
    return parts.empty() ? "constants alone" : join(parts, "; ");
}

const Launch* last_writer(const Reply& reply) {
    const auto found = std::find_if(reply.launches.rbegin(), reply.launches.rend(),
                                    [](const Launch& launch) { return launch.writer.has_value(); });
    return found != reply.launches.rend() ? &*found : nullptr;
}

bool host_writes(const Reply& reply, unsigned buffer, std::uint64_t byte, std::uint64_t after_launch,
                 std::uint64_t before_launch) {
    return std::ranges::any_of(reply.copies, [&](const Copy& copy) {
        return copy.buffer == buffer && !copy.is_read && byte - copy.first_byte < copy.bytes &&
               copy.after_launch >= after_launch && copy.after_launch < before_launch;
    });
}

[[noreturn]] void throw_never_stored(const Reply& reply, const Question& question) {
    std::optional<std::uint64_t> below;
    std::optional<std::uint64_t> above;
    Strings stored;
    for (const Launch& launch : reply.launches) {
        below = std::max(below, launch.stored_below);
        above =
            above && launch.stored_above ? std::min(above, launch.stored_above) : std::max(above, launch.stored_above);
        for (const unsigned buffer : launch.stored_buffers) {
            if (const auto name = fmt::format("buffer {}", buffer); !contains(stored, name)) {
                stored.push_back(name);
            }
        }
    }
    Strings nearest;
    for (const auto& byte : {below, above}) {
        if (byte) {
            nearest.push_back(fmt::format("byte {}", *byte));
        }
    }
    const bool is_from_host = host_writes(reply, question.buffer, question.byte, 0, ~std::uint64_t{0});
    const auto ending = reply.bad_ending();
    throw Error(Status::failed,
                fmt::format("byte {} of buffer {} is never written by a kernel{}{}", question.byte, question.buffer,
                            is_from_host ? ": it holds what the host put there" : "", ending ? "; " + *ending : ""),
                !nearest.empty() ? "the nearest that a kernel writes: " + join(nearest, " and ")
                : stored.empty() ? "no kernel writes any buffer: check the launch's sizes and conditions"
                                 : "kernels write only " + join(stored, ", "));
}

/// The first input that a launch before the stage's made.
const Input* made_earlier(const Reply& reply, const Stage& stage) {
    for (const Input& input : stage.inputs) {
        for (const Launch& launch : reply.launches) {
            if (launch.number < stage.launch && std::ranges::count(launch.stored_buffers, input.buffer) != 0 &&
                !host_writes(reply, input.buffer, input.first_byte, launch.number, stage.launch)) {
                return &input;
            }
        }
    }
    return nullptr;
}

void add_notices(Why& why, const Reply& reply, const Launch& writer) {
    const Stage& stage = why.stages.back();
    if (writer.writer_count > 1) {
        why.notices.push_back(
            fmt::format("{} store byte {} of buffer {} in launch {}, and this is the path in the last of them{}",
                        count_of(writer.writer_count, "workgroup"), stage.byte, stage.buffer, writer.number,
                        stage.steps[0].action == "atomic" ? "" : ": `ckit check` tells whether they race"));
    }
    if (why.stages.size() > 1) {
        return;
    }
    if (host_writes(reply, stage.buffer, stage.byte, writer.number, ~std::uint64_t{0})) {
        why.notices.push_back(fmt::format("the host overwrites the element after launch {}", writer.number));
    }
    if (stage.type_is_guessed) {
        why.notices.push_back(fmt::format("{} is a guess from how the data looks: --type sets it", stage.type));
    }
    if (stage.steps[0].line == 0) {
        why.notices.emplace_back("the kernel has no line tables: compile it with -gline-tables-only to get its lines");
    }
    if (const auto ending = reply.bad_ending()) {
        why.notices.push_back(*ending);
    }
}

std::string stage_text(const Stage& stage, bool follows_address) {
    const PathStep& last = stage.steps.at(0);
    const std::uint64_t element = 8 * stage.byte / report::bits_of(report::parse_element_type(stage.type, ""));
    std::string text = fmt::format("buffer {}, byte {} ({} element {}){}\n  launch {}: {}, workgroup {}, thread {}\n\n",
                                   stage.buffer, stage.byte, stage.type, element,
                                   follows_address           ? ": an address on its path"
                                   : last.action == "atomic" ? " is updated to " + report::value_text(last.value)
                                                             : " is " + report::value_text(last.value),
                                   stage.launch, stage.kernel, to_text(last.workgroup), to_text(last.thread));
    std::vector<Strings> rows;
    const std::size_t left_out = stage.steps.size() - std::min(stage.steps.size(), most_steps_shown);
    for (std::size_t at = 0; at < stage.steps.size(); ++at) {
        const PathStep& step = stage.steps[at];
        if (at == most_steps_shown / 2 && left_out > 0) {
            rows.push_back({fmt::format("({} more in --json)", left_out)});
            at += left_out - 1;
            continue;
        }
        const std::string detail =
            !step.place.empty() ? step.place : step.instruction.substr(0, step.instruction.find(' '));
        rows.push_back({to_text(step.source()),
                        step.count > 1 ? fmt::format("{} x{}", step.action, step.count) : step.action,
                        report::value_text(step.value), fmt::format("wave {} lane {}", step.wave, step.lane), detail,
                        std::string(trim(with_callers(step, 1).substr(to_text(step.source()).size())))});
    }
    return text + aligned(rows, "llr", "  ") + fmt::format("\nmade of: {}\n", stage.summary);
}

std::vector<WindowStatement> window_of(const Debuggee& debuggee, const Stage& stage) {
    Sources sources(debuggee.source_reader());
    for (const PathStep& step : stage.steps) {
        sources.add(step);
    }
    auto history = window_history(sources, stage.steps.at(0), stage.steps[0].action.starts_with("lds"));
    std::erase_if(history, [](const WindowStatement& statement) { return statement.depth > 1; });
    return history;
}

} // namespace

Stage explain(Debuggee& debuggee, Question question) {
    question.task = Task::why;
    const Reply reply = debuggee.ask(question);
    Stage stage{reply.required_answer().get<Explanation>(), question.buffer, question.byte, question.launch,
                short_kernel_name(reply.launch(question.launch).kernel)};
    for (std::size_t at = stage.steps.size(); at-- > 0;) {
        PathStep& step = stage.steps[at];
        step.launch = stage.launch;
        // An instruction that the compiler made of two lines has none.
        if (step.line == 0 && at + 1 < stage.steps.size() && stage.steps[at + 1].line != 0) {
            step.file = stage.steps[at + 1].file;
            step.line = stage.steps[at + 1].line;
            step.place += step.place.empty() ? "(about this line)" : " (about this line)";
        }
    }
    stage.summary = summary_of(stage);
    return stage;
}

Why why(const Session& session, const Subject& subject, const WhyRequest& request) {
    Debuggee debuggee(session, subject);
    Question question{.task = Task::find_writer,
                      .buffer = std::in_range<unsigned>(request.buffer) ? static_cast<unsigned>(request.buffer) : 0,
                      .byte = static_cast<std::uint64_t>(request.byte),
                      .launch = request.launch,
                      .type = request.type,
                      .follows_address = request.follows_address || request.line,
                      .line = request.line};
    Reply reply = debuggee.ask(question);
    if (const std::uint64_t bytes = reply.buffer(request.buffer).bytes; question.byte >= bytes) {
        throw Error(Status::usage, fmt::format("buffer {} has no byte {}", request.buffer, request.byte),
                    fmt::format("use one from 0 to {}", bytes - 1));
    }
    if (request.launch != 0) {
        reply.launch(request.launch);
    }
    if (last_writer(reply) == nullptr) {
        throw_never_stored(reply, question);
    }

    Why result{.follows_address = question.follows_address};
    while (const Launch* writer = last_writer(reply)) {
        question.launch = writer->number;
        question.workgroup = writer->writer;
        const Stage& stage = result.stages.emplace_back(explain(debuggee, question));
        add_notices(result, reply, *writer);
        if (result.follows_address) {
            result.window = window_of(debuggee, stage);
        }
        const Input* input = result.follows_address ? nullptr : made_earlier(reply, stage);
        if (input == nullptr) {
            break;
        }
        if (result.stages.size() == most_stages) {
            result.notices.push_back(fmt::format("to go further back: --buffer {} --byte {} --launch {}", input->buffer,
                                                 input->first_byte, stage.launch - 1));
            break;
        }
        question = {
            .task = Task::find_writer, .buffer = input->buffer, .byte = input->first_byte, .launch = stage.launch - 1};
        reply = debuggee.ask(question);
    }
    return result;
}

void to_json(Json& json, const Why& why) {
    const auto without_steps = [](const Stage& stage) {
        return Json{{"buffer", stage.buffer},   {"byte", stage.byte},
                    {"type", stage.type},       {"launch", stage.launch},
                    {"kernel", stage.kernel},   {"inputs", stage.inputs},
                    {"summary", stage.summary}, {"value", stage.steps.empty() ? Json() : stage.steps[0].value}};
    };
    json = without_steps(why.stages.empty() ? Stage{} : why.stages[0]);
    json.update({{"steps", Json::array()}, {"earlier", Json::array()}, {"notices", why.notices}});
    json["window"] = Json::array();
    for (const WindowStatement& statement : why.window) {
        json["window"].push_back({{"file", statement.file},
                                  {"line", statement.line},
                                  {"part", to_string(statement.part)},
                                  {"text", statement.text}});
    }
    for (const Stage& stage : why.stages) {
        std::ranges::copy(stage.steps, std::back_inserter(json["steps"]));
        if (&stage != why.stages.data()) {
            json["earlier"].push_back(without_steps(stage));
        }
    }
}

std::string to_text(const Why& why) {
    Strings stages;
    for (const Stage& stage : why.stages) {
        stages.push_back(stage_text(stage, why.follows_address));
    }
    std::vector<Strings> rows;
    rows.reserve(why.window.size());
    for (const WindowStatement& statement : why.window) {
        rows.push_back({to_text(statement), std::string(to_string(statement.part)), statement.text});
    }
    const std::string window = rows.empty() ? "" : "\nby the source, its window comes from\n" + aligned(rows, "", "  ");
    return join(stages, "\nof those, an earlier launch made ") + window + each_line(why.notices, "note: ");
}

} // namespace ckit::debug
