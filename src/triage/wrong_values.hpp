// Describes the pattern of a failed comparison. CK prints only the first few wrong values and a count, but together
// with the problem's size those often show where the fault is.
#pragma once

#include "triage/scanner.hpp"

namespace ckit::triage {

class WrongValues {
public:
    explicit WrongValues(Scanner& scanner);
    WrongValues(const WrongValues&) = delete;
    WrongValues& operator=(const WrongValues&) = delete;

    /// Sentences about the log's first failed comparison; none if it has none.
    Strings describe() const;

private:
    struct Sample {
        std::int64_t index = 0;
        double value = 0;
        double expected = 0;
    };

    void on_sample(const Match& match);
    void on_summary(const Match& match);
    void on_size(const Match& match);
    std::optional<std::string> describe_values() const;
    std::optional<std::string> describe_extent() const;
    std::optional<std::string> describe_place() const;
    std::optional<std::string> describe_spacing() const;

    std::vector<Sample> samples_;
    bool ended_ = false;
    std::optional<std::int64_t> count_;
    std::optional<double> percent_;
    std::int64_t rows_ = 0; ///< 0 where the log does not give the output's size
    std::int64_t columns_ = 0;
};

} // namespace ckit::triage
