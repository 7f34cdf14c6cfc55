#include "debug/diff.hpp"

#include "debug/output.hpp"
#include "debug/surveys.hpp"
#include "debug/why.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit::debug {
namespace {

constexpr std::size_t most_writers = 16;

/// One of the two builds.
struct Side {
    Debuggee* debuggee;
    Output output;

    std::string inputs_of(std::uint64_t element) const {
        const auto owner = output.owner(element);
        return !owner ? "nothing: it is not stored"
                      : explain(*debuggee, {.buffer = output.buffer,
                                            .byte = output.elements.byte_of(element),
                                            .launch = output.launch().number,
                                            .workgroup = output.workgroup_id(owner->workgroup),
                                            .type = std::string(report::to_string(output.elements.type))})
                            .summary;
    }
};

/// The element that stands for the difference: the first in the lowest workgroup, and a wrong one if there is any.
struct Chosen {
    std::uint64_t element = 0;
    std::uint64_t count = 0;
    bool is_rounding = false;
};

Chosen choose_element(const Output& good, const Output& bad) {
    const Tolerance tolerance(good.elements, good.elements.type);
    const ElementType type = good.elements.type;
    Chosen chosen;
    std::optional<std::pair<bool, std::uint32_t>> best;
    for (std::uint64_t at = 0; at < good.elements.size(); ++at) {
        if (report::element_bits(type, good.elements.data, at) == report::element_bits(type, bad.elements.data, at)) {
            continue;
        }
        ++chosen.count;
        const auto owner = bad.owner(at) ? bad.owner(at) : good.owner(at);
        const bool is_rounding =
            report::is_float(type) && tolerance.match(bad.elements[at], good.elements[at]) != Match::wrong;
        const std::pair rank(is_rounding, owner ? owner->workgroup : ~0U);
        if (!best || rank < *best) {
            best = rank;
            chosen.element = at;
            chosen.is_rounding = is_rounding;
        }
    }
    return chosen;
}

void set_thread(FirstDifference& first, const Launch& launch, unsigned thread) {
    const auto [x, y, z] = launch.workgroup_size;
    first.thread = {thread % x, thread / x % y, thread / x / y};
    first.wave = thread / launch.wave_size;
    first.lane = thread % launch.wave_size;
}

Origin origin_of(const Event& event, unsigned offset, Parting::Kind kind) {
    if (event.action == Action::operand_a || event.action == Action::operand_b) {
        return {event.position, event.thread,
                event.action == Action::operand_a ? Origin::Part::operand_a : Origin::Part::operand_b, 0, offset};
    }
    return {event.position, event.thread,
            kind == Parting::Kind::value ? Origin::Part::stored_data : Origin::Part::address, event.buffer,
            event.byte + offset};
}

class Comparison {
public:
    Comparison(const Side& good, const Side& bad, Diff& result)
        : good_(&good), bad_(&bad), result_(&result),
          edits_(good.debuggee->source_reader(), bad.debuggee->source_reader()) {
        edits_.add(good.output.sites, bad.output.sites);
    }

    /// The last stores of the element, which is all that can be compared of builds with other tiles.
    void describe_element(std::uint64_t element) {
        const Output& good = good_->output;
        const Output& bad = bad_->output;
        const auto good_owner = good.owner(element);
        const auto bad_owner = bad.owner(element);
        const Output& storing = bad_owner ? bad : good;
        const Owner owner = bad_owner.value_or(good_owner.value_or(Owner{}));
        FirstDifference& first = result_->first.emplace();
        static_cast<Site&>(first) = bad_owner ? bad.sites.at(owner.site) : bad.sites.empty() ? Site{} : bad.sites[0];
        first.kernel = short_kernel_name(bad.launch().kernel);
        first.launch = bad.launch().number;
        first.workgroup = storing.workgroup_id(owner.workgroup);
        set_thread(first, storing.launch(), owner.thread);
        first.action = to_string(Action::store);
        first.place = place_text(bad.buffer, bad.elements.byte_of(element));
        first.good = good.elements.json(element);
        first.bad = bad.elements.json(element);
        first.good_line = good_owner ? good.sites.at(good_owner->site).source() : SourceLine{};
        first.message = fmt::format("{} {} {}; in the good build it is {}", first.place,
                                    bad_owner ? "becomes" : "is not stored, and stays", report::value_text(first.bad),
                                    report::value_text(first.good));
    }

