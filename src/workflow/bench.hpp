// Compares commits, shapes or options: by time on a GPU, and by counters and resources on the simulator.
#pragma once

#include "workflow/pin.hpp"
#include "workflow/statistics.hpp"

namespace ckit::workflow {

struct BenchRequest {
    Strings commits; ///< none: the working tree
    Strings sweeps; ///< each KEY=A,B,...: a word of the request, or with "-" a program argument, or with "-D" an option
    int runs = 11;
    std::string rank_by = "SQ_INSTS"; ///< on the simulator
};

struct Variant {
    std::string name;
    std::optional<std::string> commit;
    std::optional<Estimate> milliseconds;
    std::map<std::string, double> figures;
    /// Against the first variant: "faster", "slower" or "within noise"; simulated, "differs" or "same".
    std::string comparison;
};

struct Benchmark {
    std::string source; ///< "measured" or "simulated"
    std::string gpu;
    std::vector<Variant> variants;
    std::string ranked_by;
    Strings ranking; ///< names, best first
};
void to_json(Json& json, const Benchmark& benchmark);

/// Throws Error where a variant does not pass: a wrong kernel's speed is of no interest.
Benchmark bench(const Session& session, const Subject& subject, const BenchRequest& request);

std::string to_text(const Benchmark& benchmark);

} // namespace ckit::workflow
