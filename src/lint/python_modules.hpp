// The names that the tree's Python modules have, read from their top-level statements.
#pragma once

#include "lint/tree.hpp"

namespace ckit::lint {

/// What an import statement binds.
struct Import {
    std::string name;   ///< "*" for a star
    std::string target; ///< dotted; relative ones keep their leading dots
    int line = 0;       ///< from 0
};

std::vector<Import> imports_in(std::string_view code);

class PythonModules {
public:
    explicit PythonModules(const Tree& tree);

    /// A step of a dotted name that its module does not have.
    struct Missing {
        std::string module;
        std::string name;
        bool is_inferred = false; ///< the module also has names that cannot be read, and the tree never uses this one
        Words names;
    };

    /// Nothing where the name resolves, or leaves the tree's modules.
    std::optional<Missing> check(const std::string& dotted);

    bool is_module(const std::string& dotted) const { return sources_.contains(dotted); }

    /// The module that the tree's own code nearly always imports under this name.
    std::optional<std::string> usual_meaning(const std::string& name) const;

private:
    struct Module {
        Words names;
        std::map<std::string, std::string> imported;
        bool is_open = false;
    };

    const Module& read(const std::string& name);
    std::string absolute(const std::string& module, const std::string& target) const;

    std::map<std::string, const Source*> sources_; ///< null for a folder with no __init__.py
    std::map<std::string, Module> modules_;
    std::map<std::string, std::map<std::string, int>> meanings_;
    std::set<std::string> imported_; ///< each with a dot at its end
    Words attributes_;               ///< all that follow a dot somewhere
};

} // namespace ckit::lint