    /// Whether its data part.
    bool look_inside(const Triple& workgroup, LastBits last_bits) {
        Replay good(*good_->debuggee, good_->output.launch(), workgroup);
        Replay bad(*bad_->debuggee, bad_->output.launch(), workgroup);
        const unsigned wave_size = bad.wave_size;
        auto parting = find_parting(good.moved.events, bad.moved.events, wave_size, last_bits);
        if (!parting) {
            return false;
        }
        result_->first->workgroup = workgroup;
        const bool is_missing = parting->kind == Parting::Kind::missing;
        const bool has_both = parting->good && parting->bad &&
                              (!is_missing || parting->good->thread / wave_size == parting->bad->thread / wave_size);
        if (is_missing && parting->bad) {
            parting->bad->thread = parting->good->thread;
        }
        type_ = bad_->output.elements.type;
        Listed good_slice;
        Listed bad_slice;
        if (has_both) {
            good_slice = good.slice(origin_of(*parting->good, parting->good_offset, parting->kind));
            bad_slice = bad.slice(origin_of(*parting->bad, parting->bad_offset, parting->kind));
            learn_type(bad_slice, parting->bad->buffer);
        }
        edits_.add(good.moved.sites, bad.moved.sites);
        Suspicion suspicion = find_suspects(good, bad, edits_, *parting, good_slice, bad_slice);
        result_->symptom = suspicion.symptom;
        result_->suspects = std::move(suspicion.suspects);
        involved_ = std::move(suspicion.involved);
        describe(*parting, good.moved, bad.moved);
        return true;
    }

    void add_changed_lines() {
        std::vector<SourceLine> named = involved_;
        const auto add = [&](const Site& site) {
            named.push_back(site.source());
            named.insert(named.end(), site.callers.begin(), site.callers.end());
        };
        add(*result_->first);
        std::ranges::for_each(result_->suspects, add);
        result_->changed_lines = edits_.nearest_to(named);
    }

private:
    /// Of the data at the parting, which is in `buffer`, or else in LDS or an operand.
    void learn_type(const Listed& bad, unsigned buffer) {
        const auto& declared = bad_->output.launch().declared_types;
        const auto load = std::ranges::find_if(
            bad.events, [](const Event& event) { return event.action == Action::load && !event.is_control; });
        if (const auto found = declared.find(buffer != 0                                    ? buffer
                                             : bad.type.empty() && load != bad.events.end() ? load->buffer
                                                                                            : 0);
            found != declared.end() && buffer != bad_->output.buffer) {
            type_ = report::parse_element_type(found->second, "");
        } else if (buffer == 0 && !bad.type.empty() && !(bad.type == "f32" && type_ == ElementType::bf16)) {
            type_ = report::parse_element_type(bad.type, "");
        }
        for (const Event& event : bad.events) {
            if (const Site& site = bad.sites.at(event.site);
                site.line != 0 && !event.is_of_branch && (!event.is_control || !maker_)) {
                maker_ = site;
            }
        }
    }

