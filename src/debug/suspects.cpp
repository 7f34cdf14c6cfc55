#include "debug/suspects.hpp"

#include "debug/accesses.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit::debug {
namespace {

constexpr std::size_t most_suspects = 5;
constexpr std::size_t most_with_folded = 3;
constexpr std::size_t most_computed = 2; ///< later lines only pass the difference on

bool is_load(const Event& event) {
    return event.action == Action::load || event.action == Action::lds_load || event.action == Action::out_of_range;
}

bool loads_data(const Event& event) {
    return is_load(event) && !event.is_control;
}

bool decides(const Event& event) {
    return event.action == Action::condition;
}

/// What makes two events of slices the same: a load's place, a pointer's target, a condition with its outcome, or a
/// value.
using Identity = std::tuple<int, std::uint64_t, std::string_view>;

Identity identity(const Event& event) {
    if (is_load(event) || event.bytes == 0) {
        return {event.action == Action::out_of_range ? 1 : is_load(event) ? 2 : 3, place_of(event, 0), ""};
    }
    return {decides(event) ? 4 : 0, decides(event) ? event.byte : 0, event.value()};
}

std::set<Identity> identities(const Listed& slice) {
    std::set<Identity> all;
    std::ranges::transform(slice.events, std::inserter(all, all.end()), identity);
    return all;
}

/// The first event of that kind that the other slice lacks, or null.
const Event* first_only_in(const Listed& slice, const Listed& other, bool (*is_kind)(const Event&)) {
    const std::set<Identity> known = identities(other);
    const auto found = std::ranges::find_if(
        slice.events, [&](const Event& event) { return is_kind(event) && !known.contains(identity(event)); });
    return found != slice.events.end() ? &*found : nullptr;
}

std::string deed_of(const Event& event) {
    if (is_load(event)) {
        return event.action == Action::out_of_range ? "loads from out of range"
                                                    : "loads " + place_text(event.buffer, event.byte);
    }
    if (decides(event)) {
        return event.data[0] != 0 ? "finds a condition true" : "finds a condition false";
    }
    return event.bytes == 0 ? "computes the address of " + place_text(event.buffer, event.byte)
                            : "computes " + report::value_text(value_in(event, 0, event.type));
}

std::string deed_of(const WaveAccess& access, unsigned lane) {
    const std::uint32_t place = access.places.at(lane);
    if (place == WaveAccess::out_of_range) {
        return access.is_store ? "stores out of range" : "loads from out of range";
    }
    return (access.is_store ? "stores to " : "loads ") + place_text(access.buffer, place);
}

std::string role_of(const WindowStatement& statement) {
    constexpr std::string_view nouns[] = {"the tensor's pointer", "the tensor's lengths and strides",
                                          "the tensor's padding", "the window's origin",
                                          "the window's step",    "the window's distribution"};
    return fmt::format("{} {}", statement.depth == 0 ? "gives" : "goes into",
                       nouns[static_cast<std::size_t>(statement.part)]);
}

/// Of a slice's events, those that a comparison is about.
enum class Role { data, address, branch, control }; ///< the last is the two before it

bool plays(const Event& event, Role role) {
    const bool computes = event.action != Action::argument && !is_store(event) && !loads_data(event);
    const bool is_data = !event.is_control || (decides(event) && report::is_float(event.type));
    return computes && is_data == (role == Role::data) &&
           (role == Role::control || event.is_of_branch == (role == Role::branch));
}

std::set<unsigned> threads_of(const Listed& slice) {
    std::set<unsigned> threads;
    std::ranges::transform(slice.events, std::inserter(threads, threads.end()), &Event::thread);
    return threads;
}

/// A statement that does not compute the same in both builds.
struct Difference {
    /// The strongest evidence first.
    enum class Kind { other_values, more_or_fewer_values, in_one_build, of_a_call };

