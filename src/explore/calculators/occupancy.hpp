// The rule of gpu/occupancy.hpp as an answer.
#pragma once

#include "gpu/occupancy.hpp"
#include "support/json.hpp"

namespace ckit::explore {

struct OccupancyAnswer {
    std::string gpu;
    gpu::Occupancy occupancy;
};

void to_json(Json& json, const OccupancyAnswer& answer);
std::string to_text(const OccupancyAnswer& answer);

} // namespace ckit::explore
