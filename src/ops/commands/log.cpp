#include "ops/define.hpp"
#include "support/paths.hpp"

#include <fmt/format.h>

#include <fstream>

namespace ckit::ops {
namespace {

struct Arguments {
    std::string path;
    std::int64_t offset = 0;
};

struct Page {
    std::string text;
    std::int64_t offset = 0;
    std::optional<std::int64_t> next_offset;
    std::int64_t size = 0;
};
CKIT_DEFINE_TO_JSON(Page, text, offset, next_offset, size)

Page read_page(const Session& session, const Arguments& arguments) {
    const auto path = fs::weakly_canonical(session.path(arguments.path));
    if (!path.string().starts_with(fs::weakly_canonical(cache_directory() / "logs").string() + "/")) {
        throw Error(Status::usage, path.string() + " is not one of ckit's logs", "give the `log` of a result");
    }
    if (!fs::is_regular_file(path)) {
        throw Error(Status::usage, "there is no log " + path.string(), "run the command again: logs last two weeks");
    }
    Page page{.size = static_cast<std::int64_t>(fs::file_size(path))};
    page.offset =
        std::clamp<std::int64_t>(arguments.offset < 0 ? page.size + arguments.offset : arguments.offset, 0, page.size);
    page.text.resize(std::min(page_bytes, page.size - page.offset));
    std::ifstream(path, std::ios::binary).seekg(page.offset).read(page.text.data(), std::ssize(page.text));
    if (page.offset + std::ssize(page.text) < page.size) {
        if (const auto line_end = page.text.rfind('\n'); line_end != std::string::npos) {
            page.text.resize(line_end + 1);
        }
        page.next_offset = page.offset + std::ssize(page.text);
    }
    page.text = strip_colours(page.text);
    return page;
}

std::string render(const Page& page) {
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
