// A rocpd database is read through its views, which hide the changes of its tables. It also holds the profiled
// process's environment, which is never read.
#include "profile/read/formats.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

namespace ckit::profile {
namespace {

class Database {
public:
    explicit Database(const Path& path) : path_(path) {
        sqlite3* opened = nullptr;
        const int status = sqlite3_open_v2(path.c_str(), &opened, SQLITE_OPEN_READONLY, nullptr);
        handle_.reset(opened);
        check(status);
    }

    class Row {
    public:
        explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

        double number(int column) const { return sqlite3_column_double(statement_, column); }
        unsigned count(int column) const { return sqlite3_column_int(statement_, column); }
        std::string text(int column) const {
            const unsigned char* bytes = sqlite3_column_text(statement_, column);
            return bytes ? reinterpret_cast<const char*>(bytes) : "";
        }

    private:
        sqlite3_stmt* statement_;
    };

    void for_each(const char* query, const std::function<void(const Row&)>& on_row) {
        sqlite3_stmt* prepared = nullptr;
        check(sqlite3_prepare_v2(handle_.get(), query, -1, &prepared, nullptr));
        const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement(prepared, sqlite3_finalize);
        while (check(sqlite3_step(prepared)) == SQLITE_ROW) {
            on_row(Row(prepared));
        }
    }

    Strings relations() {
        Strings names;
        for_each("SELECT name FROM sqlite_master", [&](const Row& row) { names.push_back(row.text(0)); });
        return names;
    }

private:
    int check(int status) const {
        if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) {
            return status;
        }
        const char* reason = status == SQLITE_CORRUPT ? "it is truncated or damaged" : sqlite3_errmsg(handle_.get());
        throw Error(Status::usage, fmt::format("cannot read the database {}: {}", path_.string(), reason),
                    "copy it again, or profile again with --output-format csv");
    }

    const Path& path_;
    std::unique_ptr<sqlite3, decltype(&sqlite3_close)> handle_{nullptr, sqlite3_close};
};

void read_dispatches(Database& database, Collector& collector) {
    database.for_each("SELECT name, duration, 1.0 * grid_x * grid_y * grid_z, workgroup_x * workgroup_y * workgroup_z, "
                      "lds_size, scratch_size FROM kernels",
                      [&](const Database::Row& row) {
                          KernelTally& kernel = collector.kernels[row.text(0)];
                          kernel.add_dispatch(row.number(1), row.number(2), row.number(3));
                          kernel.resources = {.source = Source::measured,
                                              .lds_bytes = row.count(4),
                                              .scratch_bytes = row.count(5),
                                              .workgroup_size = row.count(3)};
                      });
}

void read_registers(Database& database, Collector& collector) {
    database.for_each("SELECT display_name, arch_vgpr_count, accum_vgpr_count, sgpr_count FROM kernel_symbols",
                      [&](const Database::Row& row) {
                          if (const auto found = collector.kernels.find(row.text(0));
                              found != collector.kernels.end()) {
                              Resources& resources = *found->second.resources;
                              resources.vgprs = row.count(1);
                              resources.agprs = row.count(2);
                              resources.sgprs = row.count(3);
                          }
                      });
}

void read_counters(Database& database, Collector& collector, const char* query) {
    database.for_each(query, [&](const Database::Row& row) {
        KernelTally& kernel = collector.kernels[row.text(0)];
        kernel.counters[row.text(1)] = {row.number(2), row.count(3)};
        kernel.dispatches = std::max<std::uint64_t>(kernel.dispatches, row.count(3));
    });
}

} // namespace

Profile read_rocpd(const Path& path) {
    Database database(path);
    const Strings relations = database.relations();
    if (!contains(relations, "kernels")) {
        throw UnknownFormat(path, "it is a database without rocpd's view 'kernels'");
    }
    Collector collector;
    read_dispatches(database, collector);
    if (contains(relations, "kernel_symbols")) {
        read_registers(database, collector);
    }
    if (contains(relations, "counters_collection")) {
        read_counters(database, collector,
                      "SELECT kernel_name, counter_name, SUM(value), COUNT(*) FROM counters_collection GROUP BY 1, 2");
    } else if (contains(relations, "kernel_pmc_events")) { // its successor in later schemas, with a row per instance
        read_counters(database, collector,
                      "SELECT name, pmc_name, SUM(pmc_value), COUNT(DISTINCT id) FROM kernel_pmc_events GROUP BY 1, 2");
    }
    if (contains(relations, "rocpd_info_agent")) {
        database.for_each("SELECT name, product_name, JSON_EXTRACT(extdata, '$.cu_count') FROM rocpd_info_agent",
                          [&](const Database::Row& row) {
                              offer_device(collector.profile, {row.text(0), row.text(1), row.count(2)});
                          });
    }
    return collector.finish();
}

} // namespace ckit::profile
