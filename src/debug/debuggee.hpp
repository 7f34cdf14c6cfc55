// A program that is run on the simulator again and again, with another question each time.
#pragma once

#include "debug/source_code.hpp"
#include "report/debug.hpp"
#include "report/element_type.hpp"
#include "runner/run.hpp"

namespace ckit::workflow {
class Pin;
}

namespace ckit::debug {

using namespace report::debug;
using report::ElementType;
using report::debug::to_text;
using workspace::Session;
using workspace::Subject;

/// What one run recorded.
struct Reply {
    runner::RunResult run;
    std::vector<Buffer> buffers; ///< by number, from 1
    std::vector<Copy> copies;
    std::vector<Launch> launches;
    Json answer; ///< null if there is none

    /// Throws a usage Error that lists the buffers that exist.
    const Buffer& buffer(std::int64_t number) const;
    const Launch& launch(std::uint64_t number) const;

    /// Throws Error, with how the program ended, if there is none.
    const Json& required_answer() const;

    /// Of a program that crashed or hung.
    std::optional<std::string> bad_ending() const;
};

class Debuggee {
public:
    /// With a commit, the subject is taken from that commit of the user's repository. `slot` names its worktree.
    Debuggee(const Session& session, const Subject& subject, const std::optional<std::string>& commit = {},
             const std::string& slot = "");
    Debuggee(const Debuggee&) = delete;
    ~Debuggee();

    /// Throws Error if the build fails, no kernel runs, or the simulator refuses the question.
    Reply ask(Question question);

    /// A file that the last answer left in `folder`.
    std::string read(const std::string& name) const;
    template <typename T>
    std::vector<T> read_list(const std::string& name = list_file) const {
        const std::string bytes = read(name);
        std::vector<T> list(bytes.size() / sizeof(T));
        std::copy_n(bytes.data(), list.size() * sizeof(T), reinterpret_cast<char*>(list.data()));
        return list;
    }

    /// Reads a file that a reply names, as this build has it.
    ReadSource source_reader() const;

    /// Makes every run the same where workgroups add to the same memory, and lets global memory be rewound.
    void use_one_thread() { environment[report::threads_variable] = "1"; }

    const Path& folder() const { return folder_; } ///< on the host
    const Session& session() const { return session_; }
    void set_subject(Subject subject);

    std::map<std::string, std::string> environment;

private:
    Session user_session_;
    std::unique_ptr<workflow::Pin> pin_;
    Session session_;
    Subject subject_;
    Path folder_;
    runner::Building building_ = runner::Building::if_needed;
};

/// "1,0,0", or fewer numbers, the others being 0. Throws a usage Error that names the option.
Triple parse_triple(std::string_view text, std::string_view option);

/// "gemm.hip:31".
SourceLine parse_line(std::string_view text);

/// The site's line with its first callers: "a.hpp:3 < b.hpp:40".
std::string with_callers(const Site& site, std::size_t most = 3);

std::string short_kernel_name(const std::string& name);

} // namespace ckit::debug
