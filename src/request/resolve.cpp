#include "request/resolve.hpp"

#include "request/arguments.hpp"
#include "request/build_options.hpp"
#include "request/case_filter.hpp"
#include "request/profiler.hpp"
#include "request/program/source_text.hpp"
#include "request/scripts.hpp"
#include "support/error.hpp"
#include "workspace/gpu_targets.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit::request {
namespace {

/// Reading the CMake files is most of the work, so texts that agree on the build share a catalog. The key is the
/// build's variables, and whether the configured tree's targets count.
using Catalogs = std::map<std::pair<cmake::Variables, bool>, Catalog>;

class Resolver {
public:
    Resolver(const workspace::Checkout& checkout, const Request& request, std::string text, Catalogs& catalogs)
        : checkout_(checkout), request_(request), text_(std::move(text)), own_args_(request.args),
          preset_(take_preset(text_, checkout.source)), sentence_(text_), intent_(take_intent(sentence_)),
          variables_(spoken_variables()), catalog_(catalog_among(catalogs)) {}

    Resolution resolve() {
        const std::optional<Reading> named = read_exact_name();
        std::vector<Reading> ranked = named ? std::vector{*named} : rank_entries();
        if (!named && !is_perfect(ranked)) {
            catalog_.widen();
            ranked = rank_entries();
        }
        const bool is_chosen = named || (is_settled(ranked, intent_) && (!looks_like_name() || is_perfect(ranked)));
        if (is_chosen && !ranked[0].refined) {
            refine(ranked[0]);
        }
        offer(ranked, sentence_, result_);
        if (!is_chosen) {
            offer_nearest_names();
        } else if (result_.unplaced.empty()) {
            settle(ranked[0]);
            append(result_.notices, named ? Strings{} : notices_on_choice(ranked));
        }
        return result_;
    }

private:
    /// What the text says of the build wins over the request's other settings.
    cmake::Variables spoken_variables() const {
        Request build = request_;
        append(build.cmake_options, intent_.cmake_options);
        if (intent_.gpu) {
            workspace::require_known_gpu_target(checkout_, *intent_.gpu);
            build.cmake_options.push_back("-DGPU_TARGETS=" + *intent_.gpu);
        }
        build.preset = preset_ ? preset_ : build.preset;
        return build_variables(checkout_, build);
    }

    Catalog& catalog_among(Catalogs& catalogs) const {
        const bool is_as_configured = !intent_.gpu;
        return catalogs
            .try_emplace({variables_, is_as_configured}, checkout_, variables_,
                         is_as_configured ? request_.configured : Strings{})
            .first->second;
    }

    bool looks_like_name() const { return split(text_).size() == 1 && contains(text_, "_"); }

    const Entry* entry_labelled(const std::string& label) const {
        const auto entry = std::ranges::find(catalog_.entries(), to_lower(label),
                                             [](const Entry& any) { return to_lower(any.label()); });
        return entry == catalog_.entries().end() ? nullptr : &*entry;
    }

    /// A word of the text that is a target's whole name settles the request. A name that is also a plain word, such
    /// as "transpose" or "check", does so only when it is all of the text.
    std::optional<Reading> read_exact_name() {
        const Strings words = split(text_, "  \t\r\n,\"'`");
        for (std::size_t index = 0; index < words.size(); ++index) {
            const std::string name = Path(words[index]).filename();
            const bool is_identifier = contains(name, "_") && !contains(name, "=");
            const bool is_profiler = contains(to_lower(name), "profiler");
            // Shorter ones, such as h_k and ck_tile, are not worth a search among the targets that need other options.
            constexpr std::size_t shortest_name = 9;
            if (is_identifier && name.size() >= shortest_name && entry_labelled(name) == nullptr) {
                catalog_.widen();
            }
            const Entry* entry = is_identifier || is_profiler || words.size() == 1 ? entry_labelled(name) : nullptr;
            if (entry != nullptr && is_profiler) {
                entry = profiler_entry(*entry, {words.begin() + static_cast<std::ptrdiff_t>(index) + 1, words.end()});
            }
            if (entry != nullptr) {
                return read_rest(*entry, words[index]);
            }
        }
        return std::nullopt;
    }