    Kind kind{};
    std::uint64_t position = 0;
    Site site; ///< in the bad build's sources
    bool decides = false;
    std::string message;
};
using Differences = std::vector<Difference>;

/// `own` is the statement's first event that only the bad build has, and `lacking` the same of the good build.
std::string difference_text(const Event* own, const Event* lacking) {
    if (own == nullptr) {
        return decides(*lacking) ? "the good build tests its condition on values that the bad one does not"
                                 : "only the good build " + deed_of(*lacking);
    }
    if (lacking != nullptr && deed_of(*lacking) != deed_of(*own) && decides(*lacking) == decides(*own) &&
        lacking->bytes == own->bytes) {
        return deed_of(*own) + "; the good build " + deed_of(*lacking);
    }
    return deed_of(*own) +
           (decides(*own) ? ", of other values than in the good build" : ", which the good build does not");
}

/// Where the bad build's loads of a buffer are the good one's moved as a whole, some are in both. The lowest of each
/// then belong together.
void pair_shifted(const Listed& good, const Listed& bad, const Event*& lacking, const Event*& foreign) {
    const auto loads_of = [&](const Listed& slice) {
        std::map<std::uint64_t, const Event*> by_byte;
        for (const Event& event : slice.events) {
            if (loads_data(event) && event.action == foreign->action && event.buffer == foreign->buffer) {
                by_byte.emplace(event.byte, &event);
            }
        }
        return by_byte;
    };
    const auto theirs = loads_of(good);
    const auto mine = loads_of(bad);
    const auto is_shifted = [&](const auto& a, const auto& b) {
        return b.first - a.first == mine.begin()->first - theirs.begin()->first;
    };
    if (std::ranges::equal(theirs, mine, is_shifted)) {
        lacking = theirs.begin()->second;
        foreign = mine.begin()->second;
    }
}

class Search {
public:
    Search(Replay& good, Replay& bad, Edits& edits) : good_(&good), bad_(&bad), edits_(&edits) {}

    /// Where the builds store to one place from different statements, one has left a loop or taken a branch.
    bool of_path(const Parting& parting, const Listed& good_slice, const Listed& bad_slice) {
        if (!parting.good || !parting.bad ||
            statement_of(edits_->in_bad(good_->moved.sites.at(parting.good->site).source())) ==
                statement_of(bad_->moved.sites.at(parting.bad->site).source())) {
            return false;
        }
        Differences found = differences(good_slice, bad_slice, Role::branch);
        if (std::ranges::none_of(found, &Difference::decides)) {
            return false;
        }
        blame_control(std::move(found), nullptr);
        return true;
    }

    void of_store(const Parting& parting, const Listed& good_slice, const Listed& bad_slice) {
        const bool is_missing = parting.kind == Parting::Kind::missing;
        const WaveAccess* good = parting.good ? access_of(good_->accesses, *parting.good, good_->wave_size) : nullptr;
        const WaveAccess* bad = is_missing ? nullptr : access_of(bad_->accesses, *parting.bad, bad_->wave_size);
        const bool is_paired = good != nullptr && bad != nullptr;
        pair_up(good, bad);
        if (good == nullptr || bad == nullptr || !(is_paired || are_as_many(*bad, good_->accesses, bad_->accesses))) {
            const Origin branches{.thread = (is_missing ? parting.good : parting.bad)->thread,
                                  .part = Origin::Part::nothing};
            blame_control(bad_slice.events.empty()
                              ? differences(good_->slice(branches), bad_->slice(branches), Role::control)
                              : differences(good_slice, bad_slice, Role::control),
                          nullptr);
        } else if (other_lane(*good, *bad)) {
            blame_address(*good, *bad, {});
        } else {
            const unsigned lane = (is_missing ? parting.good : parting.bad)->thread % bad_->wave_size;
            blame_control(
                differences(address_slice(*good_, *good, lane), address_slice(*bad_, *bad, lane), Role::control), bad);
        }
    }

