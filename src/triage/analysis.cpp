#include "triage/analysis.hpp"

#include "support/error.hpp"
#include "support/process.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

namespace ckit::triage {
namespace {

constexpr std::size_t chunk_size = 256 << 10;

struct Signature {
    std::string_view bytes;
    std::string_view kind;
    std::string_view command;
};

// Read as text, these would give "no failure", which is worse than an error.
constexpr std::array signatures = {
    Signature{"\x1f\x8b", "compressed with gzip", "zcat"},
    Signature{"\x28\xb5\x2f\xfd", "compressed with zstd", "zstdcat"},
    Signature{"\xfd"
              "7zXZ",
              "compressed with xz", "xzcat"},
    Signature{"PK\x03\x04", "a zip archive", "unzip -p"},
    Signature{"\xff\xfe", "UTF-16", "iconv -f UTF-16 -t UTF-8"},
    Signature{"\xfe\xff", "UTF-16", "iconv -f UTF-16 -t UTF-8"},
};

void require_plain_text(std::string_view start, const Path& log) {
    for (const Signature& signature : signatures) {
        if (start.starts_with(signature.bytes)) {
            throw Error(Status::usage, fmt::format("{} is {}", log.string(), signature.kind),
                        fmt::format("{} {} | ckit triage -", signature.command, shell_quote(log.string())));
        }
    }
}

} // namespace

Analysis::Analysis(KnowledgeBase base)
    : base_(std::move(base)), matcher_(base_.cases, scanner_), errors_(scanner_), wrong_values_(scanner_) {}

void Analysis::feed_file(const Path& log, const std::stop_token& stop) {
    std::ifstream file(log, std::ios::binary);
    std::string buffer(chunk_size, '\0');
    for (bool first = true; file; first = false) {
        throw_if_stopped(stop);
        file.read(buffer.data(), chunk_size);
        const std::string_view chunk(buffer.data(), file.gcount());
        if (first) {
            require_plain_text(chunk, log);
        }
        feed(chunk);
    }
    if (!file.eof()) {
        throw Error(Status::usage, fmt::format("cannot read {}: {}", log.string(), std::strerror(errno)),
                    "give the path of a build or run log");
    }
}

Report Analysis::finish() {
    Report report;
    report.line_count = scanner_.finish();
    report.diagnoses = matcher_.diagnoses();
    report.errors = errors_.errors();
    report.error_count = errors_.count();
    report.notices = base_.notices;
    for (Diagnosis& diagnosis : report.diagnoses) {
        if (diagnosis.category == "wrong-results" || diagnosis.category == "nan") {
            diagnosis.details = wrong_values_.describe();
            break;
        }
    }
    return report;
}

Report diagnose_file(const Path& log, const std::stop_token& stop) {
    Analysis analysis(load_cases());
    analysis.feed_file(log, stop);
    return analysis.finish();
}

Report diagnose_text(std::string_view log) {
    Analysis analysis(load_cases());
    analysis.feed(log);
    return analysis.finish();
}

} // namespace ckit::triage
