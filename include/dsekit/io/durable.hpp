#pragma once

#include <dsekit/io/journal.hpp>
#include <dsekit/io/warm_start.hpp>
#include <dsekit/search/search.hpp>

#include <filesystem>
#include <vector>

namespace dsekit {

/// Where search() keeps a run.
struct RunFolder {
    std::filesystem::path path;
    /// CSV files and earlier runs whose results are taken free of charge.
    std::vector<std::filesystem::path> warm_starts{};
    json::object identity{};  ///< See JournalOptions.
};

namespace detail {

template <EvaluatorResult Evaluated>
struct CodecFor {
    static ReportCodec codec() { return {}; }
};

template <std::copy_constructible Report>
struct CodecFor<Evaluation<Report>> {
    static ReportCodec codec() { return ReportCodec::of<Report>(); }
};

}  // namespace detail

/// search() that loses no evaluation. Called again on the same folder, after a crash or with a larger budget,
/// it goes on exactly as if it had never stopped; the policy needs no code for that.
///
/// Reports are stored if Boost.JSON can convert them. Otherwise, for a policy that reads them, resuming gets
/// them by evaluating the designs again.
template <DesignSpace Space, Evaluator<typename Space::Design> Evaluate, Optimizer Policy>
Result<typename Space::Design> search(Space space, Evaluate&& evaluate, Policy policy, SearchOptions options,
                                      const RunFolder& folder) {
    using Design = typename Space::Design;
    options = with_objectives_of<Design>(evaluate, std::move(options));
    options.run_folder = absolute(folder.path).string();
    options.check();
    check_evaluator(evaluate);
    std::vector<EarlierResults> earlier;
    earlier.reserve(folder.warm_starts.size());
    for (const auto& source : folder.warm_starts) earlier.emplace_back(source, space, options.objectives);

    auto on_trial = std::exchange(options.on_trial, {});
    Study study{std::move(space), std::move(policy), options};
    const auto recompute = [&](const Point& point, std::size_t trial) {
        return evaluate_safely(evaluate, study.space().decode(point), {trial}).report;
    };
    Journal journal{folder.path,
                    study,
                    {.identity = folder.identity,
                     .reports = {detail::CodecFor<ResultOf<Evaluate, Design>>::codec(), recompute},
                     .external = is_external(evaluate)}};
    for (const EarlierResults& results : earlier) results.add_to(study);
    study.set_on_trial(std::move(on_trial));

    const StopReason reason = drive(study, evaluate, options);
    journal.flush();
    return std::move(study).result(reason);
}

}  // namespace dsekit
