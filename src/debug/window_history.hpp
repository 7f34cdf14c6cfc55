// The statements that made and moved the CK Tile window of a load or store. Their constants are folded into other
// lines' instructions, so no run can name them. This reads the source instead: it follows the window's name back
// through declarations, helper functions and the access's own callers. Of an `if constexpr`, it follows both branches.
#pragma once

#include "debug/source_code.hpp"
#include "report/debug.hpp"

#include <set>

namespace ckit::debug {

using report::debug::Site;
using report::debug::SourceLine;

/// The files of one build, each read once.
class Sources {
public:
    explicit Sources(ReadSource read) : read_(std::move(read)) {}

    /// Null if it cannot be read.
    const SourceCode* file(const std::string& path);

    /// The first line and the text of the statement on this line. Without the source, the line itself and no text.
    std::pair<SourceLine, std::string> statement_on(const SourceLine& line);

    /// Called functions are looked for in the files of the sites that were added.
    void add(const Site& site);
    const std::map<std::string, std::optional<SourceCode>>& files() const { return files_; }

private:
    ReadSource read_;
    std::map<std::string, std::optional<SourceCode>> files_;
};

enum class WindowPart { pointer, view, padding, origin, move, distribution };
std::string_view to_string(WindowPart part);

struct WindowStatement : SourceLine {
    WindowPart part = WindowPart::view;
    unsigned depth = 0; ///< 0 for a call that sets the part, 1 for a variable in that call, and so on
    std::string text;
};

/// The last move before the access comes first. Empty where the site is no access of a window.
std::vector<WindowStatement> window_history(Sources& sources, const Site& access, bool is_lds);

/// The declarations of the local integers in the line's statement, the last used first.
std::vector<SourceLine> integers_used(Sources& sources, const SourceLine& line);

/// Whether the line's statement calls one of CK Tile's functions that make, move or use a window or a view.
bool handles_window(Sources& sources, const SourceLine& line);

} // namespace ckit::debug
