// A results.json runs to gigabytes, so each record is summed up and dropped as soon as the parser has it.
#include "profile/merge.hpp"
#include "profile/read/formats.hpp"

#include <fmt/format.h>

#include <istream>

namespace ckit::profile {
namespace {

constexpr int max_nesting = 64;

class InputBuffer : public std::streambuf {
public:
    explicit InputBuffer(const Path& path) : input_(path) {}

    bool at_end() const { return at_end_; }

private:
    int_type underflow() override {
        const std::size_t count = input_.read(bytes_);
        setg(bytes_.data(), bytes_.data(), bytes_.data() + count);
        at_end_ = count == 0;
        return at_end_ ? traits_type::eof() : traits_type::to_int_type(bytes_[0]);
    }

    Input input_;
    std::vector<char> bytes_ = std::vector<char>(1 << 16);
    bool at_end_ = false;
};

double threads_in(const Json& extent) {
    return extent.at("x").get<double>() * extent.at("y").get<double>() * extent.at("z").get<double>();
}

std::optional<double> duration_of(const Json& record) {
    const auto start = record.value<std::uint64_t>("start_timestamp", 0);
    const auto end = record.value<std::uint64_t>("end_timestamp", 0);
    return end != 0 && end >= start ? std::optional<double>(end - start) : std::nullopt;
}

/// The records of one process. They name kernels and counters by number, and the names may come later.
class Process {
public:
    /// The lists that are read. All else is skipped, the process's environment too.
    using Reader = void (Process::*)(const Json&);
    static Reader reader_of(std::string_view list) {
        static const std::map<std::string_view, Reader> readers{{"agents", &Process::add_agent},
                                                                {"counters", &Process::add_counter},
                                                                {"kernel_symbols", &Process::add_symbol},
                                                                {"kernel_dispatch", &Process::add_trace},
                                                                {"counter_collection", &Process::add_counts}};
        const auto found = readers.find(list);
        return found == readers.end() ? nullptr : found->second;
    }

    Profile finish() {
        Profile profile = named(traced_);
        add_pass(profile, named(counted_));
        offer_device(profile, device_.device);
        return profile;
    }

private:
    struct Symbol {
        std::string name;
        Resources resources;
    };
    using Tallies = std::map<std::uint64_t, KernelTally>;

    void add_agent(const Json& agent) {
        offer_device(device_, {agent.value("name", ""), agent.value("product_name", ""), agent.value("cu_count", 0U)});
    }

    void add_counter(const Json& counter) { counter_names_[counter.at("id").at("handle").dump()] = counter.at("name"); }

    void add_symbol(const Json& symbol) {
        const std::string formatted = symbol.value("formatted_kernel_name", "");
        symbols_[symbol.at("kernel_id")] = {formatted.empty() ? symbol.value("kernel_name", "") : formatted,
                                            {.source = Source::measured,
                                             .vgprs = symbol.value("arch_vgpr_count", 0U),
                                             .agprs = symbol.value("accum_vgpr_count", 0U),
                                             .sgprs = symbol.value("sgpr_count", 0U)}};
    }

    static KernelTally& add_dispatch(Tallies& tallies, const Json& record) {
        const Json& info = record.at("dispatch_info");
        const double workgroup = threads_in(info.at("workgroup_size"));
        KernelTally& kernel = tallies[info.at("kernel_id")];
        kernel.add_dispatch(duration_of(record), threads_in(info.at("grid_size")), workgroup);
        kernel.resources = {.lds_bytes = info.value("group_segment_size", 0U),
                            .scratch_bytes = info.value("private_segment_size", 0U),
                            .workgroup_size = static_cast<unsigned>(std::clamp<double>(workgroup, 0, UINT32_MAX))};
        return kernel;
    }

    void add_trace(const Json& record) { add_dispatch(traced_, record); }

    void add_counts(const Json& record) {
        const Json& dispatch = record.at("dispatch_data");
        const std::uint64_t id = dispatch.at("dispatch_info").at("dispatch_id");
        const bool is_replay = record.value("replay_pass", 0) != 0;
        KernelTally& kernel =
            is_replay ? counted_[dispatch.at("dispatch_info").at("kernel_id")] : add_dispatch(counted_, dispatch);
        for (const Json& value : record.at("records")) {
            kernel.counters[value.at("counter_id").at("handle").dump()].add(id, value.at("value"));
        }
    }

