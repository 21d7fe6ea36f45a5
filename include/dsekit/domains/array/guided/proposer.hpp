#pragma once

// Beacon's solution agent as plain code. From the critics' revisions and the best designs it climbs a
// forecast that was learnt from the reports, and proposes the design whose hopeful forecast is best.

#include <dsekit/domains/array/guided/corrector.hpp>
#include <dsekit/domains/array/guided/pool.hpp>
#include <dsekit/domains/array/guided/reshape.hpp>
#include <dsekit/domains/array/space.hpp>
#include <dsekit/search/critic.hpp>

#include <vector>

namespace dsekit::chiplet_array {

struct GuidedOptions {
    std::size_t candidates = 1000;  ///< Designs that are forecast for each one evaluated, from 1 to 100,000.
};

class ForecastProposer {
public:
    using Report = chiplet_array::Report;
    static constexpr std::string_view name = "guided";

    ForecastProposer(ArraySpace space, GuidedOptions options)
        : space_{std::move(space)}, options_{options}, forecaster_{space_.task().model} {
        require_between("guided: candidates", static_cast<double>(options.candidates), 1, 100'000);
    }

    void tell(Context&, std::span<const Trial> trials) {
        for (const Trial& trial : trials) {
            if (!trial.fresh() || trial.costs.empty()) continue;
            if (const auto* report = trial.report.as<Report>()) {
                forecaster_.learn(*report);
                has_report_ = true;
            }
            const Metrics& metrics = trial.metrics;
            const detail::Forecast figures{metrics.find("latency_cycles").value_or(0),
                                           metrics.find("energy_pj").value_or(0),
                                           metrics.find("cost_usd").value_or(0)};
            // An imported trial may lack some of them.
            if (figures.minCoeff() > 0) measured_.push_back({ArraySpace::decode(trial.point), figures.log()});
        }
    }

    Batch propose(Context& context, const Critique& critique, std::size_t count) {
        if (!has_report_)
            return context.pending().empty() ? Batch::of(1, [&] { return opening(context); })
                                             : Batch::waiting();
        if (!critique.revisions.empty()) revisions_ = critique.revisions;
        forecaster_.fit();
        return Batch::of(count, [&] { return choose(context); });
    }

private:
    struct Measured {
        Design design;
        detail::Forecast figures;
        double score = 0;
    };

    /// The making of one proposal.
    struct Round {
        detail::Corrector corrector;
        double hope;  ///< In deviations.
        detail::CandidatePool pool;
    };

    /// For when a rule has excluded the initial design.
    std::optional<Point> opening(Context& context) const {
        return context.claim_near(space_.starts().front());
    }

    std::optional<Proposal> choose(Context& context) {
        draw_weights(context);
        for (Measured& known : measured_) known.score = score(context, known.design, known.figures);
        std::ranges::sort(measured_, {}, [](const Measured& m) { return std::tie(m.score, m.design); });
        Rng& rng = context.rng();
        // Half of the proposals shun the families that have had many evaluations.
        Round round{corrector(), rng.uniform(0.3, 3),
                    detail::CandidatePool{rng.chance(0.5) ? rng.uniform(0, 0.5) : 0}};
        for (std::size_t rank = 0, families = 0; const Measured& known : measured_) {
            const bool leads = round.pool.visit(known.design) && families++ < 12;
            if (rank++ < 8 || leads) starts_.push_back(known.design);
        }
        for (Design& design : std::exchange(starts_, {}))
            consider(context, std::move(design), nullptr, round);
        for (const Revision& revision : revisions_) {
            const Point point =
                edited(context.schema(), context.trials()[revision.base].point, revision.edits).value();
            consider(context, ArraySpace::decode(point), &revision.reason, round);
        }
        for (std::size_t i = 0; i < options_.candidates && !round.pool.ranked().empty(); ++i)
            climb(context, round);
        for (const auto& [hopeful, leader] : round.pool.leaders()) {
            if (starts_.size() < 24) starts_.push_back(*leader.design);
        }
        for (const auto& [hopeful, candidate] : round.pool.ranked()) {
            if (auto point = context.claim(space_.encode(*candidate.design)))
                return Proposal{*std::move(point), {}, "guided", rationale(candidate)};
        }
        if (auto point = context.claim_near(space_.encode(measured_.front().design)))
            return *std::move(point);
        return std::nullopt;
    }

    /// With several objectives, each proposal aims at another part of the front.
    void draw_weights(Context& context) {
        weights_.assign(context.objectives().size(), 1);
        if (weights_.size() == 1) return;
        for (double& weight : weights_) weight = -std::log1p(-context.rng().uniform());
    }

    /// Less is better. Breaking a limit by 1% costs as much as a tenth of an objective.
    double score(const Context& context, const Design& design, const detail::Forecast& figures) const {
        const detail::Forecast plain = figures.exp();
        const Metrics metrics =
            metrics_of(plain[0], plain[1], plain[2], tops_penalty(design.tops(), space_.task().target_tops));
        double sum = 0;
        for (std::size_t i = 0; const auto& [metric, sense] : context.objectives())
            sum += weights_[i++] * (sense == Sense::minimize ? 1 : -1) * std::log(metrics[metric]);
        for (const Limit& limit : context.limits())
            sum += 10 * std::log1p(std::max(0.0, limit.excess(metrics)));
        return sum;
    }

    detail::Corrector corrector() {
        constexpr std::size_t most = 96;  // the best ones, which bounds the time
        std::vector<detail::Corrector::Miss> misses;
        for (const Measured& known : std::span{measured_}.first(std::min(measured_.size(), most)))
            misses.push_back({&known.design, known.figures - forecaster_(known.design),
                              known.score - measured_.front().score});
        return detail::Corrector{misses};
    }

    void consider(const Context& context, Design design, const std::string* reason, Round& round) {
        const Design* kept = round.pool.admit(std::move(design));
        if (!kept || (!context.space().rules().empty() && context.space().broken_rule(space_.encode(*kept))))
            return;
        const auto [shift, doubt] = round.corrector(*kept);
        const detail::Forecast figures = forecaster_(*kept) + shift;
        round.pool.rank({kept, figures, reason}, score(context, *kept, figures) - round.hope * doubt);
    }

    /// Reshapes one of the leading candidates, once or more.
    void climb(Context& context, Round& round) {
        Rng& rng = context.rng();
        const detail::Candidate& parent = round.pool.parent(rng);
        Design design = *parent.design;
        for (bool again = true; again; again = rng.chance(0.4)) {
            if (auto changed = detail::reshaped(space_.task(), design, rng)) design = *std::move(changed);
        }
        consider(context, std::move(design), parent.reason, round);
    }

    std::string rationale(const detail::Candidate& candidate) const {
        const detail::Forecast ratios = (candidate.figures - measured_.front().figures).exp();
        return concat(candidate.reason ? *candidate.reason + "; " : "",
                      "forecast against the best design: latency x", rounded(ratios[0], 3), ", energy x",
                      rounded(ratios[1], 3), ", cost x", rounded(ratios[2], 3));
    }

    ArraySpace space_;
    GuidedOptions options_;
    detail::Forecaster forecaster_;
    bool has_report_ = false;
    std::vector<Measured> measured_;
    std::vector<Design> starts_;  ///< The last proposal's leaders, from which the next climbs on.
    std::vector<Revision> revisions_;
    std::vector<double> weights_;
};

}  // namespace dsekit::chiplet_array
