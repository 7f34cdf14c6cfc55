// Arguments for the simulator. Sizes stay multiples of the usual tiles, and whatever picks a kernel instance, such
// as a head dimension or a number of channels, stays as it is.
#include "request/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace ckit::request {
namespace {

/// Halves the longest dimension until the tensor is small. The last one sets the vector width, so it goes last.
std::string small_tensor(const std::string& lengths) {
    constexpr double max_elements = 1 << 18;
    std::vector<std::int64_t> sizes;
    double elements = 1;
    for (const std::string& length : split(lengths, ",")) {
        sizes.push_back(parse_integer(length).value_or(1));
        elements *= static_cast<double>(sizes.back());
    }
    while (elements > max_elements) {
        auto longest = std::max_element(sizes.begin(), sizes.end() - 1);
        longest = *longest > 4 ? longest : std::ranges::max_element(sizes);
        *longest /= 2;
        elements /= 2;
    }
    return fmt::format("{}", fmt::join(sizes, ","));
}

/// The batch stays, because it is what makes a convolution's GEMM a multiple of its tile. The image pays for it.
std::int64_t small_image(const Binding& binding) {
    constexpr double max_pixels = 1024;
    const double rank = static_cast<double>(binding.interface.playing("image").size());
    const double images = static_cast<double>(std::max<std::int64_t>(binding.number("images").value_or(128), 1));
    const auto side = static_cast<std::int64_t>(std::pow(max_pixels / images, 1 / rank)) / 4 * 4;
    const std::int64_t filter = binding.number("dilation").value_or(1) * (binding.number("filter").value_or(3) - 1) + 1;
    return std::max<std::int64_t>({side, filter + 1, 4});
}

std::optional<std::string> small_size(const Binding& binding, const Parameter& parameter) {
    const auto usual = parameter.preset ? parameter.preset : parameter.role->usual;
    if (parameter.plays("lengths")) {
        return usual && parameter.is_list && small_tensor(*usual) != parameter.preset
                   ? std::optional(small_tensor(*usual))
                   : std::nullopt;
    }
    auto limit = parameter.plays("image") ? small_image(binding) : parameter.role->small;
    const auto size = parse_integer(usual.value_or(""));
    bool divides = true;
    for (const auto& [role, each] : parameter.role->per) {
        const std::int64_t count = std::max<std::int64_t>(binding.number(role).value_or(1), 1);
        limit = std::max(*limit, each * count);
        divides = divides && size.value_or(0) % count == 0;
    }
    return limit && size && (*size > *limit || !divides) ? std::optional(std::to_string(*limit)) : std::nullopt;
}

/// Gives each parameter that was not given the value that `choose` has for it, if any. Returns them as "name=value".
Strings fill_in(Binding& binding, const std::function<std::optional<std::string>(const Parameter&)>& choose) {
    Strings chosen;
    for (std::size_t index = 0; index < binding.interface.parameters.size(); ++index) {
        const Parameter& parameter = binding.interface.parameters[index];
        // Programs with positional arguments warm up and repeat only when they time.
        const bool only_if_timed =
            parameter.spelling == Spelling::position && (parameter.plays("warmup") || parameter.plays("repeat"));
        if (parameter.role == nullptr || !parameter.is_read || binding.values.contains(index) || only_if_timed) {
            continue;
        }
        if (const auto value = choose(parameter)) {
            binding.values[index] = *value;
            chosen.push_back(parameter.name + "=" + *value);
        }
    }
    return chosen;
}

} // namespace

Strings fit_to_sample(Binding& binding) {
    const Strings settings = fill_in(binding, [](const Parameter& parameter) {
        return parameter.plays("verify") ? "0" : parameter.role->simulator;
    });
    return settings.empty()
               ? Strings()
               : Strings{"set for a sample (no verification, warm-ups or repeats): " + join(settings, " ")};
}

Strings fit_to_simulator(Binding& binding) {
    // A check by a GPU kernel would run on the simulator too, and so prove nothing about it.
    const Strings settings = fill_in(binding, [](const Parameter& parameter) {
        return parameter.plays("verify") ? value_meant(parameter, "cpu").value_or("1") : parameter.role->simulator;
    });
    const Strings sizes = fill_in(binding, [&](const Parameter& parameter) { return small_size(binding, parameter); });
    const bool has_sizes = std::ranges::any_of(binding.interface.parameters, [](const Parameter& each) {
        return each.role != nullptr && each.is_read &&
               (each.role->small || each.plays("lengths") || each.plays("image"));
    });
    Strings notices;
    if (!settings.empty()) {
        notices.push_back("set for the simulator (CPU verification, no warm-ups or repeats): " + join(settings, " "));
    }
    if (!sizes.empty()) {
        notices.push_back("sizes made small for the simulator: " + join(sizes, " "));
    } else if (!has_sizes) {
        notices.emplace_back("ckit can set no sizes of this program, so the simulator runs those in its source");
    }
    return notices;
}

} // namespace ckit::request
