#include "debug/debuggee.hpp"

#include "explore/names/kernel_name.hpp"
#include "support/lexical.hpp"
#include "workflow/pin.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit::debug {
namespace {

constexpr std::int64_t buffers_listed = 8;

void add_record(Reply& reply, const Json& record) {
    if (record.contains("buffer")) {
        reply.buffers.push_back(record["buffer"]);
    } else if (record.contains("copy")) {
        reply.copies.push_back(record["copy"]);
    } else if (record.contains("launch")) {
        reply.launches.push_back(record["launch"]);
    } else if (record.contains("answer")) {
        reply.answer = record["answer"];
    } else if (const Json& error = member(record, "error"); error.is_object()) {
        throw Error(error.at("status"), error.at("cause"), error.at("next_step"));
    }
}

std::string ending_of(const runner::RunResult& run) {
    return fmt::format("the program's verdict is {}: {}", runner::to_string(run.verdict), run.reason);
}

} // namespace

const Buffer& Reply::buffer(std::int64_t number) const {
    if (number >= 1 && number <= std::ssize(buffers)) {
        return buffers[number - 1];
    }
    Strings nearest;
    const std::int64_t first = number < 1 ? 0 : std::max<std::int64_t>(std::ssize(buffers) - buffers_listed, 0);
    for (std::int64_t at = first; at < std::min(first + buffers_listed, std::ssize(buffers)); ++at) {
        const auto stores = [&](const Launch& each) { return std::ranges::count(each.stored_buffers, at + 1) != 0; };
        nearest.push_back(fmt::format("buffer {} ({}{})", at + 1, count_of(buffers[at].bytes, "byte"),
                                      std::ranges::any_of(launches, stores) ? ", stored to by a kernel" : ""));
    }
    throw Error(
        Status::usage,
        fmt::format("there is no buffer {}: the program allocates {}", number, count_of(buffers.size(), "buffer")),
        nearest.empty() ? "allocate the output with hipMalloc" : "use " + join(nearest, ", "));
}

const Launch& Reply::launch(std::uint64_t number) const {
    const auto found = std::ranges::find(launches, number, &Launch::number);
    if (found == launches.end()) {
        throw Error(Status::usage, fmt::format("there is no launch {}", number),
                    fmt::format("use one from 1 to {}", launches.size()));
    }
    return *found;
}

const Json& Reply::required_answer() const {
    if (answer.is_null()) {
        throw Error(Status::failed, "the program did not do the same when it was run again; " + ending_of(run),
                    "give it a fixed seed, and look for a race with `ckit check`");
    }
    return answer;
}

std::optional<std::string> Reply::bad_ending() const {
    const bool is_bad = run.verdict == runner::Verdict::crash || run.verdict == runner::Verdict::timeout;
    return is_bad ? std::optional(ending_of(run)) : std::nullopt;
}

Debuggee::Debuggee(const Session& session, const Subject& subject, const std::optional<std::string>& commit,
                   const std::string& slot)
    : user_session_(session), session_(session), subject_(subject),
      folder_(session.host->cache_directory() / "debug" / random_serial(16)) {
    if (commit) {
        const std::string id = workflow::repository_of(session).commit(*commit);
        pin_ = std::make_unique<workflow::Pin>(user_session_, slot);
        pin_->check_out(id);
        session_ = pin_->session();
        subject_ = pin_->subject(subject);
    }
    session_.force_simulator = true;
    session_.host->output({{"mkdir", "-p", folder_}});
}

Debuggee::~Debuggee() {
    std::error_code ignored;
    try {
        if (session_.host->is_local()) { // which runs no command after a stop request
            fs::remove_all(folder_, ignored);
        } else {
            session_.host->run({{"rm", "-rf", folder_}});
        }
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): the host is gone, and it is only a cache
    }
}

void Debuggee::set_subject(Subject subject) {
    subject_ = std::move(subject);
    building_ = runner::Building::if_needed;
}

Reply Debuggee::ask(Question question) {
    question.folder = folder_;
    runner::RunOptions options{.environment = environment, .program_alone = true};
    options.environment[report::debug_variable] = json_text(question);
    Reply reply{runner::run_subject(session_, subject_, options, building_)};
    if (!reply.run.built) {
        throw Error(Status::failed, "the build failed\n" + reply.run.output, "see " + reply.run.log.string());
    }
    building_ = runner::Building::never;
    for (const Json& record : reply.run.records.others["debug"]) {
        add_record(reply, pin_ ? Json::parse(pin_->localize(json_text(record))) : record);
    }
    if (reply.launches.empty() && question.task != Task::serve) {
        throw Error(Status::failed, "no kernel ran; " + ending_of(reply.run), "see " + reply.run.log.string());
    }
    if (std::ranges::count(reply.launches, 1, &Launch::number) > 1) {
        throw Error(Status::usage, "several processes launch kernels, and the debugger follows one",
                    "name one program, with its arguments after --");
    }
    return reply;
}

std::string Debuggee::read(const std::string& name) const {
    return session_.host->read_file(folder_ / name).value_or("");
}

ReadSource Debuggee::source_reader() const {
    const Path repository = pin_ ? workflow::repository_of(user_session_).directory() : Path();
    const Path checkout = pin_ ? pin_->git().directory() : Path();
    return [=](const Path& file) {
        const auto inside = checkout.empty() ? std::nullopt : path_below(file, repository);
        const Path own = inside && is_file(checkout / *inside) ? checkout / *inside : file;
        return is_file(own) ? std::optional(read_file(own)) : std::nullopt;
    };
}

Triple parse_triple(std::string_view text, std::string_view option) {
    const Strings parts = split(text, ", ()[]");
    Triple triple{};
    for (std::size_t at = 0; at < std::max<std::size_t>(parts.size(), 1); ++at) {
        const auto number = at < std::min(parts.size(), triple.size()) ? parse_integer(parts[at]) : std::nullopt;
        if (!number || !std::in_range<unsigned>(*number)) {
            throw Error(Status::usage, fmt::format("{} is '{}'", option, text), "give X,Y,Z, each from 0");
        }
        triple[at] = *number;
    }
    return triple;
}

SourceLine parse_line(std::string_view text) {
    const std::size_t colon = text.rfind(':');
    const auto number = parse_integer(trim(text.substr(colon + 1)));
    if (!number || *number < 1 || !std::in_range<int>(*number)) {
        throw Error(Status::usage, fmt::format("--line is '{}'", text), "give FILE:LINE, such as gemm.hip:31");
    }
    const Path file(trim(colon == std::string_view::npos ? "" : text.substr(0, colon)));
    return {file.lexically_normal(), static_cast<int>(*number)};
}

std::string with_callers(const Site& site, std::size_t most) {
    std::string text = to_text(site.source());
    const std::string* file = &site.file;
    for (const SourceLine& caller : site.callers) {
        const bool is_last = &caller == &site.callers.back();
        if (most > 0 && (caller.file != *file || is_last)) {
            text += " < " + to_text(caller);
            --most;
        }
        file = &caller.file;
    }
    return text;
}

std::string short_kernel_name(const std::string& name) {
    return explore::short_name(name);
}

} // namespace ckit::debug
