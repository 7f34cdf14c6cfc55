#include "workspace/log.hpp"
#include "ops/define.hpp"

#include <fmt/format.h>

namespace ckit::ops {
namespace {

struct Arguments {
    std::string path;
    std::int64_t offset = 0;
};

workspace::LogPage read_page(const Session& session, const Arguments& arguments) {
    return workspace::read_log_page(session.path(arguments.path), arguments.offset, page_bytes);
}

std::string render(const workspace::LogPage& page) {
    return page.next_offset ? fmt::format("{}[more: --offset {}, of {}]\n", page.text, *page.next_offset, page.size)
                            : page.text;
}

} // namespace

void add_log(Table& table) {
    table.push_back(
        Define<Arguments>("log", "Read a page of the log that a build or run named")
            .tool("read_log")
            .positional(&Arguments::path, "path", "the log")
            .required()
            .option(&Arguments::offset, "offset", "the byte to start at; a negative one counts from the end")
            .example("ckit log LOG --offset -4000")
            .run(read_page, render));
}

} // namespace ckit::ops