    void of_value(const Parting& parting, const Listed& good_slice, const Listed& bad_slice) {
        const Event* foreign = first_only_in(bad_slice, good_slice, loads_data);
        const Event* lacking = first_only_in(good_slice, bad_slice, loads_data);
        if (foreign != nullptr && lacking != nullptr) {
            pair_shifted(good_slice, bad_slice, lacking, foreign);
        }
        const WaveAccess* good = lacking != nullptr ? access_of(good_->accesses, *lacking, good_->wave_size) : nullptr;
        const WaveAccess* bad = foreign != nullptr ? access_of(bad_->accesses, *foreign, bad_->wave_size) : nullptr;
        const bool is_paired = good != nullptr && bad != nullptr;
        const Site& user = bad_->moved.sites.at(parting.bad->site);

        // Where both builds make the same load, and one does not use it, the address is innocent.
        const WaveAccess* same_good = bad != nullptr ? nullptr : good;
        const WaveAccess* same_bad = bad;
        pair_up(same_good, same_bad);
        const bool is_comparable = same_good != nullptr && same_bad != nullptr;
        const bool is_as_many = is_comparable && are_as_many(*same_bad, good_->accesses, bad_->accesses);
        const bool is_innocent = is_comparable && !other_lane(*same_good, *same_bad);
        if (is_paired && !(is_innocent && is_as_many) && good->wave == bad->wave && other_lane(*good, *bad)) {
            // The compiler drops a load that nothing uses, and merges two of one address: the code is the same.
            blame_address(*good, *bad, is_as_many ? Site{} : user);
        } else if (is_comparable && !is_innocent && (is_paired || is_as_many)) {
            blame_address(*same_good, *same_bad, {});
        } else {
            blame_use(good_slice, bad_slice, same_bad, foreign == nullptr ? lacking : nullptr, user);
        }
    }

    Suspicion result;

private:
    void pair_up(const WaveAccess*& good, const WaveAccess*& bad) const {
        if (good == nullptr && bad != nullptr) {
            good = counterpart_of(*bad, bad_->accesses, good_->accesses);
        } else if (bad == nullptr && good != nullptr) {
            bad = counterpart_of(*good, good_->accesses, bad_->accesses);
        }
    }

    static Listed address_slice(Replay& replay, const WaveAccess& access, unsigned lane) {
        return replay.slice({access.position, access.wave * replay.wave_size + lane, Origin::Part::address});
    }

    SourceLine statement_of(const SourceLine& line) const { return bad_->sources.statement_on(line).first; }

    /// The sites of the good build's slice, at the lines that they have in the bad build.
    std::vector<Site> sites_in_bad(const Listed& good) const {
        std::vector<Site> sites;
        for (const Site& site : good.sites) {
            SourceLine line = edits_->in_bad(site.source());
            sites.push_back({std::move(line.file), line.line});
        }
        return sites;
    }

    /// In the order of execution. A thread that only one build's value comes from is an effect, and is left out.
    Differences differences(const Listed& good, const Listed& bad, Role role) {
        edits_->add(good.sites, bad.sites);
        const std::array sites{sites_in_bad(good), bad.sites};
        const std::array slices{&good, &bad};
        std::map<SourceLine, std::array<std::vector<const Event*>, 2>> statements;
        for (const std::size_t side : {0, 1}) {
            std::vector<SourceLine> starts;
            for (const Site& site : sites[side]) {
                starts.push_back(statement_of(site.source()));
                result.involved.push_back(site.source());
            }
            const std::set<unsigned> threads = threads_of(*slices[1 - side]);
            for (const Event& event : slices[side]->events) {
                if (plays(event, role) && threads.contains(event.thread)) {
                    statements[starts.at(event.site)][side].push_back(&event);
                }
            }
        }
        // An instruction that has lost its line is given its caller's, which then seems to compute anything.
        std::set<SourceLine> callers;
        for (const Site& site : bad.sites) {
            std::ranges::transform(site.callers, std::inserter(callers, callers.end()),
                                   [&](const SourceLine& line) { return statement_of(line); });
        }
        const std::array everywhere{identities(good), identities(bad)};
        Differences found;
        for (const auto& [start, events] : statements) {
            if (!events[1].empty()) {
                have_run_.insert(start);
            }
            // The compiler may give an instruction another line, so a value of a statement that one build lacks is
            // looked for in all of that build.
            const auto first_only_of = [&, &events = events](std::size_t side) {
                std::set<Identity> known;
                for (const Event* event : events[1 - side]) {
                    known.insert(identity(*event));
                }
                const auto first = std::ranges::find_if(events[side], [&](const Event* event) {
                    return !(known.empty() ? everywhere[1 - side] : known).contains(identity(*event));
                });
                return first != events[side].end() ? *first : nullptr;
            };
            const Event* lacking = first_only_of(0);
            const Event* own = first_only_of(1);
            const Event* event = own != nullptr ? own : lacking;
            if (event == nullptr && !events[0].empty() && !events[1].empty()) {
                agreeing_.insert(start);
            }
            if (event == nullptr || start.line == 0 || bad_->sources.statement_on(start).second == "do") {
                continue;
            }
            using enum Difference::Kind;
            const auto kind = callers.contains(start)                  ? of_a_call
                              : own != nullptr && lacking != nullptr   ? other_values
                              : events[0].empty() || events[1].empty() ? in_one_build
                                                                       : more_or_fewer_values;
            const bool has_condition = std::ranges::any_of(events[own != nullptr], [&](const Event* each) {
                return decides(*each) && !everywhere[own == nullptr].contains(identity(*each));
            });
            found.push_back({kind, event->position, sites[own != nullptr].at(event->site), has_condition,
                             difference_text(own, lacking)});
        }
        std::ranges::stable_sort(found, {}, &Difference::position);
        return found;
    }

