// JSON for plain structs. The header declares with CKIT_DECLARE_JSON and one source defines with CKIT_DEFINE_JSON,
// so that the library's templates are instantiated once per type. Keys are the members' names.
#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>

namespace ckit {

using Json = nlohmann::json;

/// Serialises on one line. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& value);

/// The member, or null where there is none or `object` is no object.
const Json& member(const Json& object, const char* key);

} // namespace ckit

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
    static void to_json(json& to, const std::optional<T>& from) { to = from ? json(*from) : json(nullptr); }
    static void from_json(const json& from, std::optional<T>& to) {
        to = from.is_null() ? std::nullopt : std::optional<T>(from.get<T>());
    }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define CKIT_DECLARE_JSON(Type)                                                                                        \
    void to_json(::ckit::Json&, const Type&);                                                                          \
    void from_json(const ::ckit::Json&, Type&)

/// For a type that is only written, such as the result of an operation.
#define CKIT_DEFINE_TO_JSON(Type, ...)                                                                                 \
    void to_json(::ckit::Json& nlohmann_json_j, const Type& nlohmann_json_t) {                                         \
        NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))                                       \
    }

/// For a type that is written and read. A missing key keeps the member's default.
#define CKIT_DEFINE_JSON(Type, ...)                                                                                    \
    CKIT_DEFINE_TO_JSON(Type, __VA_ARGS__)                                                                             \
    void from_json(const ::ckit::Json& nlohmann_json_j, Type& nlohmann_json_t) {                                       \
        const Type nlohmann_json_default_obj{};                                                                        \
        NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM_WITH_DEFAULT, __VA_ARGS__))                        \
    }
// NOLINTEND(bugprone-macro-parentheses)