    void describe(const Parting& parting, const Listed& good, const Listed& bad) {
        FirstDifference& first = *result_->first;
        const bool is_missing = parting.kind == Parting::Kind::missing;
        const Event& event = is_missing ? *parting.good : *parting.bad;
        if (parting.bad) {
            static_cast<Site&>(first) = bad.sites.at(parting.bad->site);
        } else {
            SourceLine line = edits_.in_bad(good.sites.at(event.site).source());
            static_cast<Site&>(first) = {std::move(line.file), line.line};
        }
        if (first.line == 0 && maker_ && !is_missing) {
            static_cast<Site&>(first) = {maker_->file, maker_->line, maker_->callers, first.instruction};
            result_->notices.emplace_back(
                "the compiler merged that store with another line's, so the line is that of its data");
        }
        set_thread(first, bad_->output.launch(), event.thread);
        first.action = to_string(event.action);
        first.good = parting.good ? value_in(*parting.good, parting.good_offset, type_) : Json();
        first.bad = is_missing ? Json() : value_in(event, parting.bad_offset, type_);
        first.good_line = parting.good ? good.sites.at(parting.good->site).source() : SourceLine{};
        const unsigned size = std::max(report::bits_of(type_) / 8, 1U);
        first.place = place_text(event.buffer, event.byte + parting.bad_offset / size * size);
        const std::string good_value = report::value_text(first.good);
        const std::string bad_value = report::value_text(first.bad);
        if (event.action == Action::operand_a || event.action == Action::operand_b) {
            first.place = fmt::format("operand {}", event.action == Action::operand_a ? 'A' : 'B');
            first.message = fmt::format("gives {} to {} of a matrix instruction; the good build gives {}", bad_value,
                                        first.place, good_value);
        } else if (parting.kind == Parting::Kind::value) {
            first.message =
                fmt::format("stores {} to {}; the good build stores {}", bad_value, first.place, good_value);
        } else if (parting.kind == Parting::Kind::address) {
            first.message = fmt::format("stores {} to {}; in the good build, this thread stores {} to {}", bad_value,
                                        first.place, good_value, place_text(parting.good->buffer, parting.good->byte));
        } else if (is_missing) {
            first.message = fmt::format("does not store to {}; the good build stores {} at {}", first.place, good_value,
                                        to_text(first.good_line));
        } else {
            first.message = fmt::format("stores {} to {}; the good build makes no such store", bad_value, first.place);
        }
    }

    const Side* good_;
    const Side* bad_;
    Diff* result_;
    Edits edits_;
    ElementType type_{};
    std::vector<SourceLine> involved_;
    std::optional<Site> maker_; ///< the last instruction with a line that the parting's data went through
};

} // namespace

Diff diff(Debuggee& good_build, Debuggee& bad_build, const std::string& type) {
    good_build.use_one_thread();
    bad_build.use_one_thread();
    const Reply good_survey = good_build.ask({});
    const Reply bad_survey = bad_build.ask({});
    Diff result;
    for (const auto& [name, ending] : {std::pair("good", good_survey.bad_ending()), {"bad", bad_survey.bad_ending()}}) {
        if (ending) {
            result.notices.push_back(fmt::format("in the {} build, {}", name, *ending));
        }
    }
    if (const auto notice = compare_inputs(good_build, good_survey, bad_survey)) {
        result.notices.push_back(*notice);
    }
    const auto moment = first_difference(good_survey, bad_survey);
    if (!moment) {
        result.same = result.notices.empty();
        result.summary = outputs_of(good_survey).empty()
                             ? "no kernel changes a buffer in either build"
                             : "no difference: the kernels leave the same data in every buffer";
        return result;
    }

    Side good{&good_build, Output(good_build, good_survey.buffer(moment->buffer), moment->good_launch)};
    Side bad{&bad_build, Output(bad_build, bad_survey.buffer(moment->buffer), moment->bad_launch)};
    require_repeatable(good_survey.launch(moment->good_launch), good.output.launch(), moment->buffer);
    require_repeatable(bad_survey.launch(moment->bad_launch), bad.output.launch(), moment->buffer);
    good.output.set_type(type.empty() ? good.output.find_type(good_build, result.notices)
                                      : report::parse_element_type(type, good_survey.run.gpu));
    bad.output.set_type(good.output.elements.type);

    const Chosen chosen = choose_element(good.output, bad.output);
    const Elements& elements = bad.output.elements;
    result.summary =
        fmt::format("after launch {}, buffer {} differs in {} of {} {} elements{}", moment->bad_launch, moment->buffer,
                    with_commas(chosen.count), with_commas(elements.size()), report::to_string(elements.type),
                    chosen.is_rounding ? ", each by no more than rounding" : "");
    if (chosen.count == 0 || (!good.output.owner(chosen.element) && !bad.output.owner(chosen.element))) {
        result.summary += ", which neither kernel stores";
        return result;
    }
    Comparison comparison(good, bad, result);
    comparison.describe_element(chosen.element);
    const Launch& good_launch = good.output.launch();
    const Launch& bad_launch = bad.output.launch();
    if (good_launch.workgroups == bad_launch.workgroups && good_launch.workgroup_size == bad_launch.workgroup_size) {
        std::vector<Triple> workgroups = bad.output.writers_of(chosen.element); // several, where they add to it
        workgroups.resize(std::clamp<std::size_t>(workgroups.size(), 1, most_writers), result.first->workgroup);
        for (const Triple& workgroup : workgroups) {
            if (comparison.look_inside(workgroup, chosen.is_rounding ? LastBits::compared : LastBits::ignored)) {
                break;
            }
        }
    } else {
        result.notices.push_back(fmt::format("only the results are compared, since the good build launches {} "
                                             "workgroups of {} threads, and the bad one {} of {}",
                                             to_text(good_launch.workgroups), to_text(good_launch.workgroup_size),
                                             to_text(bad_launch.workgroups), to_text(bad_launch.workgroup_size)));
    }
    comparison.add_changed_lines();
    result.element_byte = elements.byte_of(chosen.element);
    result.buffer = moment->buffer;
    result.good_inputs = good.inputs_of(chosen.element);
    result.bad_inputs = bad.inputs_of(chosen.element);
    return result;
}