    Profile named(Tallies& tallies) {
        Profile sum;
        for (auto& [id, tally] : tallies) {
            const Symbol& symbol = symbols_.try_emplace(id, Symbol{fmt::format("kernel {}", id)}).first->second;
            Resources launch = tally.resources.value_or(Resources{});
            tally.resources = symbol.resources;
            tally.resources->lds_bytes = launch.lds_bytes;
            tally.resources->scratch_bytes = launch.scratch_bytes;
            tally.resources->workgroup_size = launch.workgroup_size;
            for (auto& [handle, counter] : std::exchange(tally.counters, {})) {
                tally.counters[counter_names_.try_emplace(handle, "counter " + handle).first->second] = counter;
            }
            sum.kernels.push_back(to_kernel(symbol.name, tally));
        }
        Profile merged; // a kernel has a number for each GPU
        add_process(merged, std::move(sum));
        return merged;
    }

    Profile device_;
    std::map<std::string, std::string> counter_names_;
    std::map<std::uint64_t, Symbol> symbols_;
    Tallies traced_;
    Tallies counted_;
};

/// Follows the parser through {"rocprofiler-sdk-tool": [PROCESS...]} or {"code": [ROW...]}.
class Walk {
public:
    explicit Walk(const Path& path) : path_(path) {}

    /// Returns whether the parser should keep the value.
    bool on_event(int depth, Json::parse_event_t event, const Json& parsed) {
        using enum Json::parse_event_t;
        if (depth >= max_nesting) {
            throw UnknownFormat(path_, fmt::format("it nests deeper than {} levels", max_nesting));
        }
        if (event == key) {
            keys_.resize(depth + 1);
            keys_[depth] = parsed;
            known_ = known_ || in("rocprofiler-sdk-tool") || in("code");
            return true;
        }
        if (in("code")) {
            return event != array_end || depth != 2 || add_instruction(parsed);
        }
        if (!in("rocprofiler-sdk-tool") || depth < process_depth) {
            return depth == 0 || in("rocprofiler-sdk-tool");
        }
        if (depth == process_depth && event == object_end) {
            add_process(sum_, std::exchange(process_, {}).finish());
            return false;
        }
        return depth <= process_depth + 1 || on_process_event(depth, event, parsed);
    }

    Profile finish() {
        if (!known_) {
            throw UnknownFormat(path_, "it has no key 'rocprofiler-sdk-tool'");
        }
        add_process(sum_, collector_.finish());
        return std::move(sum_);
    }

private:
    static constexpr int process_depth = 2;

    bool in(std::string_view top_key) const { return keys_.size() > 1 && keys_[1] == top_key; }

    /// Lists of records stand in the process itself, or one level down in "buffer_records" and "callback_records".
    bool on_process_event(int depth, Json::parse_event_t event, const Json& value) {
        const auto key_at = [&](std::size_t level) { return level < keys_.size() ? keys_[level] : std::string(); };
        const int list_depth = process_depth + (key_at(process_depth + 1).ends_with("_records") ? 2 : 1);
        if (depth != list_depth + 1) {
            return true;
        }
        const Process::Reader reader = Process::reader_of(key_at(list_depth));
        if (reader && event == Json::parse_event_t::object_end) {
            (process_.*reader)(value);
        }
        return reader && event == Json::parse_event_t::object_start;
    }

    bool add_instruction(const Json& row) {
        trace_.add({row.at(0).get_ref<const std::string&>(), row.at(3).get_ref<const std::string&>(), row.at(5),
                    row.at(6), row.at(7), row.size() > 8 ? row[8].get<double>() : 0,
                    row.size() > 9 ? row[9].get<double>() : 0});
        return false;
    }

    const Path& path_;
    Strings keys_; ///< the latest at each depth
    bool known_ = false;
    Process process_;
    Collector collector_;
    ThreadTrace trace_{collector_};
    Profile sum_;
};

} // namespace

Profile read_json(const Path& path) {
    InputBuffer buffer(path);
    std::istream stream(&buffer);
    Walk walk(path);
    try {
        std::ignore = Json::parse(stream, std::bind_front(&Walk::on_event, &walk));
    } catch (const Json::exception& error) {
        if (buffer.at_end()) {
            throw Error(Status::usage, fmt::format("{} is truncated: it ends within its JSON", path.string()),
                        "copy it again, or profile again and let the program end by itself");
        }
        throw Error(Status::usage,
                    fmt::format("{} is not as rocprofv3 writes it: {}", path.string(), cut_middle(error.what(), 300)),
                    "profile again, with --output-format csv");
    }
    return walk.finish();
}

} // namespace ckit::profile
