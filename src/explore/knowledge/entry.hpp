// The knowledge base: Markdown files in knowledge/{concepts,reference,deep}. A file starts with the line
// `<!-- ckit knowledge 1 -->` and holds one or more entries:
//
//     # Title
//     - aliases: other names, by commas
//     - source: `Symbol` in include/path.hpp     (a path from CK's root, or after "aiter:" from aiter's)
//     - see: titles or aliases, by commas
//
//     The text. A line such as {{mfma gfx942}} stands for a table generated from src/gpu.
#pragma once

#include "support/files.hpp"
#include "support/text.hpp"

namespace ckit::explore {

enum class Layer { concepts, reference, deep };
std::string_view to_string(Layer layer);

enum class Repository { ck, aiter };

struct Source {
    std::string symbol;
    Repository repository = Repository::ck;
    std::string file;
};

struct Entry {
    Layer layer = Layer::concepts;
    std::string topic; ///< the file's stem
    std::string title;
    Strings aliases;
    std::vector<Source> sources;
    Strings see;
    std::string text;
};

/// All entries, by layer and file. Throws an environment Error where the folder is missing or of another version.
std::vector<Entry> load_entries(const Path& folder);

/// The text with its generated tables filled in.
std::string with_tables(std::string_view text);

} // namespace ckit::explore
