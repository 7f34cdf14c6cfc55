// The inside of Reader: scopes and control flow here, and the other commands in one file per family.
#pragma once

#include "cmake/project.hpp"
#include "cmake/syntax.hpp"
#include "cmake/tracer.hpp"

#include <re2/re2.h>

#include <deque>
#include <unordered_map>

namespace ckit::cmake {

/// Stands for a value that only a real configure can tell. It survives concatenation, so it taints what is made of it.
inline const std::string unknown = "\x01";

inline bool is_unknown(std::string_view value) {
    return value.find(unknown[0]) != std::string_view::npos;
}

/// The build folder's name in values. Nothing exists there.
inline const std::string binary_root = "/.ckit-binary";

/// What readings of one tree share.
struct Library {
    std::map<Path, std::vector<Statement>> scripts;
    std::unordered_map<std::string, std::unique_ptr<RE2>> patterns;
};

enum class Truth { no, maybe, yes };

/// What a branch that may not have been taken did to a variable. Only a reading that traces keeps track of it.
enum class Doubt {
    none,
    superset, ///< it added to the value, so the real one may be shorter
    guess,    ///< it replaced the value
};

bool is_false_constant(std::string_view value);

/// An argument after expansion.
struct Word {
    std::string text;
    bool quoted = false;
};

class Interpreter {
public:
    Interpreter(const Path& source, const Settings& settings, Library& library);

    Project run();

    /// Null where the variable is not defined.
    const std::string* find(const std::string& name) const;
    std::string value(const std::string& name) const;
    /// The most doubt of the variables that the running command has read.
    Doubt doubt() const { return doubt_; }
    Doubt take_doubt() { return std::exchange(doubt_, Doubt::none); }
    /// The text with its ${NAME}, @NAME@ and #cmakedefine replaced, as configure_file does.
    std::string configured(std::string_view text) const;
    void set(const std::string& name, std::optional<std::string> value);
    void set_in_parent(const std::string& name, std::optional<std::string> value);
    void declare_cache_entry(const std::string& name, const std::string& value, const std::string& help);
    void set_cache(const std::string& name, std::optional<std::string> value);
    /// Searches `text`, and sets CMAKE_MATCH_n.
    bool matches(const std::string& text, const std::string& pattern);
    const RE2& compiled(const std::string& pattern);

    /// The state of the CMakeLists.txt that is being read.
    struct Folder {
        Path path;
        std::vector<Path> include_folders;
        Strings links;         ///< from link_libraries
        std::size_t scope = 0; ///< the index of its outermost scope
    };
    Folder& folder() { return folders_.back(); }
    /// A path as a command gives it, made absolute against the current folder.
    Path absolute(const std::string& path) const;
    std::string call_site() const;
    /// Whether the running command is under a condition on an unknown value.
    bool in_doubt() const { return doubts_ > 0; }
    bool has_command(const std::string& name) const { return procedures_.contains(to_lower(name)); }

    const Path& source() const { return source_; }
    const Settings& settings() const { return settings_; }
    bool has_file(const Path& path) const { return is_file(path) || settings_.deleted.contains(path); }

    /// `binary` is its build folder, where that is not the usual one.
    void add_subdirectory(const Path& path, const std::string& binary = {});
    void include(const Path& file);
    /// For cmake_language(): runs a text, or one command.
    void evaluate_code(const std::string& code);
    void invoke(const std::string& name, const Strings& arguments);

    Project project;
    std::unique_ptr<Tracer> tracer;                 ///< null unless the settings ask for a trace
    std::map<std::string, std::string> environment; ///< what set(ENV{NAME}) has changed
    /// Global, directory and target properties, by owner and name.
    std::map<std::pair<std::string, std::string>, std::string> properties;
    /// How conditions have used each variable, which tells switches from other inputs.
    enum class Use { wanted_on, wanted_off, value };
    std::map<std::string, std::set<Use>> uses;

private:
    enum class Flow { next, leave_loop, next_round, leave };
    using Script = std::vector<Statement>;
    struct Binding {
        std::optional<std::string> value;
        Doubt doubt = Doubt::none;
    };
    using Scope = std::unordered_map<std::string, Binding>;

    /// An assignment, in a branch that may not be taken, to a variable that outlives the branch.
    struct Assignment {
        std::size_t scope; ///< `in_cache` for the cache
        std::string name;
        std::string before;
    };
    static constexpr std::size_t in_cache = SIZE_MAX;

    struct Procedure {
        const Script* script;
        std::size_t header;
        Path file;
        Path folder;
    };

    Flow run(const Script& script, std::size_t first, std::size_t end);
    Flow run_if(const Script& script, std::size_t header);
    void run_in_doubt(const Script& script, std::size_t header);
    Flow run_block(const Script& script, std::size_t header);
    Flow run_foreach(const Script& script, std::size_t header);
    Flow run_while(const Script& script, std::size_t header);
    Flow run_command(const Statement& statement);
    Flow dispatch(const std::string& name, const Strings& arguments);
    Flow call(Procedure procedure, const Strings& arguments);
    Truth test(const Script& script, std::size_t header);
    Strings loop_items(const Strings& arguments) const;
    void count_step();
    void note_switches();
    void note_variables();
    void note_skipped(const Script& script, std::size_t first, std::size_t end) const;
    void assign(std::size_t scope, const std::string& name, std::optional<std::string> value);

    std::string expand(std::string_view text) const;
    std::vector<Word> words_of(const Statement& statement) const;
    Strings arguments_of(const Statement& statement) const;

    const Path& source_;
    const Settings& settings_;
    Library& library_;
    std::vector<Scope> scopes_;
    Variables cache_;
    std::map<std::string, Doubt> cache_doubts_;
    mutable Doubt doubt_ = Doubt::none;
    std::vector<Assignment> doubtful_assignments_;
    std::size_t scopes_outside_doubt_ = 0;
    std::deque<Script> evaluated_;
    std::set<Path> guarded_files_;
    std::vector<Folder> folders_;
    std::unordered_map<std::string, Procedure> procedures_;
    Path current_file_;
    int current_line_ = 0;
    int calls_ = 0;
    int doubts_ = 0;
    int depth_ = 0;
    std::size_t steps_ = 0;
};

/// What the branch under a condition is for: `if(NOT X) return()` wants X on, as `if(X)` does.
enum class Branch { works, gives_up };

Truth evaluate(Interpreter& cmake, const std::vector<Word>& condition, Branch branch);

using Handler = void (*)(Interpreter&, const Strings&);
using Handlers = std::unordered_map<std::string_view, Handler>;

Handlers variable_commands();
Handlers text_commands();
Handlers path_commands();
Handlers file_commands();
Handlers property_commands();
Handlers target_commands();
Handlers macro_commands();

/// Ties each test to the program that it runs, once all targets are known.
void settle_tests(Project& project);

/// Applies a property of a target that Target has a member for.
void apply_property(Interpreter& cmake, Target& target, const std::string& name, const Strings& values);

/// The items of the arguments after a target's name, without keywords such as PRIVATE and STATIC.
Strings operands_of(const Strings& arguments);

/// The arguments from index `first` on.
Strings from(const Strings& arguments, std::size_t first);

/// The values after each `keyword`, up to the next of `keywords`.
Strings values_after(const Strings& arguments, std::string_view keyword, const Strings& keywords);

} // namespace ckit::cmake