    /// Each statement is named once.
    void add(const Site& site, const std::string& message, const std::string& text = "") {
        const auto [start, whole] = bad_->sources.statement_on(site.source());
        if (site.line != 0 && result.suspects.size() < most_suspects && named_.insert(start).second) {
            result.suspects.push_back({site, message, text.empty() ? whole : text});
        }
    }

    /// A window's functions compute from all that went into it, so their lines differ whatever the cause.
    void add_computed(const Differences& found, Difference::Kind kind, std::size_t count) {
        const std::size_t most = result.suspects.size() + count;
        for (const Difference& difference : found) {
            if (result.suspects.size() < most && difference.kind == kind &&
                !handles_window(bad_->sources, difference.site.source())) {
                add(difference.site, difference.message);
            }
        }
    }

    void add_all(const Differences& found) {
        for (const Difference& difference : found) {
            add(difference.site, difference.message);
        }
    }

    /// The integers of the first suspect that have no instructions of their own.
    void add_folded() {
        if (result.suspects.empty() || handles_window(bad_->sources, result.suspects[0].source())) {
            return;
        }
        const SourceLine first = result.suspects[0].source();
        for (const SourceLine& line : integers_used(bad_->sources, first)) {
            if (!have_run_.contains(statement_of(line)) && result.suspects.size() < most_with_folded) {
                add({line.file, line.line}, "is folded into " + to_text(first));
            }
        }
    }

    /// The lines that give an instruction its operands.
    void add_callers(const Site& user, std::size_t count, const std::string& message) {
        const std::size_t most = result.suspects.size() + count;
        std::set<std::string> files; // the other callers in a file are mostly loops
        for (const SourceLine& caller : user.callers) {
            if (result.suspects.size() < most && !contains(caller.file, "/ck_tile/ops/gemm/warp/") &&
                files.insert(caller.file).second) {
                add({caller.file, caller.line}, message);
            }
        }
    }

    /// An access that the compiler merged with another has only its caller's line. Another of the buffer may do.
    std::vector<WindowStatement> history_of(const WaveAccess& access) {
        auto history = window_history(bad_->sources, bad_->moved.sites.at(access.site), access.buffer == 0);
        std::set<std::uint32_t> tried{access.site};
        for (const WaveAccess& other : bad_->accesses) {
            if (history.empty() && access.buffer != 0 && other.buffer == access.buffer &&
                other.is_store == access.is_store && tried.insert(other.site).second) {
                history = window_history(bad_->sources, bad_->moved.sites.at(other.site), false);
            }
        }
        result.involved.insert(result.involved.end(), history.begin(), history.end());
        return history;
    }

