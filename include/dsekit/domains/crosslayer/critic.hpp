#pragma once

// A critic that needs no language model. It includes nothing of the evaluator: all it knows of sizes, prices
// and rates, it has read in the reports of its own trials.

#include <dsekit/domains/crosslayer/analysis.hpp>
#include <dsekit/domains/crosslayer/guided/forecast.hpp>
#include <dsekit/domains/crosslayer/guided/merit.hpp>
#include <dsekit/domains/crosslayer/guided/variations.hpp>
#include <dsekit/search/critic.hpp>
#include <dsekit/space/space.hpp>

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace dsekit::crosslayer {

inline Scope scope_of(const Schema& schema) {
    return {schema.at("lateral").levels() > 2, schema.find("data_sharing") != nullptr,
            schema.find("topology") != nullptr};
}

/// Learns the parts from reports, forecasts the variations of the best designs, and advises the most
/// promising.
class ReportCritic {
public:
    using Report = crosslayer::Report;

    ReportCritic(Space<Design> space, const Workload& workload)
        : space_{std::move(space)}, scope_{scope_of(space_.schema())}, forecast_{workload} {}

    Critique critique(Context& context, std::span<const Reported<Report>> trials) {
        for (const auto& [trial, report] : trials) {
            forecast_.learn(report);
            seen_.push_back({trial.id, std::make_shared<const Report>(report)});
        }
        if (seen_.empty()) return {};
        const detail::Merit merit{context, forecast_.experience().scale};
        rank_trials(merit);

        std::vector<Lead> leads;
        leads.reserve(1024);
        for (const Lead& lead : leads_) leads.push_back(assess(lead.design, merit));
        climb(context, seen_.front().report->design, merit, leads);
        climb(context, seen_[context.rng().below(std::min<std::size_t>(seen_.size(), 20))].report->design,
              merit, leads);
        climb(context, best_uniform_start(merit, context.rng()), merit, leads);
        return {findings_of(*seen_.front().report), advise(context, leads)};
    }

private:
    struct Seen {
        std::size_t trial;
        std::shared_ptr<const Report> report;
        double merit = 0;
    };

    struct Lead {
        Design design;
        detail::Forecast::Expectation expected;
        double merit;
    };

    static constexpr std::size_t most_anchors = 100;
    static constexpr std::size_t most_advice = 16;

    void rank_trials(const detail::Merit& merit) {
        for (Seen& seen : seen_) seen.merit = merit(seen.report->totals);
        std::ranges::sort(seen_, {}, [](const Seen& seen) { return std::pair{seen.merit, seen.trial}; });
        std::vector<const Report*> anchors;
        for (const Seen& seen : seen_ | std::views::take(most_anchors)) anchors.push_back(seen.report.get());
        forecast_.anchor(anchors);
    }

    Lead assess(const Design& design, const detail::Merit& merit) const {
        const auto expected = forecast_(design);
        return {design, expected, merit(expected.figures)};
    }

    std::optional<Point> legal_point(const Context& context, const Design& design) const {
        Point point = space_.encode(design);
        context.space().canonicalize(point);
        return context.space().broken_rule(point) ? std::nullopt : std::optional{std::move(point)};
    }

    Design best_uniform_start(const detail::Merit& merit, Rng& rng) const {
        std::vector<Lead> starts;
        starts.reserve(8);
        for (int draw = 0; draw < 8; ++draw)
            starts.push_back(
                assess(detail::random_uniform_design(seen_.front().report->design, scope_, rng), merit));
        return std::ranges::min(starts, {}, &Lead::merit).design;
    }

    /// Follows the forecast downhill through legal designs, and notes all that it looks at.
    void climb(const Context& context, const Design& start, const detail::Merit& merit,
               std::vector<Lead>& leads) const {
        Lead here = assess(start, merit);
        if (!legal_point(context, start)) here.merit = HUGE_VAL;
        for (int step = 0; step < 12; ++step) {
            const Lead before = here;
            for (const Design& design : detail::Variations{before.design, scope_}.take()) {
                leads.push_back(assess(design, merit));
                if (leads.back().merit < here.merit - 1e-9 && legal_point(context, design))
                    here = leads.back();
            }
            if (here.merit == before.merit) return;
        }
    }

    /// Forecasts are less sure far from what was tried, so by turns such designs get the benefit of the
    /// doubt.
    std::vector<Revision> advise(const Context& context, const std::vector<Lead>& leads) {
        constexpr std::array doubts{0.0, 0.06, 0.24};
        const double doubt = doubts[critiques_++ % doubts.size()];
        std::vector<std::pair<double, const Lead*>> ranking;
        ranking.reserve(leads.size());
        for (const Lead& lead : leads)
            ranking.emplace_back(lead.merit - doubt * std::sqrt(std::min(1.0, lead.expected.novelty)), &lead);
        std::ranges::sort(ranking);
        const Seen& best = seen_.front();
        std::vector<Revision> revisions;
        leads_.clear();
        for (const auto& ranked : ranking) {
            const Lead& lead = *ranked.second;
            if (revisions.size() == most_advice) break;
            if (lead.expected.is_known || (!leads_.empty() && leads_.back().merit == lead.merit)) continue;
            const auto point = legal_point(context, lead.design);
            if (!point || context.taken(*point)) continue;
            leads_.push_back(lead);
            revisions.push_back({best.trial,
                                 edits_between(context.schema(), context.trials()[best.trial].point, *point),
                                 reason_for(lead, best)});
        }
        return revisions;
    }

    static std::string reason_for(const Lead& lead, const Seen& base) {
        const auto change = [&](const Figure& figure) {
            const std::string rise =
                percent(lead.expected.figures.*figure.of / base.report->totals.*figure.of - 1);
            return concat(figure.quantity, rise.starts_with('-') ? " " : " +", rise);
        };
        const LatencyBound bound = latency_bound(*base.report);
        return concat("against trial ", base.trial, ", which is bound by ", bound.resource, ", expect ",
                      listed(figures, change));
    }

    Space<Design> space_;
    Scope scope_;
    detail::Forecast forecast_;
    std::vector<Seen> seen_;  ///< Best first.
    std::size_t critiques_ = 0;
    std::vector<Lead> leads_;  ///< The last advice, to be weighed again.
};

}  // namespace dsekit::crosslayer
