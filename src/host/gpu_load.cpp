#include "host/gpu_load.hpp"

#include "support/json.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

namespace ckit::host {
namespace {

constexpr double mebibyte = 1 << 20;
constexpr double idle_percent = 5;
constexpr double idle_bytes = 1024 * mebibyte; // the driver itself keeps about 300 MiB of an MI300X

struct Device {
    GpuLoad load;
    std::string uuid;
    std::optional<double> node; ///< sorts as the runtime does
};

/// Both tools may print warnings before their JSON.
Json json_in(std::string_view text) {
    for (const std::string_view line : split_lines(text)) {
        if (line.starts_with('[') || line.starts_with('{')) {
            if (Json value = Json::parse(text.substr(line.data() - text.data()), nullptr, false);
                !value.is_discarded()) {
                return value;
            }
        }
    }
    return {};
}

std::string text_of(const Json& value) {
    return value.is_string() ? value.get<std::string>() : "";
}

/// A figure is a number, text, or {"value", "unit"}, by release; or "N/A".
std::optional<double> number_of(const Json& value) {
    if (value.is_object()) {
        return number_of(member(value, "value"));
    }
    return value.is_number() ? value.get<double>() : parse_number(text_of(value));
}

/// ROCm 7 wraps the list in an object.
Json rows_in(std::string_view text) {
    Json value = json_in(text);
    return value.is_array() ? value : member(value, "gpu_data");
}

std::string uuid_from(const std::string& text) {
    std::uint64_t id = 0;
    return RE2::FullMatch(text, "(?:GPU-|0x)([0-9a-fA-F]{1,16})", RE2::Hex(&id)) && id != 0
               ? fmt::format("GPU-{:016x}", id)
               : "";
}

/// Gives up on them all if one cannot be named, since a guess might take a GPU that is in use.
std::vector<GpuLoad> with_selectors(const std::vector<Device>& devices) {
    std::vector<GpuLoad> gpus;
    for (const Device& device : devices) {
        gpus.push_back(device.load);
        if (!device.uuid.empty() && std::ranges::count(devices, device.uuid, &Device::uuid) == 1) {
            gpus.back().selector = device.uuid;
        } else if (device.node || devices.size() == 1) {
            gpus.back().selector = std::to_string(
                std::ranges::count_if(devices, [&](const Device& other) { return other.node < device.node; }));
        } else {
            return {};
        }
    }
    return gpus;
}

} // namespace

std::vector<GpuLoad> read_amd_smi(std::string_view list, std::string_view metric) {
    const Json identities = rows_in(list);
    std::vector<Device> devices;
    for (const Json& row : rows_in(metric)) {
        const auto identity = std::find_if(identities.begin(), identities.end(), [&](const Json& candidate) {
            return member(candidate, "gpu") == member(row, "gpu");
        });
        if (identity == identities.end()) {
            return {};
        }
        const Json& memory = member(row, "mem_usage");
        devices.push_back({{.busy_percent = number_of(member(member(row, "usage"), "gfx_activity")).value_or(0),
                            .used_bytes = number_of(member(memory, "used_vram")).value_or(0) * mebibyte,
                            .total_bytes = number_of(member(memory, "total_vram")).value_or(0) * mebibyte},
                           uuid_from(text_of(member(*identity, "hip_uuid"))),
                           number_of(member(*identity, "hip_id"))});
    }
    return with_selectors(devices);
}

std::vector<GpuLoad> read_rocm_smi(std::string_view text) {
    const Json cards = json_in(text);
    std::vector<Device> devices;
    for (const auto& [key, card] : cards.items()) {
        if (key.starts_with("card")) {
            devices.push_back({{.busy_percent = number_of(member(card, "GPU use (%)")).value_or(0),
                                .used_bytes = number_of(member(card, "VRAM Total Used Memory (B)")).value_or(0),
                                .total_bytes = number_of(member(card, "VRAM Total Memory (B)")).value_or(0)},
                               uuid_from(text_of(member(card, "Unique ID"))),
                               number_of(member(card, "Node ID"))});
        }
    }
    return with_selectors(devices);
}

Strings idle_gpus(std::vector<GpuLoad> gpus) {
    if (gpus.empty()) {
        return {};
    }
    const double largest = std::ranges::max(gpus, {}, &GpuLoad::total_bytes).total_bytes;
    std::erase_if(gpus, [&](const GpuLoad& gpu) { return gpu.total_bytes < largest / 3; });
    if (gpus.size() > 1) {
        std::erase_if(
            gpus, [](const GpuLoad& gpu) { return gpu.busy_percent > idle_percent || gpu.used_bytes > idle_bytes; });
    }
    std::ranges::sort(gpus, {},
                      [](const GpuLoad& gpu) { return std::tie(gpu.busy_percent, gpu.used_bytes, gpu.selector); });
    Strings selectors;
    for (const GpuLoad& gpu : gpus) {
        selectors.push_back(gpu.selector);
    }
    return selectors;
}

} // namespace ckit::host
