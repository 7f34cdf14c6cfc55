#include "host/sync/rsync.hpp"
#include "ops/define.hpp"
#include "ops/remote_place.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit::ops {
namespace {

struct ReadArguments {
    std::string path;
    std::int64_t offset = 0;
};

struct FilePage {
    std::string path;
    std::string content; ///< empty where it went to the terminal
    std::optional<std::int64_t> next_offset;
};
CKIT_DEFINE_TO_JSON(FilePage, path, content, next_offset)

struct WriteArguments {
    std::string path;
    std::string content;
};

struct CopyArguments {
    std::string source;
    std::optional<std::string> destination;
    bool force = false;

    host::IfPresent if_present() const { return force ? host::IfPresent::replace : host::IfPresent::refuse; }
};

struct Written {
    std::string host;
    std::string path;
};
CKIT_DEFINE_TO_JSON(Written, host, path)

/// Cuts an overlong page between two characters of UTF-8.
void cut_to_page(FilePage& page, std::int64_t offset) {
    if (std::ssize(page.content) <= page_bytes) {
        return;
    }
    // Binary data may have no character's start for longer than UTF-8 allows.
    const auto end = std::max<std::int64_t>(character_start(page.content, page_bytes), page_bytes - 3);
    page.content.resize(end);
    page.next_offset = offset + end;
}

FilePage read(const Session& session, const ReadArguments& arguments) {
    if (arguments.offset < 0) {
        throw Error(Status::usage, "the offset cannot be negative", "give 0 or more");
    }
    const auto host = host::shell_of(*session.host);
    const Path path = path_on_host(session, *host, arguments.path);
    const std::string limit = session.owns_terminal ? "" : fmt::format(" | head -c {}", page_bytes + 1);
    const std::string script = fmt::format("[ -f {0} ] && exec <{0} && tail -c +{1}{2}", shell_quote(path.string()),
                                           arguments.offset + 1, limit);
    Completion answer = host->call({.text = script, .on_output = session.echo_out});
    if (!answer.ok()) {
        throw Error(Status::usage, fmt::format("{} is no file that can be read on {}", path.string(), host->name()),
                    "check the path; a relative one starts from the current folder's copy on the host");
    }
    FilePage page{path, std::move(answer.out)};
    cut_to_page(page, arguments.offset);
    return page;
}

std::string render_page(const FilePage& page) {
    return page.content + (page.next_offset ? fmt::format("\n[more follows at offset {}]", *page.next_offset) : "");
}

Written write(const Session& session, const WriteArguments& arguments) {
    const Path path = path_on_host(session, *host::shell_of(*session.host), arguments.path);
    session.host->write_file(path, arguments.content);
    return {session.host->name(), path};
}

Written upload(const Session& session, const CopyArguments& arguments) {
    const auto host = host::shell_of(*session.host);
    const Path destination = path_on_host(session, *host, arguments.destination.value_or("./"));
    return {host->name(), host::upload(*host, session.path(arguments.source), destination, arguments.if_present())};
}

Written download(const Session& session, const CopyArguments& arguments) {
    const auto host = host::shell_of(*session.host);
    const Path source = path_on_host(session, *host, arguments.source);
    return {"local",
            host::download(*host, source, session.path(arguments.destination.value_or("./")), arguments.if_present())};
}

std::string render_written(const Written& written) {
    return fmt::format("wrote {} on {}", written.path, written.host);
}

Define<CopyArguments> define_copy(const std::string& verb, std::string summary) {
    Define<CopyArguments> define("remote " + verb, std::move(summary));
    define.positional(&CopyArguments::source, "source", "a file or a folder")
        .required()
        .positional(&CopyArguments::destination, "destination", "its new path, or a folder (default: the current one)")
        .option(&CopyArguments::force, "force", "overwrite what is there")
        .tool(verb)
        .effect(Effect::destroys);
    return define;
}

} // namespace

void add_remote_files(Table& table) {
    table.push_back(Define<ReadArguments>("remote read", "Read a file on a host")
                        .positional(&ReadArguments::path, "path", "absolute, or from the current folder's copy there")
                        .required()
                        .option(&ReadArguments::offset, "offset", "the byte to start at")
                        .tool("read_remote")
                        .example("ckit remote read --on mi300 build/CMakeCache.txt")
                        .run(read, render_page));
    table.push_back(Define<WriteArguments>("remote write", "Write a file on a host, in one step")
                        .positional(&WriteArguments::path, "path", "absolute, or from the current folder's copy there")
                        .required()
                        .positional(&WriteArguments::content, "content", "the file's whole text")
                        .required()
                        .tool("write_remote")
                        .effect(Effect::destroys)
                        .example("ckit remote write --on mi300 /tmp/counters.txt 'pmc: SQ_WAVES'")
                        .run(write, render_written));
    table.push_back(define_copy("upload", "Copy a file or a folder to a host")
                        .example("ckit remote upload --on mi300 shapes.csv /tmp/")
                        .run(upload, render_written));
    table.push_back(define_copy("download", "Copy a file or a folder from a host")
                        .example("ckit remote download --on mi300 build/results.csv")
                        .run(download, render_written));
}

} // namespace ckit::ops
