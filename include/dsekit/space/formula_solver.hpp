#pragma once

#include <dsekit/space/flat_space.hpp>
#include <dsekit/space/solver/repair.hpp>
#include <dsekit/space/solver/sampler.hpp>

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

namespace dsekit {

/// Builds the designs that meet the rules which have a formula, however rare they are. Groups of slots that
/// share no rule are solved apart. It may be used from several threads, and the schema must outlive it.
class FormulaSolver {
    using Box = detail::solver::Box;
    using Finding = detail::solver::Finding;
    using Network = detail::solver::Network;
    using Slots = detail::solver::Slots;
    using Solutions = detail::solver::Solutions;

public:
    /// Throws InputError, naming rules that conflict, if it finds no design.
    FormulaSolver(const Schema& schema, std::span<const Rule> rules)
        : network_{network_of(schema, with_formulas(rules))} {
        const Finding finding = solve(network_, full_work, known_);
        if (finding == Finding::solution) return;
        std::vector<const Rule*> suspects = with_formulas(rules);
        std::erase_if(suspects, [this](const Rule* rule) { return !concerns(*rule, known_.back().slots); });
        throw conflict(schema, std::move(suspects), finding);
    }

    /// `hint` with few changes, and small ones, that make it meet the rules. Its inactive slots are free, so
    /// a blank hint gives a random design. Slots that no rule concerns are left as they are.
    Point near(Point hint, Rng& rng) const {
        Box box{network_};
        for (const detail::solver::GroupSampler& sampler : samplers()) {
            const Slots& slots = sampler.slots();
            const bool blank =
                std::ranges::none_of(slots, [&](std::size_t slot) { return is_active(hint[slot]); });
            if (!blank && is_solution(hint, slots)) continue;
            if (blank || !repair(box, slots, hint, rng)) sampler.draw(box, rng);
            write(box, slots, hint);
        }
        return hint;
    }

    /// See RuleSolver::propose.
    double propose(Point& point, Rng& rng) const {
        Box box{network_};
        double weight = 0;
        for (const detail::solver::GroupSampler& sampler : samplers()) {
            weight += sampler.propose_weighted(box, rng);
            write(box, sampler.slots(), point);
        }
        return weight;
    }

    /// Every design that meets the rules, or nothing if there are more than `most`, a slot is real, or
    /// listing them takes too long.
    std::optional<std::vector<Point>> all(std::size_t most) const {
        if (!std::ranges::all_of(*network_.schema, &Slot::discrete)) return std::nullopt;
        Box box{network_};
        box.allow_work(2 * full_work);
        std::vector<Solutions> factors;
        std::size_t count = 1;
        for (const Slots& group : network_.groups(every_constraint, true)) {
            auto solutions = list_solutions(box, group, network_.constraints_on(group), most / count);
            if (!solutions) return std::nullopt;
            count *= solutions->size();
            factors.push_back(*std::move(solutions));
        }
        std::vector<Point> designs(count, Point(network_.domains.size()));
        for (std::size_t index = 0; index < count; ++index) {
            std::size_t digits = index;
            for (const Solutions& factor : factors | std::views::reverse) {
                factor.load(digits % factor.size(), box);
                digits /= factor.size();
                for (const std::size_t slot : factor.slots) designs[index][slot] = box.coordinate(slot);
            }
        }
        return designs;
    }

private:
    static constexpr std::int64_t full_work = 100'000'000;  ///< About a second.

    static bool every_constraint(const detail::solver::Constraint&) { return true; }

    static std::vector<const Rule*> with_formulas(std::span<const Rule> rules) {
        std::vector<const Rule*> chosen;
        for (const Rule& rule : rules) {
            if (rule.formula) chosen.push_back(&rule);
        }
        return chosen;
    }

    static Network network_of(const Schema& schema, const std::vector<const Rule*>& rules) {
        std::vector<const Formula*> formulas(rules.size());
        std::ranges::transform(rules, formulas.begin(), [](const Rule* rule) { return rule->formula.get(); });
        Network network{schema, formulas};
        list_admitted_values(network);
        return network;
    }

    /// Every rule concerns the empty group, which stands for the constraints that read no slot.
    static bool concerns(const Rule& rule, const Slots& group) {
        const Slots read = rule.formula->variables();
        return group.empty() || std::ranges::find_first_of(read, group) != read.end();
    }

    /// Appends one solution for each group of slots. If it fails, the last group appended is at fault.
    static Finding solve(const Network& network, std::int64_t work, std::vector<Solutions>& solutions) {
        Box box{network};
        Rng rng{0};
        for (std::size_t index = 0; index < network.constraints.size(); ++index) {
            if (!network.constraints[index].scope.empty() || box.satisfies({&index, 1})) continue;
            solutions.emplace_back();
            return Finding::none_exists;
        }
        for (const Slots& group : network.groups(every_constraint, false)) {
            solutions.push_back({group});
            const Finding finding = find_random_solution(box, group, work, rng);
            if (finding != Finding::solution) return finding;
            solutions.back().record(box);
        }
        return Finding::solution;
    }

