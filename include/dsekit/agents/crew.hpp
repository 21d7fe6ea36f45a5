#pragma once

#include <dsekit/agents/briefing.hpp>
#include <dsekit/agents/react.hpp>
#include <dsekit/search/critic.hpp>

#include <memory>

namespace dsekit::agents {

/// What the agents of one policy share.
struct Crew {
    Crew(Knowledge briefing, llm::Models models, AgentOptions options)
        : desk{std::make_shared<Desk>(std::move(models), std::move(options))},
          knowledge{std::make_shared<const Knowledge>(std::move(briefing))} {}

    std::shared_ptr<Desk> desk;
    std::shared_ptr<const Knowledge> knowledge;
};

/// A critique in words, for a proposer's prompt.
inline std::string critique_text(const Critique& critique) {
    std::string findings;
    for (const std::string& finding : critique.findings) findings += concat(finding, '\n');
    std::string revisions;
    for (const Revision& revision : critique.revisions) {
        const auto edit_text = [](const Edit& edit) { return concat(edit.path, '=', edit.value.text()); };
        revisions += concat("On trial ", revision.base, " set ", listed(revision.edits, edit_text), ": ",
                            clipped(revision.reason, 300), '\n');
    }
    return section("The critic's findings", clipped(std::move(findings), 8'000)) +
           section("The critic's recommendations", clipped(std::move(revisions), 4'000));
}

/// As revised(). Where the space is a list of designs, the error also gives the nearest one that is untried.
inline Point revised_or_hint(Context& context, const JsonView& design) {
    try {
        return revised(context, design, context.rng());
    } catch (const InputError& fault) {
        if (!context.space().listing()) throw;
        const bool has_base = design["base"].integer() >= 0;
        const Point start =
            has_base ? trial_numbered(context, design["base"]).point : Point(context.schema().size());
        const auto nearest = context.claim_near(with_edits(context.schema(), start, design["edits"]));
        if (!nearest) throw;
        throw InputError{fault.what(), "; the nearest untried design is ",
                         design_text(context.schema(), *nearest, 600)};
    }
}

/// Adds to `accepted`, up to `most`, those of a model's designs that are legal, new and pass `check`, and
/// returns what is wrong with the others.
template <std::invocable<const Point&> Check>
std::string accept_designs(Context& context, const JsonView& designs, const std::string& origin,
                           std::size_t most, std::vector<Proposal>& accepted, Check check) {
    std::string faults;
    for (const JsonView& design : designs.items()) {
        if (accepted.size() >= most) break;
        try {
            Point point = revised_or_hint(context, design);
            if (const Trial* known = context.find(point))
                throw design.error("was already evaluated, as ", result_text(*known));
            within(design.path(), [&] { check(point); });
            if (std::ranges::count(accepted, point, &Proposal::point) > 0) continue;
            accepted.emplace_back(std::move(point), Tag{}, origin, clipped(design["reason"].text(), 1'000));
        } catch (const InputError& fault) {
            faults += concat(fault.what(), '\n');
        }
    }
    return faults;
}

}  // namespace dsekit::agents
