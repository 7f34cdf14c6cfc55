#include "profile/diagnose/metrics.hpp"

#include <algorithm>

namespace ckit::profile {
namespace {

using Figure = std::optional<double>;

// Arithmetic in which one unknown figure makes the result unknown.
Figure operator+(Figure a, Figure b) {
    return a && b ? Figure(*a + *b) : std::nullopt;
}
Figure operator-(Figure a, Figure b) {
    return a && b ? Figure(*a - *b) : std::nullopt;
}
Figure operator*(double factor, Figure a) {
    return a ? Figure(factor * *a) : std::nullopt;
}
Figure operator/(Figure a, Figure b) {
    return a && b && *b > 0 ? Figure(*a / *b) : std::nullopt;
}

/// gfx90a's counters say EA where later ones say EA0.
Figure fabric_requests(const Counters& counters, const std::string& kind) {
    const Figure later = find_counter(counters, "TCC_EA0_" + kind + "_sum");
    return later ? later : find_counter(counters, "TCC_EA_" + kind + "_sum");
}

Figure bytes_read(const Counters& counters, const gpu::Target* target) {
    const auto requests = [&](const char* kind) { return fabric_requests(counters, kind); };
    const Figure small = requests("RDREQ_32B");
    if (const Figure by_size = 32 * small + 64 * requests("RDREQ_64B") + 128 * requests("RDREQ_128B")) {
        return by_size;
    }
    const Figure up_to_64 = 32 * small + 64 * (requests("RDREQ") - small);
    if (counters.contains("TCC_EA_RDREQ_sum")) {
        return up_to_64;
    }
    // gfx942 counts its requests of 128 bytes as TCC_BUBBLE. gfx950 does not, so there the sum would be half.
    const bool has_bubbles = target && target->arch == gpu::Arch::gfx942;
    return has_bubbles ? up_to_64 + 64 * find_counter(counters, "TCC_BUBBLE_sum") : std::nullopt;
}

/// A wave's access needs at most 16 turns of the L1 cache when its lanes are neighbours, and 64 when they are apart.
Figure measured_coalescing(const Counters& counters) {
    const Figure share =
        16 * find_counter(counters, "SQ_INSTS_VMEM") / find_counter(counters, "TCP_TOTAL_CACHE_ACCESSES_sum");
    return share ? Figure(std::min(*share, 1.0)) : std::nullopt;
}

} // namespace

unsigned wave_size_of(const Kernel& kernel, const Machine& machine) {
    if (kernel.resources && kernel.resources->wave_size != 0) {
        return kernel.resources->wave_size;
    }
    return machine.product ? machine.target()->wave_size : gpu::wave_size;
}

std::optional<double> find_counter(const Counters& counters, std::string_view name) {
    const auto found = counters.find(name);
    return found == counters.end() ? std::nullopt : Figure(found->second);
}

Traffic traffic_of(const Counters& counters, Source source, const gpu::Target* target) {
    if (source == Source::simulated) {
        return {find_counter(counters, "SIM_BYTES_READ"), find_counter(counters, "SIM_BYTES_WRITTEN")};
    }
    const Figure read = bytes_read(counters, target);
    const Figure written = 32 * fabric_requests(counters, "WRREQ") + 32 * fabric_requests(counters, "WRREQ_64B");
    return {read ? read : 1024 * find_counter(counters, "FETCH_SIZE"),
            written ? written : 1024 * find_counter(counters, "WRITE_SIZE")};
}

std::optional<double> counted_seconds(const Kernel& kernel) {
    if (!kernel.time || kernel.time->total_ns <= 0 || kernel.counted_dispatches == 0) {
        return std::nullopt;
    }
    return 1e-9 * kernel.time->mean_ns() * static_cast<double>(kernel.counted_dispatches);
}

Metrics metrics_of(const Kernel& kernel, Source source, const Machine& machine) {
    Metrics metrics;
    const auto add = [&](const char* name, const char* label, Figure value, const char* unit) {
        if (value) {
            metrics[name] = {label, *value, unit, source};
        }
    };
    const auto counter = [&](std::string_view name) { return find_counter(kernel.counters, name); };
    const bool simulated = source == Source::simulated;

    const Figure hits = counter("TCC_HIT_sum");
    add("l2_hit_rate", "L2 hit rate", 100 * hits / (hits + counter("TCC_MISS_sum")), "%");

    const Figure mfma = counter("SQ_INSTS_MFMA");
    const Figure other_valu = counter("SQ_INSTS_VALU") - mfma; // SQ_INSTS_VALU includes MFMA
    add("mfma_to_valu", machine.is_radeon() ? "WMMA per other VALU instruction" : "MFMA per other VALU instruction",
        mfma / other_valu, "");
    add("active_lanes", "active lanes per VALU instruction", counter("SIM_VALU_ACTIVE_LANES") / other_valu, "");

    const Figure conflicts = counter("SQ_LDS_BANK_CONFLICT");
    add("lds_conflicts_per_instruction", "LDS conflicts per instruction", conflicts / counter("SQ_INSTS_LDS"), "");
    add("lds_conflict_share", "LDS cycles lost to conflicts", 100 * conflicts / counter("SQ_LDS_IDX_ACTIVE"), "%");

    const Figure lines = counter("SIM_CACHE_LINES_NEEDED") / counter("SIM_CACHE_LINES");
    add("coalescing", "coalescing", 100 * (simulated ? lines : measured_coalescing(kernel.counters)), "%");

    const Traffic traffic = traffic_of(kernel.counters, source, machine.target());
    add("bytes_read", simulated ? "requested by loads" : "read from memory", traffic.read, "bytes");
    add("bytes_written", simulated ? "requested by stores" : "written to memory", traffic.written, "bytes");
    add("bandwidth", "memory bandwidth", 1e-9 * (traffic.read + traffic.written) / counted_seconds(kernel), "GB/s");

    add("stall_share", "traced cycles in stalls", 100 * counter("ATT_STALL") / counter("ATT_LATENCY"), "%");
    return metrics;
}

} // namespace ckit::profile