    /// Drops each rule in turn without which the others fare no better, and blames those that are left.
    static InputError conflict(const Schema& schema, std::vector<const Rule*> rules, Finding finding) {
        const std::int64_t work = full_work / std::ssize(rules);
        for (std::size_t index = rules.size(); index-- > 0;) {
            std::vector<const Rule*> others = rules;
            std::erase(others, rules[index]);
            std::vector<Solutions> ignored;
            const Finding without = solve(network_of(schema, others), work, ignored);
            if (without == Finding::none_exists) finding = without;
            if (without == finding) rules = std::move(others);
        }
        const auto quoted = [](const Rule* rule) { return concat('\'', rule->description, '\''); };
        return InputError{
            finding == Finding::none_exists ? "no design satisfies " : "found no design that satisfies ",
            rules.size() == 1 ? "the rule " : "these rules together: ", listed(rules, quoted, SIZE_MAX)};
    }

    const std::vector<detail::solver::GroupSampler>& samplers() const {
        std::call_once(samplers_built_, [this] { build_samplers(); });
        return samplers_;
    }

    /// Their seed is fixed, so that what a caller draws depends on its own generator alone.
    void build_samplers() const {
        Box box{network_};
        Rng rng{0};
        const auto equation_groups =
            network_.groups(std::mem_fn(&detail::solver::Constraint::is_equation), false);
        for (const Solutions& known : known_) samplers_.emplace_back(box, known, equation_groups, rng);
    }

    /// Whether `point` is complete in `slots`, and meets the constraints on them.
    bool is_solution(const Point& point, const Slots& slots) const {
        const auto number_of = [&](std::size_t slot) {
            return network_.domains[slot].numbers()(point[slot]);
        };
        const auto settled = [&](std::size_t slot) {
            return is_active(point[slot]) == (*network_.schema)[slot].applies(point);
        };
        return std::ranges::all_of(slots, settled) &&
               std::ranges::all_of(network_.constraints, [&](const auto& constraint) {
                   return constraint.scope.empty() ||
                          !std::ranges::binary_search(slots, constraint.scope.front()) ||
                          calculate(constraint.formula, number_of) != 0;
               });
    }

    /// Puts the box's solution in `point`. Reals that moved only onto the solver's grid stay as they were, if
    /// they can.
    void write(Box& box, const Slots& slots, Point& point) const {
        for (const bool keep_reals : {true, false}) {
            bool kept = false;
            for (const std::size_t slot : slots) {
                const double found = box.coordinate(slot);
                const bool keep = keep_reals && !(*network_.schema)[slot].discrete() && is_active(found) &&
                                  is_active(point[slot]) &&
                                  std::abs(network_.domains[slot].nearest(point[slot]) - box[slot].low) <= 1;
                if (!keep) point[slot] = found;
                kept = kept || keep;
            }
            if (!kept || is_solution(point, slots)) return;
        }
    }

    Network network_;
    std::vector<Solutions> known_;
    mutable std::once_flag samplers_built_;
    mutable std::vector<detail::solver::GroupSampler> samplers_;
};

namespace detail {

/// A named type, by which a space's solver is known to be a FormulaSolver.
struct NearByFormulas {
    std::shared_ptr<const FormulaSolver> solver;

    std::optional<Point> operator()(const Point& hint, Rng& rng) const { return solver->near(hint, rng); }
};

}  // namespace detail

/// Adds rules that have formulas, and from then on builds designs to meet them, unless the space has a
/// listing or a solver of its own. Throws InputError, naming the rules, and changes nothing if it finds no
/// design that does.
inline void add_formula_rules(FlatSpace& space, const std::vector<Rule>& rules) {
    if (rules.empty()) return;
    FlatSpace ruled = space;
    for (const Rule& rule : rules) ruled.add_rule(rule);
    if (const auto* listing = ruled.listing()) {
        if (std::ranges::all_of(*listing,
                                [&](const Point& point) { return ruled.broken_rule(point) != nullptr; })) {
            throw ruled.unsatisfiable();
        }
    } else {
        const auto solver = std::make_shared<const FormulaSolver>(ruled.schema(), ruled.rules());
        if (const auto& near = ruled.solver().near; !near || near.target<detail::NearByFormulas>()) {
            ruled.set_solver({detail::NearByFormulas{solver},
                              [solver](std::size_t most) { return solver->all(most); },
                              [solver](Point& point, Rng& rng) { return solver->propose(point, rng); }});
        }
    }
    space = std::move(ruled);
}

}  // namespace dsekit