    /// The statements that set these parts, the likeliest first, but for those that compute the same in both builds.
    std::vector<WindowStatement> ranked(std::vector<WindowStatement> history, const std::vector<WindowPart>& parts,
                                        const Differences& found) const {
        const auto differs = [&](const SourceLine& line) {
            return std::ranges::count(found, statement_of(line),
                                      [&](const Difference& each) { return statement_of(each.site.source()); }) != 0;
        };
        std::erase_if(history, [&](const WindowStatement& statement) {
            return std::ranges::count(parts, statement.part) == 0 ||
                   (statement.depth > 0 && agreeing_.contains(statement_of(statement)));
        });
        std::ranges::stable_sort(history, {}, [&](const WindowStatement& statement) {
            const bool is_other_view = statement.part == WindowPart::view && differs(statement);
            return std::tuple(statement.depth > 1 && statement.part != parts[0],
                              std::ranges::find(parts, statement.part), statement.depth, !is_other_view);
        });
        return history;
    }

    /// Leaves room for one more line.
    void add_history(std::span<const WindowStatement> history) {
        for (const WindowStatement& statement : history) {
            if (result.suspects.size() + 1 < most_suspects) {
                add({statement.file, statement.line}, role_of(statement), statement.text);
            }
        }
    }

    /// All windows in LDS share one buffer, so there a tensor's accesses are those of one line.
    static std::vector<WaveAccess> of_same_tensor(const Replay& replay, const WaveAccess& access) {
        const Site& site = replay.moved.sites.at(access.site);
        std::vector<WaveAccess> found;
        std::ranges::copy_if(replay.accesses, std::back_inserter(found), [&](const WaveAccess& each) {
            return each.buffer == access.buffer &&
                   (access.buffer != 0 || replay.moved.sites.at(each.site).source() == site.source());
        });
        return found;
    }

    /// `user` is the instruction that takes the loaded value, if it may have been given the wrong one.
    void blame_address(const WaveAccess& good, const WaveAccess& bad, const Site& user) {
        const unsigned lane = other_lane(good, bad).value();
        const Listed good_slice = address_slice(*good_, good, lane);
        const Listed bad_slice = address_slice(*bad_, bad, lane);
        const Differences found = differences(good_slice, bad_slice, Role::address);
        const Symptom symptom = symptom_of(good, of_same_tensor(*good_, good), bad, of_same_tensor(*bad_, bad));
        result.symptom = symptom.text;
        const auto is_number = [](const Event& event) {
            return event.action == Action::argument && event.bytes != 0 && !event.is_of_branch;
        };
        const Event* passed = first_only_in(bad_slice, good_slice, is_number);
        if (const Event* other = first_only_in(good_slice, bad_slice, is_number);
            passed != nullptr && other != nullptr) {
            result.symptom += fmt::format("; it uses an argument of {}, and the good build one of {}",
                                          report::value_text(value_in(*passed, 0, passed->type)),
                                          report::value_text(value_in(*other, 0, other->type)));
        }
        auto history = ranked(history_of(bad), symptom.parts, found);
        const Site& site = bad_->moved.sites.at(bad.site);
        const std::string message = fmt::format("{}; the good build {} at {}", deed_of(bad, lane), deed_of(good, lane),
                                                to_text(good_->moved.sites.at(good.site).source()));
        if (history.empty()) {
            add(site, message);
        }
        add_computed(found, Difference::Kind::other_values, most_computed);
        if (!result.suspects.empty()) {
            std::erase_if(history, [](const WindowStatement& statement) { return statement.depth > 1; });
        }
        add_history(std::span(history).first(std::min<std::size_t>(history.size(), 1)));
        add_callers(user, 1, "may pass on another element, which would leave the right load unused");
        add_history(history);
        add_folded();
        add(site, message);
        add_all(found);
    }

