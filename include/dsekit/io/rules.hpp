#pragma once

// Rules, conditions and limits written as expressions.

#include <dsekit/io/expression.hpp>
#include <dsekit/search/goal.hpp>
#include <dsekit/space/formula_solver.hpp>
#include <dsekit/space/slot_numbers.hpp>

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace dsekit {

namespace detail {

/// An expression on the slots of a schema.
class SlotExpression {
public:
    SlotExpression(std::string_view text, const SlotLookup& find)
        : formula_{std::make_shared<const Formula>(
              parse_condition(text, [&](std::string_view name) { return declare(find(name)); }))} {}

    const std::shared_ptr<const Formula>& formula() const { return formula_; }
    std::size_t last_slot() const { return numbers_.empty() ? 0 : numbers_.rbegin()->first; }

    /// 0, 1, or Formula::absent if that depends on a parameter that does not apply.
    double operator()(const Point& point) const {
        return calculate(*formula_,
                         [&](std::size_t slot) { return numbers_.find(slot)->second(point[slot]); });
    }

private:
    Symbol declare(const Slot& slot) {
        numbers_.try_emplace(slot.index, slot);
        Symbol symbol{slot.index};
        if (slot.kind() != Kind::choice && slot.kind() != Kind::ordinal) return symbol;
        for (std::size_t level = 0; level < slot.levels(); ++level) {
            const Value value = slot.value(static_cast<double>(level));
            if (!value.number()) symbol.texts.push_back(value.text());
        }
        symbol.has_numbers = symbol.texts.size() < slot.levels();
        return symbol;
    }

    std::map<std::size_t, SlotNumbers> numbers_;
    std::shared_ptr<const Formula> formula_;
};

/// How far a comparison is from changing its truth, as a fraction of its constant side, or else of its
/// larger.
template <std::invocable<std::size_t> ValueOf>
double comparison_margin(const Formula& comparison, const ValueOf& value_of) {
    const double left = calculate(comparison.operands[0], value_of);
    const double right = calculate(comparison.operands[1], value_of);
    if (!std::isfinite(left) || !std::isfinite(right)) return 1;
    double scale = std::max(std::abs(left), std::abs(right));
    if (comparison.operands[0].variables().empty()) scale = std::abs(left);
    if (comparison.operands[1].variables().empty()) scale = std::abs(right);
    return std::abs(left - right) / (scale == 0 ? 1 : scale);
}

/// Above 0 exactly where `formula` is not as `wanted`, and the more so the further it is from that.
template <std::invocable<std::size_t> ValueOf>
double formula_excess(const Formula& formula, bool wanted, const ValueOf& value_of) {
    if (formula.op == Formula::Op::logical_not) return formula_excess(formula.operands[0], !wanted, value_of);
    if (formula.is_comparison()) {
        const double margin = comparison_margin(formula, value_of);
        return (calculate(formula, value_of) == 1) == wanted ? -margin : std::max(margin, 1e-12);
    }
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    double total = 0;
    for (const Formula& part : formula.operands) {
        const double excess = formula_excess(part, wanted, value_of);
        least = std::min(least, excess);
        most = std::max(most, excess);
        total += std::max(excess, 0.0);
    }
    if (!wanted) return least;
    return most > 0 ? total : most;
}

}  // namespace detail

/// Adds rules such as "tile_m * tile_n <= 4096" to a space, which from then on builds its designs to meet
/// them. A rule that depends on a parameter which does not apply is met. Throws InputError for a fault in an
/// expression, or rules that no design satisfies.
inline void require(FlatSpace& space, const std::vector<std::string>& expressions) {
    std::vector<Rule> rules;
    for (const std::string& text : expressions) {
        const detail::SlotExpression rule{
            text, [&](std::string_view name) -> const Slot& { return space.schema().at(name); }};
        rules.push_back({text, [rule](const Point& point) { return rule(point) != 0; }, rule.last_slot(),
                         rule.formula()});
    }
    add_formula_rules(space, rules);
}

inline void require(FlatSpace& space, std::initializer_list<std::string> expressions) {
    require(space, std::vector(expressions));
}

/// A parameter's condition, such as "prefetcher != 'none'". One that depends on a parameter which does not
/// apply is false. The expression is checked when the schema is built.
inline Condition condition(const std::string& expression) {
    return {expression, [expression](const SlotLookup& find) -> PointPredicate {
                return [truth = detail::SlotExpression{expression, find}](const Point& point) {
                    return truth(point) == 1;
                };
            }};
}

/// The metrics that a limit's expression names, in order of first use.
inline std::vector<std::string> metrics_in(std::string_view expression) {
    std::vector<std::string> names;
    parse_condition(expression, [&](std::string_view name) {
        if (std::ranges::find(names, name) == names.end()) names.emplace_back(name);
        return Symbol{0};
    });
    return names;
}

/// A limit on metrics, such as "area <= 12". Its excess is graded, so that policies can move towards meeting
/// it: a comparison gives the fraction by which it misses, `and` the sum of its parts and `or` the least.
inline Limit limit(const std::string& expression) {
    const std::vector<std::string> names = metrics_in(expression);
    const Formula formula = parse_condition(expression, [&](std::string_view name) {
        return Symbol{static_cast<std::size_t>(std::ranges::find(names, name) - names.begin())};
    });
    return {expression, [names, formula](const Metrics& metrics) {
                return detail::formula_excess(formula, true,
                                              [&](std::size_t metric) { return metrics[names[metric]]; });
            }};
}

}  // namespace dsekit
