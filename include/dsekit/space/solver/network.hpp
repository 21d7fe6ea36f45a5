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
    /// For each slot, the constraints that have it in scope.
    std::vector<std::vector<std::size_t>> watchers;

    Network(const Schema& slots, std::span<const Formula* const> rules)
        : schema{&slots}, domains(slots.begin(), slots.end()), watchers(slots.size()) {
        for (const Formula* rule : rules) add_rule(*rule);
        add_divisibility();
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
        return without_repeats(std::move(found));
    }

private:
    using Op = Formula::Op;

    void add_rule(const Formula& rule) {
        if (rule.op == Op::logical_and) {
            for (const Formula& part : rule.operands) add_rule(part);
            return;
        }
        add_constraint(rule);
    }

    /// Intervals cannot see that every factor of a constant divides it, and so does every divisor of a
    /// factor. This adds a constraint that says so for each such slot.
    void add_divisibility() {
        std::vector<double> multiples(domains.size());  // A constant that each slot divides, or 0.
        for (std::vector<double> before; before != multiples;) {
            before = multiples;
            for (const Constraint& constraint : constraints) {
                if (constraint.formula.op != Op::equal) continue;
                find_multiples(constraint.formula.operands[0], constraint.formula.operands[1], multiples);
                find_multiples(constraint.formula.operands[1], constraint.formula.operands[0], multiples);
            }
        }
        for (std::size_t slot = 0; slot < multiples.size(); ++slot) {
            if (multiples[slot] == 0) continue;
            const Formula remainder{Op::modulo,
                                    {{.constant = multiples[slot]}, {.op = Op::variable, .variable = slot}}};
            add_constraint({Op::equal, {remainder, {.constant = 0}}});
        }
    }

    /// Learns from `left == right` where it reads `n % divisor == 0` or `product == n`.
    void find_multiples(const Formula& left, const Formula& right, std::vector<double>& multiples) const {
        const bool by_remainder = left.op == Op::modulo && left.operands.size() == 2 &&
                                  right.op == Op::constant && right.constant == 0;
        const Formula& dividend = by_remainder ? left.operands[0] : right;
        const Formula& divisor = by_remainder ? left.operands[1] : left;
        const auto bounds_of = [this](std::size_t slot) {
            return (*schema)[slot].conditions.empty() ? domains[slot].bounds(domains[slot].whole())
                                                      : Bounds{};
        };
        if (dividend.op != Op::variable && !dividend.variables().empty()) return;
        const Bounds total = dividend.op == Op::variable ? Bounds::of(multiples[dividend.variable])
                                                         : bound(dividend, bounds_of);
        if (total.unit == 0 || total.low <= 0) return;
        const std::span factors =
            divisor.op == Op::multiply ? std::span{divisor.operands} : std::span{&divisor, 1};
        const auto is_whole_number = [&](const Formula& factor) {
            return factor.operands.empty() && bound(factor, bounds_of).unit > 0;
        };
        if (!std::ranges::all_of(factors, is_whole_number)) return;
        for (const Formula& factor : factors) {
            if (factor.op == Op::variable && multiples[factor.variable] == 0)
                multiples[factor.variable] = total.low;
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