    /// The operation that the user's own arguments start with, or that a whole command line in the text does. Null
    /// where the text goes on in plain words.
    const Entry* profiler_entry(const Entry& profiler, const Strings& rest) {
        if (rest.size() > 2 && parse_integer(rest[1]) && parse_integer(rest[2])) {
            own_args_.insert(own_args_.begin(), rest.begin(), rest.end());
            text_ = profiler.name;
        } else if (!rest.empty() || split(text_).size() > 1) {
            return nullptr;
        }
        const Entry* operation = own_args_.empty() ? nullptr : entry_labelled(profiler.name + " " + own_args_[0]);
        return operation != nullptr ? operation : &profiler;
    }

    Reading read_rest(const Entry& entry, const std::string& name) {
        std::string rest = text_;
        rest.erase(std::min(rest.find(name), rest.size()), name.size());
        const Strings words = split(rest);
        const bool is_command_line = words.size() > 2 && std::ranges::all_of(words, [](const auto& word) {
                                         return parse_number(word).has_value();
                                     });
        if (is_command_line) {
            own_args_.insert(own_args_.begin(), words.begin(), words.end());
        }
        Sentence sentence(is_command_line ? "" : rest);
        intent_ = take_intent(sentence);
        return read_name(entry, sentence);
    }

    std::vector<Reading> rank_entries() {
        append(result_.notices, respell(sentence_, catalog_.entries()));
        return rank(catalog_.entries(), sentence_, intent_, [this](Reading& reading) { refine(reading); });
    }

    void refine(Reading& reading) {
        const Entry& entry = *reading.entry;
        reading.cmake_options = take_build_options(reading, intent_, catalog_.project());
        if (entry.kind == TargetKind::gtest) {
            const bool lists = reading.sentence.take({"list"}, Claim::setting);
            std::string text;
            for (const Path& source : entry.target->sources) {
                text += text_with_local_headers(source, *entry.target, checkout_.source);
            }
            reading.case_filter = take_gtest_filter(text, reading.sentence);
            append(reading.case_filter, lists ? Strings{"--gtest_list_tests"} : Strings{});
        } else {
            const auto [known, is_new] = interfaces_.try_emplace(&entry);
            if (is_new) {
                known->second = interface_of(entry, checkout_.source, rank_in(reading.sentence));
            }
            reading.binding = bind(known->second, reading.sentence);
        }
        reading.refined = true;
    }

    void offer_nearest_names() {
        if (!looks_like_name()) {
            return;
        }
        Strings names;
        std::ranges::transform(catalog_.entries(), std::back_inserter(names), &Entry::label);
        Strings offered = nearest(trim(text_), names);
        std::ranges::copy_if(result_.candidates, std::back_inserter(offered),
                             [&](const auto& name) { return !contains(offered, name); });
        result_.candidates = offered;
    }

    void settle(Reading& reading) {
        const Entry& entry = *reading.entry;
        result_.kind = entry.kind;
        result_.defined_at = entry.target != nullptr ? entry.target->defined_at : "";
        result_.members = entry.members;
        result_.preset = preset_;
        own_args_.insert(own_args_.end(), intent_.args.begin(), intent_.args.end());
        result_.args = entry.kind == TargetKind::gtest ? gtest_arguments(reading) : program_arguments(reading);
        result_.unplaced = reading.binding.left_out;
        result_.options = result_.unplaced.empty() ? Strings{} : options_of(reading.binding.interface);
        result_.target = result_.unplaced.empty() ? std::optional(entry.name) : std::nullopt;
        append(result_.notices, reading.binding.ignored());
        settle_options(reading);
        if (entry.operation) {
            result_.profiler = profiler_part(checkout_, entry);
            result_.profiler->data_types = data_types_of(reading.binding);
        }
    }

    Strings gtest_arguments(const Reading& reading) const {
        const auto is_filter = [](const std::string& word) { return word.starts_with("--gtest_filter"); };
        Strings arguments = reading.case_filter;
        std::erase_if(arguments,
                      [&](const auto& word) { return is_filter(word) && std::ranges::any_of(own_args_, is_filter); });
        append(arguments, own_args_);
        return arguments;
    }

