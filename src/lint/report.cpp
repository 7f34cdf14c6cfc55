#include "lint/lint.hpp"

#include "support/paths.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

namespace ckit::lint {

CKIT_DEFINE_JSON(Finding, kind, file, line, token, message, suggestion, fixable)
CKIT_DEFINE_JSON(Report, root, findings, files, skills, listing_tokens, fixed, notices)

namespace {

/// Replaces the token where it stands whole in its line. Returns whether it did.
bool replace_in_line(std::string& bytes, const Finding& finding) {
    std::size_t start = 0;
    for (int line = 1; line < finding.line; ++line) {
        start = bytes.find('\n', start) + 1;
    }
    const auto length = bytes.find('\n', start) - start;
    auto line = bytes.substr(start, length);
    const RE2 whole(fmt::format(R"((^|[^\w-]){}($|[^\w-]))", RE2::QuoteMeta(finding.token)), RE2::Latin1);
    const auto replacement = fmt::format(R"(\1{}\2)", replace_all(*finding.suggestion, "\\", "\\\\"));
    // A key is the first word of its line, and may come again in its value.
    if (finding.kind == "frontmatter" ? !RE2::Replace(&line, whole, replacement)
                                      : RE2::GlobalReplace(&line, whole, replacement) == 0) {
        return false;
    }
    bytes.replace(start, length, line);
    return true;
}

std::string message_of(const Finding& finding) {
    return finding.message + (finding.suggestion ? "; try " + *finding.suggestion : "");
}

} // namespace

void fix(Report& report) {
    std::map<std::string, std::string> files;
    report.fixed = std::erase_if(report.findings, [&](const Finding& finding) {
        if (finding.fixable && !files.contains(finding.file)) {
            files[finding.file] = read_file(report.root / finding.file);
        }
        return finding.fixable && replace_in_line(files[finding.file], finding);
    });
    for (const auto& [file, bytes] : files) {
        write_file(report.root / file, bytes);
    }
}

std::string to_text(const Report& report) {
    std::string text;
    for (const auto& finding : report.findings) {
        text += fmt::format("{}:{}: {}: {}: {}{}\n", finding.file, finding.line, finding.kind, finding.token,
                            message_of(finding), finding.fixable ? " (--fix does)" : "");
    }
    text += each_line(report.notices, "note: ");
    return text + fmt::format("{} in {}{}; listing {} costs about {}\n", count_of(report.findings.size(), "finding"),
                              count_of(report.files, "file"),
                              report.fixed > 0 ? fmt::format(", after fixing {}", report.fixed) : "",
                              count_of(report.skills, "skill"), count_of(report.listing_tokens, "token"));
}

Json to_sarif(const Report& report) {
    auto results = Json::array();
    for (const auto& finding : report.findings) {
        std::string uri;
        for (const unsigned char c : finding.file) {
            uri += std::isalnum(c) != 0 || std::string_view("/._-").find(c) != std::string_view::npos
                       ? std::string(1, c)
                       : fmt::format("%{:02X}", c);
        }
        const Json location{{"artifactLocation", {{"uri", uri}}}, {"region", {{"startLine", finding.line}}}};
        results.push_back({{"ruleId", finding.kind},
                           {"level", "error"},
                           {"message", {{"text", finding.token + ": " + message_of(finding)}}},
                           {"locations", Json::array({Json{{"physicalLocation", location}}})}});
    }
    const Json run{{"tool", {{"driver", {{"name", "ckit lint"}, {"version", version()}}}}}, {"results", results}};
    return {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
            {"version", "2.1.0"},
            {"runs", Json::array({run})}};
}

} // namespace ckit::lint