    /// `access` is one that only one of the builds uses or makes, if that is known.
    void blame_control(Differences found, const WaveAccess* access) {
        using enum Difference::Kind;
        const auto condition = std::ranges::find_if(found, &Difference::decides);
        if (condition != found.end()) {
            const Differences before(found.begin(), condition);
            add_computed(before, other_values, most_computed);
            if (access != nullptr && handles_window(bad_->sources, condition->site.source())) {
                result.symptom = "the addresses are the same, but other lanes count as outside the tensor";
                add_history(
                    ranked(history_of(*access), {WindowPart::padding, WindowPart::view, WindowPart::origin}, found));
            }
            add(condition->site, condition->message);
            add_computed(before, more_or_fewer_values, 1);
            add_computed(before, in_one_build, 1);
            add_folded();
        }
        std::ranges::stable_sort(found, {}, &Difference::kind);
        add_all(found);
    }

    /// No address differs. `unused` is a load of the good build, if the bad one only lacks some.
    void blame_use(const Listed& good, const Listed& bad, const WaveAccess* access, const Event* unused,
                   const Site& user) {
        using enum Difference::Kind;
        const Differences control = differences(good, bad, Role::control);
        Differences data = differences(good, bad, Role::data);
        if (std::ranges::any_of(control, &Difference::decides)) {
            blame_control(control, access);
        }
        add_computed(control, other_values, most_computed);
        if (unused != nullptr && threads_of(bad).contains(unused->thread)) {
            add(sites_in_bad(good).at(unused->site), "only the good build " + deed_of(*unused) + " for this value");
        }
        add_computed(control, more_or_fewer_values, 1);
        add_folded();
        if (data.empty()) {
            add_callers(user, most_suspects, "passes on another element, of loads that are right");
        }
        std::ranges::stable_partition(data, [](const Difference& each) { return each.kind == other_values; });
        add_all(data);
    }

    Replay* good_;
    Replay* bad_;
    Edits* edits_;
    std::set<SourceLine> named_;    ///< statements, by their first line
    std::set<SourceLine> have_run_; ///< those of the bad build that have instructions in what was compared
    std::set<SourceLine> agreeing_; ///< those that have them in both builds, with the same values
};

} // namespace

Replay::Replay(Debuggee& debuggee, const Launch& launch, const Triple& workgroup)
    : wave_size(launch.wave_size), sources(debuggee.source_reader()), debuggee_(&debuggee),
      question_{.launch = launch.number, .workgroup = workgroup} {
    moved = list(Task::events, {});
    accesses = debuggee.read_list<WaveAccess>(data_file);
}

Listed Replay::slice(const Origin& origin) {
    Listed listed = list(Task::slice, origin);
    for (const Site& site : listed.sites) {
        sources.add(site);
    }
    return listed;
}

Listed Replay::list(Task task, const Origin& origin) {
    question_.task = task;
    question_.origin = origin;
    const Reply reply = debuggee_->ask(question_);
    return {reply.required_answer().get<Listing>(), debuggee_->read_list<Event>()};
}

Suspicion find_suspects(Replay& good, Replay& bad, Edits& edits, const Parting& parting, const Listed& good_slice,
                        const Listed& bad_slice) {
    Search search(good, bad, edits);
    if (search.of_path(parting, good_slice, bad_slice)) {
        return search.result;
    }
    if (parting.kind == Parting::Kind::value) {
        search.of_value(parting, good_slice, bad_slice);
    } else {
        search.of_store(parting, good_slice, bad_slice);
    }
    return search.result;
}

std::string place_text(unsigned buffer, std::uint64_t byte) {
    return buffer == 0 ? fmt::format("LDS byte {}", byte) : fmt::format("buffer {}, byte {}", buffer, byte);
}

Json value_in(const Event& event, unsigned offset, ElementType type) {
    const ElementType fitting = report::bits_of(type) <= 8 * event.bytes ? type
                                : event.bytes == 2                       ? ElementType::u16
                                : event.bytes == 4                       ? ElementType::i32
                                                                         : ElementType::u8;
    return report::element_json(fitting,
                                report::element_bits(fitting, event.value(),
                                                     std::min(8 * offset, 8U * event.bytes - report::bits_of(fitting)) /
                                                         report::bits_of(fitting)));
}

} // namespace ckit::debug