    Strings program_arguments(Reading& reading) {
        Binding& binding = reading.binding;
        const auto& operation = reading.entry->operation;
        Strings others = adopt_keyed(binding, own_args_);
        const bool is_keyed =
            std::ranges::count(binding.interface.parameters, Spelling::keyed, &Parameter::spelling) > 0;
        if (!others.empty() && !is_keyed && !(operation && others == Strings{operation->name})) {
            return verbatim_arguments(reading);
        }
        if (intent_.only_builds && binding.values.empty()) {
            return others;
        }
        append(result_.notices, apply_documented_limits(reading));
        if (request_.device != Device::gpu && reading.entry->kind == TargetKind::program) {
            append(result_.notices,
                   request_.device == Device::simulator ? fit_to_simulator(binding) : fit_to_sample(binding));
        }
        Strings arguments = operation ? Strings{operation->name} : Strings{};
        append(arguments, command_line(binding, result_.notices));
        append(arguments, is_keyed ? others : Strings{});
        return arguments;
    }

    /// Positional arguments cannot be merged: the user's own are the whole command line.
    Strings verbatim_arguments(Reading& reading) {
        Binding& binding = reading.binding;
        if (!std::exchange(binding.values, {}).empty()) {
            result_.notices.emplace_back("the arguments after -- replace those that the request implies");
        }
        const auto& operation = reading.entry->operation;
        if (!operation) {
            return own_args_;
        }
        Strings arguments = own_args_[0] == operation->name ? Strings{} : Strings{operation->name};
        append(arguments, own_args_);
        const auto type = binding.interface.first("data_type");
        if (type && !binding.interface.forms.empty() && binding.interface.forms[0][0] == *type &&
            arguments.size() > 1) {
            binding.values[*type] = arguments[1];
        }
        return arguments;
    }

    static Strings data_types_of(const Binding& binding) {
        std::set<std::string> types;
        for (const auto& [index, value] : binding.values) {
            const Parameter& parameter = binding.interface.parameters[index];
            const auto choice = std::ranges::find(parameter.choices, value, &Choice::value);
            std::string said = parameter.spelling == Spelling::bare ? parameter.name : "";
            if (parameter.plays("data_type") && choice != parameter.choices.end()) {
                said = choice->meaning;
            }
            std::ranges::move(vocabulary().data_types_in(said), std::inserter(types, types.end()));
        }
        return {types.begin(), types.end()};
    }

    void settle_options(const Reading& reading) {
        result_.cmake_options = intent_.cmake_options;
        append(result_.cmake_options, with_needed_options(reading, variables_));
        for (const Strings& options : {request_.cmake_options, intent_.cmake_options}) {
            append(result_.notices, unread_options(options, catalog_.project()));
        }
        result_.gpu = intent_.gpu;
        if (!reading.entry->available) {
            const Enabling enabling = catalog_.enabling(*reading.entry);
            for (const auto& [name, value] : enabling.switches) {
                if (const std::string option = "-D" + name + "=" + value; !contains(result_.cmake_options, option)) {
                    result_.cmake_options.push_back(option);
                    result_.notices.push_back(fmt::format("{} exists only with {}", reading.entry->label(), option));
                }
            }
            if (enabling.gpu) {
                result_.gpu = enabling.gpu;
                result_.notices.push_back(fmt::format("{} does not exist for {}, but does for {}",
                                                      reading.entry->label(), variables_.at("GPU_TARGETS"),
                                                      *enabling.gpu));
            }
        }
        if (result_.gpu) {
            result_.cmake_options.push_back("-DGPU_TARGETS=" + *result_.gpu);
        }
    }

    const workspace::Checkout& checkout_;
    const Request& request_;

    std::string text_;
    Strings own_args_;
    std::optional<std::string> preset_;
    Sentence sentence_;
    Intent intent_;
    cmake::Variables variables_;
    Catalog& catalog_;
    std::map<const Entry*, Interface> interfaces_; ///< entries are ranked again once the catalog is widened
    Resolution result_;
};

} // namespace

Resolution resolve(const workspace::Checkout& checkout, const Request& request) {
    if (trim(request.text).empty()) {
        throw Error(Status::usage, "the request is empty", "name a target, or say what to run: \"tile gemm m=256\"");
    }
    return resolve_each(checkout, request, {request.text}).front();
}

std::vector<Resolution> resolve_each(const workspace::Checkout& checkout, const Request& request,
                                     const Strings& texts) {
    std::vector<Resolution> resolutions = resolve_scripts(checkout, request, texts);
    resolutions.resize(texts.size());
    Catalogs catalogs;
    for (std::size_t index = 0; index < texts.size() && checkout.layout != workspace::Layout::aiter; ++index) {
        if (resolutions[index].candidates.empty()) {
            resolutions[index] = Resolver(checkout, request, texts[index], catalogs).resolve();
        }
    }
    return resolutions;
}

} // namespace ckit::request
