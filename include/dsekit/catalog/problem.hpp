#pragma once

#include <dsekit/catalog/any_policy.hpp>
#include <dsekit/catalog/settings.hpp>
#include <dsekit/io/outcome_json.hpp>
#include <dsekit/llm/model.hpp>
#include <dsekit/search/evaluator.hpp>

#include <functional>
#include <string>
#include <vector>

namespace dsekit {

namespace agents {
struct Knowledge;
}

class Catalog;
struct Problem;

/// What a policy is made from.
struct PolicyRequest {
    JsonView settings;  ///< Only the entry's own options.
    const Problem& problem;
    const Catalog& catalog;
    std::size_t budget;
    const llm::Models& models;  ///< A policy that calls one keeps a copy of its pointer.
};

struct PolicyEntry {
    std::string name;
    std::string summary;
    std::vector<OptionInfo> options;
    std::function<AnyPolicy(const PolicyRequest&)> make{};
};

/// A policy before it is known how to make it: a domain lists its own, and each of its problems makes them.
template <std::default_initializable Options>
struct PolicyOffer {
    std::string name;
    std::string summary;
    OptionTable<Options> options{};

    PolicyEntry listing() const { return {name, summary, options.infos()}; }

    /// `make(options, request)` gives the optimizer.
    template <std::invocable<const Options&, const PolicyRequest&> Make>
    PolicyEntry made_by(const Make& make) const {
        return {name, summary, options.infos(), [self = *this, make](const PolicyRequest& request) {
                    return AnyPolicy{self.name, make(self.options.read(request.settings), request)};
                }};
    }
};

/// The entry of a policy that has a `name` and is constructed from its Options.
template <Optimizer Policy>
PolicyEntry policy_entry(std::string summary, const OptionTable<typename Policy::Options>& options) {
    return PolicyOffer<typename Policy::Options>{std::string{Policy::name}, std::move(summary), options}
        .made_by([](const auto& chosen, const PolicyRequest&) { return Policy{chosen}; });
}

/// Any space with its evaluator and goal, as one type. It is itself an Evaluator of points.
struct Problem {
    FlatSpace space;
    std::function<Outcome(const Point&, const Job&)> evaluate{};  ///< Empty if results come only in batches.
    std::string name{};
    std::string summary{};
    std::vector<std::string> metrics{};  ///< Those known before any evaluation.
    std::vector<Objective> objectives{};
    std::vector<Limit> limits{};
    bool runs_processes = false;            ///< See Evaluator's `external()`.
    std::function<void()> check_machine{};  ///< See Evaluator's `check()`.
    /// `write` serves `dsekit evaluate --report`. With `read` too, reports are stored in the journal;
    /// without, they are computed again on resuming.
    ReportCodec reports{};
    /// Its own, such as `guided`. They hide the catalog's of the same name.
    std::vector<PolicyEntry> policies{};
    /// What the results depend on besides the space and the goal, such as settings and the checksums of
    /// files. A run is not resumed if this has changed, so leave out what may change, such as time limits.
    json::object identity{};
    std::vector<std::string> notes{};  ///< Shown with every result, such as which model gave it.
    /// A design in a line of the domain's own notation, for the table of the front. Optional.
    std::function<std::string(const Point&)> summarize{};
    /// What the HTML report draws of an evaluator's report. Optional. Unless reports are stored, drawing
    /// evaluates designs again, so an evaluator that measures hardware must not have this without
    /// `reports.read`.
    std::function<json::object(const StoredReport&)> picture{};
    /// For scoring a comparison: designs that include the true front, or none where that is not known. It is
    /// given this problem as it finally is, with a study file's rules and goal. Optional.
    std::function<std::vector<Point>(const Problem&)> optimal_designs{};
    std::function<std::shared_ptr<const agents::Knowledge>()> briefing{};  ///< For LLM agents. Optional.
    /// What is measured once, before the first trial. A run keeps it as the setting "profile", so the problem
    /// is made from it ever after. Optional.
    std::function<json::value()> profile{};

    Outcome operator()(const Point& point, const Job& job) const { return evaluate(point, job); }
    bool external() const { return runs_processes; }
    void check() const {
        if (!evaluate) throw InputError{name, " has no evaluator; use batches (dsekit ask and dsekit tell)"};
        if (check_machine) check_machine();
    }

    /// Erases the types of a space and its evaluator, which must be safe to call from several threads.
    template <DesignSpace Space, Evaluator<typename Space::Design> Evaluate>
    static Problem of(const Space& space, Evaluate evaluate) {
        Problem problem{space};
        if constexpr (requires { problem.objectives = evaluate.objectives(); })
            problem.objectives = evaluate.objectives();
        problem.runs_processes = is_external(evaluate);
        const auto shared = std::make_shared<Evaluate>(std::move(evaluate));
        problem.check_machine = [shared] { check_evaluator(*shared); };
        problem.evaluate = [space, shared](const Point& point, const Job& job) {
            return evaluate_safely(*shared, space.decode(point), job);
        };
        return problem;
    }
};

}  // namespace dsekit
