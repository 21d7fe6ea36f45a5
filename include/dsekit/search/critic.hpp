#pragma once

#include <dsekit/search/optimizer.hpp>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace dsekit {

/// A new value for the parameter at `path`, such as "chiplets[2].array".
struct Edit {
    std::string path;
    Value value;
};

/// Edits to try together on the design of an earlier trial.
struct Revision {
    std::size_t base;  ///< The trial's id.
    std::vector<Edit> edits;
    std::string reason;
    std::string origin = "critic";
};

struct Critique {
    std::vector<std::string> findings{};
    std::vector<Revision> revisions{};  ///< The most promising first.
    std::optional<std::size_t> base{};  ///< The trial that the findings are about, if they are about one.
    bool pending = false;  ///< The critic is still thinking, and must be called again, with any newer trials.
};

/// A finished trial with its report.
template <std::copy_constructible Report>
struct Reported {
    const Trial& trial;
    const Report& report;
};

/// Turns trials and their reports into advice. It names the report that it reads with `using Report = ...`.
/// It is given each trial that has such a report once; all the others are in the context.
template <class C>
concept Critic = std::move_constructible<C> &&
                 requires(C& critic, Context& context, std::span<const Reported<ReportOf<C>>> trials) {
                     { critic.critique(context, trials) } -> std::same_as<Critique>;
                 };

/// Turns advice into designs. The critique covers the trials since the last call, and is empty if there were
/// none. It may have a `tell`, like an optimizer.
template <class P>
concept Proposer = std::move_constructible<P> &&
                   requires(P& proposer, Context& context, const Critique& critique, std::size_t n) {
                       { proposer.propose(context, critique, n) } -> std::convertible_to<Batch>;
                   };

/// The report that two parts read between them. They must not ask for different ones.
template <std::move_constructible A, std::move_constructible B>
struct SharedReport {
    using type = std::conditional_t<std::same_as<ReportOf<A>, NoReport>, ReportOf<B>, ReportOf<A>>;
    static_assert(std::same_as<ReportOf<B>, NoReport> || std::same_as<ReportOf<B>, type>,
                  "these two parts need reports of different types, and an evaluator has only one");
};

/// Those of the trials, given by id, that have a report of this type. With NoReport, all of them.
template <std::copy_constructible Report>
std::vector<Reported<Report>> with_reports(const Context& context, std::span<const std::size_t> ids) {
    std::vector<Reported<Report>> reported;
    for (const std::size_t id : ids) {
        const Trial& trial = context.trials()[id];
        if constexpr (std::same_as<Report, NoReport>) {
            static constexpr NoReport none;
            reported.push_back({trial, none});
        } else if (const auto* report = trial.report.as<Report>()) {
            reported.push_back({trial, *report});
        }
    }
    return reported;
}

/// `point` after `edits`, not yet settled. Nothing if one of them has an undeclared value.
/// Throws InputError for an unknown path.
inline std::optional<Point> edited(const Schema& schema, Point point, std::span<const Edit> edits) {
    for (const auto& [path, value] : edits) {
        const Slot& slot = schema.at(path);
        const auto coordinate = slot.find(value);
        if (!coordinate) return std::nullopt;
        point[slot.index] = *coordinate;
    }
    return point;
}

/// The edits that turn one complete point into another.
inline std::vector<Edit> edits_between(const Schema& schema, const Point& from, const Point& to) {
    std::vector<Edit> edits;
    for (const Slot& slot : schema) {
        const double coordinate = to[slot.index];
        if (is_active(coordinate) && coordinate != from[slot.index])
            edits.push_back({slot.path, slot.value(coordinate)});
    }
    return edits;
}

/// The revised design as a claimed proposal. Nothing if it has an undeclared value, is illegal, or is taken.
inline std::optional<Proposal> claim_revision(Context& context, const Revision& revision) {
    if (revision.base >= context.trials().size())
        throw InputError{"a revision is based on the unknown trial ", revision.base};
    auto point = edited(context.schema(), context.trials()[revision.base].point, revision.edits);
    if (point) point = context.claim(*std::move(point));
    if (!point) return std::nullopt;
    return Proposal{*std::move(point), Tag{}, revision.origin, revision.reason};
}

}  // namespace dsekit