CKIT_DEFINE_TO_JSON(FirstDifference, file, line, callers, instruction, kernel, launch, workgroup, thread, wave, lane,
                    action, place, good, bad, message, good_line)
CKIT_DEFINE_TO_JSON(Suspect, file, line, callers, instruction, message, text)
CKIT_DEFINE_TO_JSON(ChangedLine, file, line, text)
CKIT_DEFINE_TO_JSON(Diff, first, symptom, suspects, changed_lines, same, summary, buffer, element_byte, good_inputs,
                    bad_inputs, notices)

std::string to_text(const Diff& diff) {
    std::string text;
    if (const auto& first = diff.first) {
        text += diff.changed_lines.empty() ? "" : "the nearest edits\n";
        for (const ChangedLine& line : diff.changed_lines) {
            text += fmt::format("  {}: {}\n", to_text(line), line.text);
        }
        text += diff.changed_lines.empty() ? "" : "\n";
        if (!diff.suspects.empty()) {
            text += diff.symptom.empty() ? "" : diff.symptom + '\n';
            text += "the likeliest lines\n";
            for (const Suspect& suspect : diff.suspects) {
                text += fmt::format("  {}: {}\n", to_text(suspect.source()), suspect.message);
                text += suspect.text.empty() ? "" : fmt::format("      {}\n", suspect.text);
            }
            text += '\n';
        }
        text += fmt::format(
            "{}: the data first part here\n  launch {}: {}, workgroup {}, thread {} (wave {} lane {})\n  {}\n\n",
            with_callers(*first), first->launch, first->kernel, to_text(first->workgroup), to_text(first->thread),
            first->wave, first->lane, first->message);
    }
    text += diff.summary + '\n';
    if (diff.first && diff.good_inputs == diff.bad_inputs) {
        text += fmt::format("  in both, byte {} is made of: {}\n", diff.element_byte, diff.good_inputs);
    } else if (diff.first) {
        text += fmt::format("  byte {} is made of\n    good: {}\n    bad:  {}\n", diff.element_byte, diff.good_inputs,
                            diff.bad_inputs);
    }
    return text + each_line(diff.notices, "note: ");
}

} // namespace ckit::debug
