#include "support/json.hpp"

namespace ckit {

std::string json_text(const Json& value) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

const Json& member(const Json& object, const char* key) {
    static const Json null;
    return object.contains(key) ? object[key] : null;
}

} // namespace ckit
