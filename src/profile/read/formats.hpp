// One reader for each kind of file. Each throws UnknownFormat for a file that is not of its kind.
#pragma once

#include "profile/read/collector.hpp"
#include "profile/read/table.hpp"

namespace ckit::profile {

/// Any table of rocprofv3 or rocprof-compute, told apart by its header.
Profile read_csv(const Path& path);

/// rocprofv3's results.json, or a thread trace's code.json.
Profile read_json(const Path& path);

/// rocprofv3's SQLite database.
Profile read_rocpd(const Path& path);

// The tables with a row for each dispatch.
void read_kernel_trace(Table& table, Collector& collector);
void read_counter_rows(Table& table, Collector& collector);
void read_counter_columns(Table& table, Collector& collector);

/// Whether a column of rocprof-compute's wide table is a hardware counter.
bool is_counter_column(std::string_view name);

/// Takes a GPU as the profile's device, unless it has a larger one: an integrated GPU may be listed beside the card.
void offer_device(Profile& profile, const Device& device);

/// The rows of a thread trace's statistics, which come kernel by kernel, each after a row with "; " and its name.
class ThreadTrace {
public:
    struct Row {
        std::string_view instruction;
        std::string_view source; ///< "inner.hpp:5 -> kernel.hip:9", or the demangled name in a kernel's first row
        std::uint64_t address;
        double hits, latency, stall, idle;
    };

    explicit ThreadTrace(Collector& collector) : collector_(collector) {}

    void add(const Row& row);

private:
    Collector& collector_;
    std::string kernel_ = "(unnamed kernel)";
};

} // namespace ckit::profile
