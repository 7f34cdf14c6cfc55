// Builds an Operation from a struct of arguments, a function and a rendering:
//
//     table.push_back(Define<Arguments>("explore name", "Take a kernel name apart")
//                         .positional(&Arguments::name, "name", "the name as a profiler prints it").required()
//                         .example("ckit explore name fmha_fwd_d64_fp16_batch")
//                         .run(parse, render));
//
// A member is a bool, a string, an integer, a double, an optional of those, or Strings. The result needs a to_json.
#pragma once

#include "ops/operation.hpp"

namespace ckit::ops {

struct NoArguments {};

/// What one call gives of a log, a file or a job's output.
inline constexpr std::int64_t page_bytes = 8000;

template <typename T>
constexpr ValueType value_type() {
    if constexpr (requires(T value) { value.has_value(); }) {
        return value_type<typename T::value_type>();
    } else if constexpr (std::is_same_v<T, bool>) {
        return ValueType::flag;
    } else if constexpr (std::is_integral_v<T>) {
        return ValueType::integer;
    } else if constexpr (std::is_floating_point_v<T>) {
        return ValueType::number;
    } else if constexpr (std::is_same_v<T, Strings>) {
        return ValueType::texts;
    } else {
        static_assert(std::is_same_v<T, std::string>);
        return ValueType::text;
    }
}

template <typename Arguments>
class Define {
public:
    Define(const std::string& name, std::string summary) {
        operation_.name = name;
        operation_.tool = replace_all(replace_all(name, " ", "_"), "-", "_");
        operation_.summary = std::move(summary);
    }

    template <typename T, typename Owner>
    Define& option(T Owner::* member, std::string name, std::string help) {
        return add(member, {std::move(name), std::move(help), value_type<T>(), Placement::option});
    }
    template <typename T, typename Owner>
    Define& positional(T Owner::* member, std::string name, std::string help) {
        return add(member, {std::move(name), std::move(help), value_type<T>(), Placement::positional});
    }
    template <typename Owner>
    Define& trailing(Strings Owner::* member, std::string name, std::string help) {
        return add(member, {std::move(name), std::move(help), ValueType::texts, Placement::trailing});
    }
    template <typename Owner>
    Define& command(Strings Owner::* member, std::string name, std::string help) {
        return add(member, {std::move(name), std::move(help), ValueType::texts, Placement::command});
    }

    // These three change the parameter that was added last.
    Define& required() { return set(operation_.parameters.back().required, true); }
    Define& letter(char letter) { return set(operation_.parameters.back().letter, letter); }
    Define& choices(Strings choices) { return set(operation_.parameters.back().choices, std::move(choices)); }

    Define& tool(std::string name) { return set(operation_.tool, std::move(name)); }
    Define& effect(Effect effect) { return set(operation_.effect, effect); }
    Define& forward(std::string prefix) { return set(operation_.forwarded_prefix, std::move(prefix)); }
    /// The operation may take minutes, so it can run as a job: it gains the flag --background.
    Define& long_running() { return set(operation_.is_long, true); }
    Define& example(std::string line) {
        operation_.examples.push_back(std::move(line));
        return *this;
    }

    /// `status` gives the exit status of a result, as a Status or an int. Without it, a result is a success.
    template <typename Result, typename Exit = Status>
    Operation run(Result (*work)(const Session&, const Arguments&), std::string (*render)(const Result&),
                  Exit (*status)(const Result&) = nullptr) {
        if (operation_.is_long) {
            operation_.parameters.push_back(background_parameter());
        }
        operation_.blank_result = [] { return Json(Result{}); };
        operation_.run = [work, render, status, setters = std::move(setters_)](const Session& session,
                                                                               const Json& given) {
            Arguments arguments{};
            for (const auto& setter : setters) {
                setter(given, arguments);
            }
            const Result result = work(session, arguments);
            return Outcome{Json(result), render(result), status ? static_cast<int>(status(result)) : 0};
        };
        return std::move(operation_);
    }

private:
    template <typename T, typename Owner>
    Define& add(T Owner::* member, Parameter parameter) {
        setters_.push_back([member, name = parameter.name](const Json& given, Arguments& arguments) {
            if (const auto value = given.find(name); value != given.end() && !value->is_null()) {
                arguments.*member = value->template get<T>();
            }
        });
        operation_.parameters.push_back(std::move(parameter));
        return *this;
    }

    template <typename T>
    Define& set(T& field, T value) {
        field = std::move(value);
        return *this;
    }

    Operation operation_;
    std::vector<std::function<void(const Json&, Arguments&)>> setters_;
};

} // namespace ckit::ops
