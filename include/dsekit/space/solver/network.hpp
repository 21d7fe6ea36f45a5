#pragma once

#include <dsekit/space/schema.hpp>
#include <dsekit/space/solver/domain.hpp>

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

namespace dsekit::detail::solver {

using Slots = std::vector<std::size_t>;

/// A rule, or one of the parts that `and` joins in it.
struct Constraint {
    Formula formula;
    Slots scope;       ///< The slots that it reads, and those that decide whether they apply. Rising.
    std::size_t cost;  ///< Of one evaluation, in nodes.

    /// An equation leaves few values for its last slot, so changing one slot at a time seldom satisfies it.
    bool is_equation() const { return formula.op == Formula::Op::equal && scope.size() > 1; }
};

/// Rules as a constraint network: the values open to each slot, and the constraints that tie slots together.
/// A slot that does not apply still has a value here, which no formula sees.
struct Network {
    const Schema* schema;
    std::vector<Domain> domains;
    std::vector<Constraint> constraints;
    std::vector<std::vector<std::size_t>>
        watchers;  ///< For each slot, the constraints that have it in scope.

    Network(const Schema& slots, std::span<const Formula* const> rules)
        : schema{&slots}, domains(slots.begin(), slots.end()), watchers(slots.size()) {
        for (const Formula* rule : rules) add_rule(*rule);
    }

    /// The groups of slots that the constraints for which `joins` holds tie together, each rising. A slot
    /// with none of them is in a group only if `with_loners`.
    template <std::predicate<const Constraint&> Joins>
    std::vector<Slots> groups(Joins joins, bool with_loners) const {
        std::vector<Slots> ties;
        for (const Constraint& constraint : constraints) {
            if (joins(constraint) && !constraint.scope.empty()) ties.push_back(constraint.scope);
        }
        for (std::size_t slot = 0; with_loners && slot < domains.size(); ++slot)
            ties.push_back(with_ancestors({slot}));
        return merged(ties);
    }

    /// The constraints on any of `slots`, rising.
    std::vector<std::size_t> constraints_on(const Slots& slots) const {
        std::vector<std::size_t> found;
        for (const std::size_t slot : slots)
            found.insert(found.end(), watchers[slot].begin(), watchers[slot].end());
        std::ranges::sort(found);
        found.erase(std::unique(found.begin(), found.end()), found.end());
        return found;
    }

private:
    using Op = Formula::Op;

    void add_rule(const Formula& rule) {
        if (rule.op == Op::logical_and) {
            for (const Formula& part : rule.operands) add_rule(part);
            return;
        }
        add_constraint(rule);
        if (rule.op != Op::equal) return;
        for (const std::size_t side : {0, 1}) {
            const Formula& term = rule.operands[side];
            const Formula& other = rule.operands[1 - side];
            if (term.op == Op::multiply) add_divisibility(other, term);
            if (term.op == Op::modulo && term.operands.size() == 2 && other.op == Op::constant &&
                other.constant == 0) {
                add_divisibility(term.operands[0], term.operands[1]);
            }
        }
    }

    /// If a product of whole numbers divides a constant, each factor does. Intervals alone cannot see that.
    void add_divisibility(const Formula& dividend, const Formula& product) {
        if (product.op != Op::multiply || !dividend.variables().empty()) return;
        const auto bounds_of = [this](std::size_t slot) {
            return (*schema)[slot].conditions.empty() ? domains[slot].bounds(domains[slot].whole())
                                                      : Bounds{};
        };
        const Bounds total = bound(dividend, bounds_of);
        const auto is_whole_number = [&](const Formula& factor) {
            return factor.operands.empty() && bound(factor, bounds_of).unit > 0;
        };
        if (total.unit == 0 || total.low <= 0 || !std::ranges::all_of(product.operands, is_whole_number))
            return;
        for (const Formula& factor : product.operands) {
            if (factor.op != Op::variable) continue;
            add_constraint({Op::equal, {{Op::modulo, {{.constant = total.low}, factor}}, {.constant = 0}}});
        }
    }

    void add_constraint(const Formula& formula) {
        Constraint constraint{formula, with_ancestors(formula.variables()), 0};
        formula.for_each_node([&](const Formula&) { ++constraint.cost; });
        for (const std::size_t slot : constraint.scope) watchers[slot].push_back(constraints.size());
        constraints.push_back(std::move(constraint));
    }

    Slots with_ancestors(Slots slots) const {
        for (std::size_t i = 0; i < slots.size(); ++i) {
            for (const std::size_t parent : (*schema)[slots[i]].parents) {
                if (std::ranges::find(slots, parent) == slots.end()) slots.push_back(parent);
            }
        }
        std::ranges::sort(slots);
        return slots;
    }

    /// The unions of the ties that share slots, ordered by their first slot.
    std::vector<Slots> merged(const std::vector<Slots>& ties) const {
        const std::size_t untied = domains.size();
        Slots leader(domains.size(), untied);
        const auto root = [&](std::size_t slot) {
            if (leader[slot] == untied) leader[slot] = slot;
            while (leader[slot] != slot) slot = leader[slot] = leader[leader[slot]];
            return slot;
        };
        for (const Slots& tie : ties) {
            for (const std::size_t slot : tie) {
                const std::size_t a = root(slot);
                const std::size_t b = root(tie.front());
                leader[std::max(a, b)] = std::min(a, b);
            }
        }
        std::vector<Slots> members(domains.size());
        for (std::size_t slot = 0; slot < domains.size(); ++slot) {
            if (leader[slot] != untied) members[root(slot)].push_back(slot);
        }
        std::erase_if(members, [](const Slots& group) { return group.empty(); });
        return members;
    }
};

}  // namespace dsekit::detail::solver
