#include "workflow/bench.hpp"

#include "profile/atomics.hpp"
#include "profile/compare.hpp"
#include "workflow/probe.hpp"
#include "workflow/small_size.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <ranges>

namespace ckit::workflow {

CKIT_DEFINE_TO_JSON(Variant, name, commit, milliseconds, figures, comparison, verdict, limiter, failure)
CKIT_DEFINE_TO_JSON(Benchmark, source, gpu, variants, ranked_by, ranking, notices)

namespace {

constexpr std::size_t most_variants = 256;

struct Trial {
    Variant variant;
    Session session;
    Subject subject;
    std::optional<profile::KnownError> error; ///< of its modelled time
};

Trial with_setting(Trial trial, const std::string& key, const std::string& value) {
    const auto setting = key + "=" + value;
    trial.variant.name = trim(trial.variant.name + " " + setting);
    if (key.starts_with("-D") && key.size() > 2) {
        trial.subject.cmake_options.push_back(setting);
        // A tree of its own, or interleaved runs would rebuild each time.
        trial.subject.build_dir = trial.subject.build_dir.value_or("build") + "-" + short_hash(setting).substr(0, 6);
    } else if (key.starts_with('-')) {
        trial.subject.args.push_back(setting);
    } else {
        trial.subject.text += " " + setting;
    }
    return trial;
}

std::vector<Trial> swept(std::vector<Trial> trials, const Strings& sweeps) {
    for (const auto& sweep : sweeps) {
        const auto equals = sweep.find('=');
        const auto values = equals == std::string::npos ? Strings() : split(sweep.substr(equals + 1), ", ");
        if (values.empty() || trials.size() * values.size() > most_variants) {
            throw Error(Status::usage, fmt::format("cannot sweep '{}'", sweep),
                        fmt::format("write KEY=A,B,..., such as m=1024,2048, for {} variants at most", most_variants));
        }
        std::vector<Trial> more;
        for (const auto& trial : trials) {
            for (const auto& value : values) {
                more.push_back(with_setting(trial, sweep.substr(0, equals), value));
            }
        }
        trials = std::move(more);
    }
    return trials;
}

void add_notice(Strings& notices, const std::string& text) {
    if (!contains(notices, text)) {
        notices.push_back(text);
    }
}

/// Whether a whole run would take more than seconds. A program's own check does the arithmetic again, on the CPU.
bool is_slow_to_simulate(const profile::Profile& sampled) {
    constexpr double most_instructions = 2e7;
    constexpr double most_operations = 1e9;
    return figures_of(sampled)["SQ_INSTS"] > most_instructions ||
           std::ranges::any_of(sampled.kernels, [](const profile::Kernel& each) {
               return each.roofline && each.roofline->operations > most_operations;
           });
}

/// The profile of a problem that takes seconds is exact. A larger one is sampled, and proved right at a small size.
profile::Profile profile_and_prove(const Trial& trial, const BenchRequest& request, Strings& notices) {
    const Session& session = trial.session;
    Subject small = trial.subject;
    small.args = request.small ? split(*request.small) : small_arguments(small.args);
    std::optional<profile::Collected> sampled;
    if (small.args != trial.subject.args) {
        sampled = profile::profile_subject(session, trial.subject, {.sample = true});
    }
    const bool is_large = sampled && sampled->ran_well() && (request.small || is_slow_to_simulate(sampled->profile));
    const profile::Collected whole = is_large
                                         ? profile::Collected{sampled->profile, runner::run_subject(session, small)}
                                         : profile::profile_subject(session, trial.subject);
    require_pass(*whole.run, trial.variant.name + (is_large ? " with " + shell_join(small.args) : ""));
    if (is_large) {
        add_notice(
            notices,
            fmt::format(
                "modelled from a sample of workgroups, and run whole with `{}` (--small chooses other arguments)",
                shell_join(small.args)));
    }
    return whole.profile;
}

void model(Trial& trial, const BenchRequest& request, Strings& notices) {
    trial.session.progress({"modelling " + trial.variant.name});
    const profile::Profile profile = profile_and_prove(trial, request, notices);
    trial.variant.figures = figures_of(profile);
    for (const profile::Kernel& kernel : profile.kernels) {
        if (const profile::Line* line = profile::crowded_atomics(kernel)) {
            add_notice(notices, profile::warning_of_atomics(*line));
        }
    }
    if (!profile.kernels.empty() && profile.kernels.front().modelled) {
        const profile::Modelled& longest = *profile.kernels.front().modelled;
        trial.variant.limiter = longest.limiter;
        trial.error = longest.error;
        add_notice(notices, longest.error ? fmt::format("the model of {} has half of measured GEMMs within {:.0f}%",
                                                        longest.product, 100 * longest.error->median)
                                          : fmt::format("the model of {} is uncalibrated", longest.product));
    }
}

/// In a sweep, a variant that does not build or pass is only left out.
void for_each_sound(std::vector<Trial>& trials, const BenchRequest& request, const std::function<void(Trial&)>& work) {
    for (Trial& trial : trials) {
        try {
            if (!trial.variant.failure) {
                work(trial);
            }
        } catch (const Error& error) {
            if (request.sweeps.empty() || error.status() != Status::failed) {
                throw;
            }
            std::string cause = error.cause();
            if (cause.starts_with(trial.variant.name)) {
                cause.erase(0, cause.find_first_not_of(": ", trial.variant.name.size()));
            }
            trial.variant.failure = fmt::format("{}; {}", cause, error.next_step());
        }
    }
}

void compare_simulated(std::vector<Trial>& trials, const BenchRequest& request) {
    const Variant* first = nullptr;
    for_each_sound(trials, request, [&](Trial& trial) {
        Variant& variant = trial.variant;
        if (!variant.figures.contains(request.rank_by)) {
            throw Error(Status::usage, fmt::format("{} has no figure {}", variant.name, request.rank_by),
                        "give --rank-by a counter that `ckit profile` shows, or modelled_us, vgprs, lds_bytes or "
                        "scratch_bytes");
        }
        if (first == nullptr) {
            first = &variant;
            variant.comparison = variant.verdict = "baseline";
            return;
        }
        variant.comparison = variant.figures == first->figures ? "same" : "differs";
        if (first->figures.contains(modelled_time) && variant.figures.contains(modelled_time)) {
            variant.verdict = profile::modelled_verdict(first->figures.at(modelled_time),
                                                        variant.figures.at(modelled_time), trial.error);
        }
    });
}

/// The table's verdicts are against the baseline, and say nothing of the best and those next to it.
void note_close_calls(const std::vector<Trial>& trials, Benchmark& benchmark) {
    const auto named = [&](const std::string& name) -> const Trial& {
        return *std::ranges::find(trials, name, [](const Trial& each) { return each.variant.name; });
    };
    if (benchmark.ranked_by != modelled_time || benchmark.ranking.size() < 3) {
        return;
    }
    const Trial& best = named(benchmark.ranking.front());
    Strings close;
    for (const std::string& name : benchmark.ranking | std::views::drop(1)) {
        if (profile::modelled_verdict(best.variant.figures.at(modelled_time),
                                      named(name).variant.figures.at(modelled_time),
                                      best.error) == profile::too_close) {
            close.push_back(name);
        }
    }
    if (!close.empty()) {
        benchmark.notices.push_back("too close to call against the best: " + join(close, ", "));
    }
}

/// The first variant, and the best few by the model. All of them where the model cannot rank them.
std::vector<Trial*> worth_measuring(std::vector<Trial>& trials, const BenchRequest& request, Strings& notices) {
    std::vector<Trial*> chosen;
    std::ranges::transform(trials, std::back_inserter(chosen), [](Trial& trial) { return &trial; });
    if (request.sweeps.empty() || request.best == 0 || std::cmp_less_equal(trials.size(), request.best + 1)) {
        return chosen;
    }
    try {
        for (Trial& trial : trials) {
            const profile::Profile profile =
                profile::profile_subject(trial.session, trial.subject, {.sample = true}).profile;
            trial.variant.figures = figures_of(profile);
            trial.variant.limiter = profile.kernels.empty() || !profile.kernels.front().modelled
                                        ? ""
                                        : profile.kernels.front().modelled->limiter;
        }
    } catch (const Error& error) {
        if (error.status() == Status::interrupted) {
            throw;
        }
        notices.push_back("all variants are measured, as the simulator cannot rank them: " + error.cause());
        return chosen;
    }
    // Those without a modelled time stay in, ahead of the others.
    const auto ranked = std::ranges::stable_partition(chosen.begin() + 1, chosen.end(), [](const Trial* each) {
        return !each->variant.figures.contains(modelled_time);
    });
    std::ranges::stable_sort(ranked, {}, [](const Trial* each) { return each->variant.figures.at(modelled_time); });
    if (std::cmp_greater(ranked.size(), request.best)) {
        notices.push_back(fmt::format(
            "the first variant and the {} best by modelled time are measured; --best 0 measures all", request.best));
        chosen.erase(ranked.begin() + request.best, chosen.end());
    }
    return chosen;
}

double time_in(const runner::RunResult& run, const Variant& variant) {
    require_pass(run, variant.name);
    const auto milliseconds = printed_milliseconds(run);
    if (!milliseconds) {
        throw Error(Status::usage, variant.name + " prints no time in ms or us",
                    "turn on its timing, or use `ckit profile`");
    }
    return *milliseconds;
}

void measure(const Session& session, std::vector<Trial>& trials, const BenchRequest& request, Strings& notices) {
    const std::vector<Trial*> chosen = worth_measuring(trials, request, notices);
    // These runs build and warm up, before the GPU is taken for good.
    std::vector<Trial*> sound;
    std::vector<runner::Launch> launches;
    for_each_sound(trials, request, [&](Trial& trial) {
        trial.variant.comparison = "not measured";
        if (std::ranges::find(chosen, &trial) != chosen.end()) {
            const runner::RunResult run = runner::run_subject(trial.session, trial.subject);
            require_pass(run, trial.variant.name);
            sound.push_back(&trial);
            launches.push_back({run.target, {.arguments = {run.program}, .directory = run.program.parent_path()}});
            append(launches.back().command.arguments, run.args);
        }
    });
    // Each round begins with another variant, so that none always follows the same one.
    std::vector<std::size_t> order;
    for (int round = 0; round < request.runs; ++round) {
        for (std::size_t turn = 0; turn < sound.size(); ++turn) {
            order.push_back((turn + round) % sound.size());
        }
    }
    std::vector<runner::RunResult> runs;
    if (session.host->schedules_gpus() && !order.empty()) { // all at once, as a job array
        std::vector<runner::Launch> all;
        std::ranges::transform(order, std::back_inserter(all), [&](std::size_t at) { return launches[at]; });
        runs = runner::launch(session, workspace::choose_destination(session), all, {});
    }
    const auto claim = session.host->claim_gpu(session.timeout);
    const runner::RunOptions claimed{.environment = claim.environment, .gpu_is_claimed = true};
    std::vector<std::vector<double>> samples(sound.size());
    for (std::size_t place = 0; place < order.size(); ++place) {
        const Trial& trial = *sound[order[place]];
        samples[order[place]].push_back(time_in(
            runs.empty() ? runner::run_subject(trial.session, trial.subject, claimed) : runs[place], trial.variant));
    }
    for (std::size_t at = 0; at < sound.size(); ++at) {
        const Estimate& own = sound[at]->variant.milliseconds.emplace(estimate(samples[at]));
        const Estimate& base = *sound[0]->variant.milliseconds;
        sound[at]->variant.comparison = at == 0                    ? "baseline"
                                        : !own.is_apart_from(base) ? "within noise"
                                        : own.median < base.median ? "faster"
                                                                   : "slower";
    }
}

/// Those that were measured come first.
Strings ranking_of(std::vector<Variant> variants, const std::string& figure) {
    std::erase_if(variants, [](const Variant& variant) { return variant.failure.has_value(); });
    std::ranges::stable_sort(variants, {}, [&](const Variant& variant) {
        return std::pair(!variant.milliseconds,
                         variant.milliseconds ? variant.milliseconds->median : variant.figures.at(figure));
    });
    Strings names;
    std::ranges::transform(variants, std::back_inserter(names), &Variant::name);
    return names;
}

} // namespace

Benchmark bench(const Session& session, const Subject& subject, const BenchRequest& request) {
    if (request.runs < fewest_samples || request.runs > 10000) {
        throw Error(Status::usage, fmt::format("{} runs give no 95% interval", request.runs),
                    fmt::format("give --runs from {} to 10000", fewest_samples));
    }
    if (request.best < 0) {
        throw Error(Status::usage, fmt::format("--best is {}", request.best),
                    "give a number of variants, or 0 for all");
    }
    const auto destination = workspace::choose_destination(session);
    std::list<Pin> pins;
    std::vector<Trial> trials;
    for (const auto& revision : request.commits) {
        const auto commit = repository_of(session).commit(revision);
        auto& pin = pins.emplace_back(session, std::to_string(pins.size()));
        pin.check_out(commit);
        trials.push_back({{revision, commit}, pin.session(), pin.subject(subject)});
    }
    if (trials.empty()) {
        trials.push_back({{request.sweeps.empty() ? "the working tree" : ""}, session, subject});
    }
    trials = swept(std::move(trials), request.sweeps);

    Benchmark benchmark{.source = destination.simulated ? "simulated" : "measured",
                        .gpu = destination.gpu.target,
                        .ranked_by = destination.simulated ? request.rank_by : "time"};
    if (destination.simulated) {
        for_each_sound(trials, request, [&](Trial& trial) { model(trial, request, benchmark.notices); });
        compare_simulated(trials, request);
    } else {
        measure(session, trials, request, benchmark.notices);
    }
    std::ranges::transform(trials, std::back_inserter(benchmark.variants), &Trial::variant);
    benchmark.ranking = ranking_of(benchmark.variants, destination.simulated ? request.rank_by : modelled_time);
    note_close_calls(trials, benchmark);
    return benchmark;
}

Status status_of(const Benchmark& benchmark) {
    return benchmark.ranking.size() == benchmark.variants.size() ? Status::success : Status::failed;
}

} // namespace ckit::workflow
