#pragma once

#include <dsekit/domains/crosslayer/solver.hpp>
#include <dsekit/search/optimizer.hpp>
#include <dsekit/space/space.hpp>
#include <dsekit/support/names.hpp>

#include <algorithm>
#include <charconv>
#include <memory>
#include <optional>
#include <string>

namespace dsekit::crosslayer {

/// The solver in the place of a policy. It proposes each better design that it finds, and keeps a note of the
/// gap, so a run that is stopped early says how far from the optimum it may be.
class Exact {
public:
    static constexpr std::string_view name = "exact";

    struct Options {
        double gap = 0;  ///< Stop once the best design is proved to be within this fraction of the optimum.
    };

    Exact(Space<Design> space, const Model& model) : Exact{std::move(space), model, Options{}} {}
    Exact(Space<Design> space, const Model& model, Options options)
        : space_{std::make_shared<const Space<Design>>(std::move(space))},
          model_{std::make_shared<const Model>(model)},
          options_{options} {
        require_between("exact: gap", options.gap, 0, 1);
    }

    /// The scale that stands for the objectives. Throws InputError unless they are one metric to minimise.
    static ScoreScale objective_of(std::span<const Objective> objectives, const ScoreScale& score) {
        if (objectives.size() != 1 || objectives[0].sense != Sense::minimize) {
            throw InputError{
                "exact minimises one metric, such as the score; for any other goal use guided or nsga2"};
        }
        if (objectives[0].metric == "score") return score;
        const auto* figure = find_named("metric", objectives[0].metric, figures, &Figure::metric);
        ScoreScale single;
        single.slope.*figure->of = 1;
        return single;
    }

    Batch ask(Context& context, std::size_t) {
        if (!solver_) solver_ = std::make_unique<Solver>(*model_, options_for(context));
        const bool last_evaluation = context.budget() - context.evaluations() <= 1;
        for (std::size_t steps = first_steps; steps <= most_steps; steps *= 2) {
            const Solution& solution = solver_->advance(steps);
            const bool finished = solution.gap() <= options_.gap;
            if (!finished && (solution.best == proposed_ || last_evaluation)) continue;
            Batch batch{{}, finished ? Batch::State::done : Batch::State::open};
            if (solution.proved) batch.state = Batch::State::proved;
            if (solution.best)
                batch.proposals.emplace_back(space_->encode(*solution.best), Tag{}, "solver",
                                             "found by branch and bound");
            proposed_ = solution.best;
            proposed_value_ = solution.value;
            note_gap(context, solution);
            return batch;
        }
        note_gap(context, solver_->advance(0));
        return Batch::waiting();
    }

private:
    /// The driver gets its turn, and with it a chance to stop, about every tenth of a second.
    static constexpr std::size_t first_steps = 1U << 12;
    static constexpr std::size_t most_steps = 1U << 17;

    /// Limits of the form "METRIC <= NUMBER" prune the search; all others are only checked.
    static Figures ceilings_in(std::span<const Limit> limits) {
        Figures ceilings = SolverOptions{}.ceilings;
        for (const Limit& limit : limits) {
            std::string text = limit.description;
            std::erase_if(text, [](char c) { return c == ' ' || c == '='; });
            for (const Figure& figure : figures) {
                if (!text.starts_with(concat(figure.metric, '<'))) continue;
                double bound = 0;
                const auto [end, error] =
                    std::from_chars(&text[figure.metric.size() + 1], text.data() + text.size(), bound);
                if (error == std::errc{} && *end == '\0')
                    ceilings.*figure.of = std::min(ceilings.*figure.of, bound);
            }
        }
        return ceilings;
    }

    SolverOptions options_for(const Context& context) const {
        const auto accepts = [&context, space = space_, scale = model_->scale()](const Design& design,
                                                                                 const Figures& totals) {
            const Metrics metrics = metrics_of(totals, scale(totals));
            return std::ranges::all_of(context.limits(),
                                       [&](const Limit& limit) { return limit.excess(metrics) <= 0; }) &&
                   context.space().broken_rule(space->encode(design)) == nullptr;
        };
        return {objective_of(context.objectives(), model_->scale()), ceilings_in(context.limits()), accepts};
    }

    void note_gap(Context& context, const Solution& solution) {
        context.retract(note_);
        note_ =
            "exact is a solver: it reads the model, so its evaluations are not comparable with a policy's. ";
        if (solution.proved) {
            note_ += solution.best ? "No design is better than the best one here"
                                   : "No design meets the rules and limits";
        } else {
            note_ += concat("No design has a ", context.objectives()[0].metric, " below ",
                            rounded(solution.lower_bound, 6));
            if (proposed_)
                note_ += concat(
                    ", so the gap is at most ",
                    rounded(100 * (proposed_value_ - solution.lower_bound) / std::abs(proposed_value_), 3),
                    '%');
        }
        context.note(note_);
    }

    std::shared_ptr<const Space<Design>> space_;
    std::shared_ptr<const Model> model_;
    Options options_;
    std::unique_ptr<Solver> solver_;
    std::optional<Design> proposed_;
    double proposed_value_ = 0;
    std::string note_;
};

}  // namespace dsekit::crosslayer
