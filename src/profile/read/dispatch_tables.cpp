// The tables with a row for each dispatch. Their layouts have changed often, so columns are found by name.
#include "profile/read/formats.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <set>

namespace ckit::profile {
namespace {

/// The columns that describe a dispatch.
class DispatchColumns {
public:
    DispatchColumns(const Table& table, Collector& collector) : table_(table), collector_(collector) {}

    /// Null for a row that names no kernel, such as a spreadsheet's totals.
    KernelTally* kernel() {
        if (table_.unterminated()) {
            check_last_cell();
        }
        const std::string_view name = table_.text(name_);
        return name.empty() ? nullptr : &entry(collector_.kernels, name);
    }

    /// Tells this dispatch from the one before it.
    std::uint64_t identity() const {
        const TextHash hash;
        return dispatch_ ? 31 * hash(table_.text(process_)) + hash(table_.text(dispatch_)) : table_.line();
    }

    void add_dispatch(KernelTally& kernel) {
        const double workgroup = product(workgroup_);
        kernel.add_dispatch(duration(), product(grid_), workgroup);
        if (!kernel.resources && vgprs_) {
            kernel.resources = {.source = Source::measured,
                                .vgprs = count(vgprs_),
                                .agprs = count(agprs_),
                                .sgprs = count(sgprs_),
                                .lds_bytes = count(lds_),
                                .scratch_bytes = count(scratch_),
                                .workgroup_size = clamped(workgroup)};
        }
    }

    /// Nothing for an empty cell.
    std::optional<double> counter(Column column) {
        if (table_.is_rounded(column)) {
            warn("holds counters that a spreadsheet rounded, so their last digits are lost");
        }
        if (table_.unterminated() && column == table_.header().size() - 1) {
            warn("has no line end after its last counter: if the file is truncated, that value is too small");
        }
        const auto value = table_.number(column);
        if (!value) {
            warn("has counters without a value, which are left out");
        }
        return value;
    }

private:
    using Extent = std::array<Column, 3>;

    Extent extent(const std::string& name, std::string_view old_name) const {
        return {table_.find({name, name + "_X", old_name}), table_.find({name + "_Y"}), table_.find({name + "_Z"})};
    }

    double product(const Extent& extent) const {
        return table_.number(extent[0]).value_or(0) * table_.number(extent[1]).value_or(1) *
               table_.number(extent[2]).value_or(1);
    }

    static unsigned clamped(long double value) { return std::clamp<long double>(value, 0, UINT32_MAX); }
    unsigned count(Column column) const { return clamped(table_.number(column).value_or(0)); }

    std::optional<double> duration() {
        if (table_.is_rounded(start_) || table_.is_rounded(end_)) {
            warn("holds timestamps that a spreadsheet rounded, as in 8.1097E+14, so it gives no times");
            return std::nullopt;
        }
        const auto start = table_.number(start_);
        const auto end = table_.number(end_);
        if (start && end && *end >= *start) {
            return *end - *start;
        }
        if (start_) {
            warn("has dispatches whose timestamps are missing or reversed, which get no time");
        }
        return std::nullopt;
    }

    /// A row that was cut in its last cell has all its cells, but that one is empty or too short for a timestamp.
    void check_last_cell() {
        const std::size_t last = table_.header().size() - 1;
        if (table_.text(last).empty() || (last == end_ && table_.number(end_) < table_.number(start_))) {
            warn("is truncated in the last cell of its last row");
            collector_.profile.complete = false;
        }
    }

    void warn(std::string_view what) {
        if (warnings_.insert(what).second) {
            notice(collector_.profile, fmt::format("{} {}", table_.path().filename().string(), what));
        }
    }

    const Table& table_;
    Collector& collector_;
    std::set<std::string_view> warnings_;

    Column name_ = table_.find({"Kernel_Name"});
    Column dispatch_ = table_.find({"Dispatch_Id", "Correlation_Id"});
    Column process_ = table_.find({"Process_Id", "PID"});
    Column start_ = table_.find({"Start_Timestamp", "BeginNs"});
    Column end_ = table_.find({"End_Timestamp", "EndNs"});
    Extent grid_ = extent("Grid_Size", "grd");
    Extent workgroup_ = extent("Workgroup_Size", "wgr");
    Column vgprs_ = table_.find({"VGPR_Count", "Arch_VGPR"});
    Column agprs_ = table_.find({"Accum_VGPR_Count", "Accum_VGPR"});
    Column sgprs_ = table_.find({"SGPR_Count", "SGPR"});
    Column lds_ = table_.find({"LDS_Block_Size", "LDS_Per_Workgroup", "Group_Segment_Size", "lds"});
    Column scratch_ = table_.find({"Scratch_Size", "Scratch_Per_Workitem", "Private_Segment_Size", "scr"});
};

/// rocprof-compute joins its passes side by side, and numbers the columns that come again, as in SQ_WAVES_13.
bool repeats_a_column(const Table& table, const std::string& name) {
    static const RE2 numbered(R"((.+)_\d+)");
    std::string first;
    return RE2::FullMatch(name, numbered, &first) && table.find({first});
}

} // namespace

bool is_counter_column(std::string_view name) {
    static const RE2 counter(R"((?i)(SQC?|T[AD]|TC[ACP]|SPI|CP[CF]|GRBM)_\w+(\[\d+\])?|(FETCH|WRITE)_?SIZE)");
    return RE2::FullMatch(name, counter);
}

void read_kernel_trace(Table& table, Collector& collector) {
    DispatchColumns columns(table, collector);
    while (table.next()) {
        if (KernelTally* kernel = columns.kernel()) {
            columns.add_dispatch(*kernel);
        }
    }
}

void read_counter_rows(Table& table, Collector& collector) {
    DispatchColumns columns(table, collector);
    const Column name = table.find({"Counter_Name"});
    const Column value = table.find({"Counter_Value"});
    while (table.next()) {
        KernelTally* kernel = columns.kernel();
        const auto number = kernel ? columns.counter(value) : std::nullopt;
        if (!number) {
            continue;
        }
        // A dispatch has a row for each counter, in any order. The counter that is furthest on counts the dispatches.
        CounterTally& counter = entry(kernel->counters, table.text(name));
        counter.add(columns.identity(), *number);
        if (counter.dispatches > kernel->dispatches) {
            columns.add_dispatch(*kernel);
        }
    }
}

void read_counter_columns(Table& table, Collector& collector) {
    DispatchColumns columns(table, collector);
    std::vector<std::size_t> counters;
    for (std::size_t i = 0; i < table.header().size(); ++i) {
        const std::string& name = table.header()[i];
        if (is_counter_column(name) && !repeats_a_column(table, name) && table.find({name}) == i) {
            counters.push_back(i);
        }
    }
    while (table.next()) {
        if (KernelTally* kernel = columns.kernel()) {
            columns.add_dispatch(*kernel);
            for (const std::size_t column : counters) {
                if (const auto number = columns.counter(column)) {
                    entry(kernel->counters, table.header()[column]).add(table.line(), *number);
                }
            }
        }
    }
}

} // namespace ckit::profile
