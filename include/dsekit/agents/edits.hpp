#pragma once

// Models give designs as edits to an earlier trial, since a whole design can take thousands of tokens.

#include <dsekit/agents/toolbox.hpp>
#include <dsekit/io/design_json.hpp>

#include <fnmatch.h>

#include <string>
#include <vector>

namespace dsekit::agents {

inline json::object edits_shape() {
    return shape::list_of(
        shape::object({{"path", shape::text("a parameter; * matches any text")}, {"value", shape::scalar()}}),
        "applied in order");
}

/// `{"base", "edits", "reason"}`.
inline json::object design_shape() {
    return shape::object({{"base", shape::integer("the trial to start from; -1 for none")},
                          {"edits", edits_shape()},
                          {"reason", shape::text()}});
}

/// The slots that a path names, where * stands for any text. Throws InputError if there is none.
inline std::vector<const Slot*> slots_matching(const Schema& schema, const std::string& path) {
    if (schema.find(path) || path.find('*') == std::string::npos) return {&schema.at(path)};
    std::string pattern;
    for (const char letter : path) pattern += letter == '*' ? "*" : concat('\\', letter);
    std::vector<const Slot*> slots;
    for (const Slot& slot : schema) {
        if (::fnmatch(pattern.c_str(), slot.path.c_str(), 0) == 0) slots.push_back(&slot);
    }
    if (slots.empty()) throw InputError{"no parameter matches '", path, "'"};
    return slots;
}

/// A model's value as a coordinate of `slot`, also if it wrote 8 as "8" or "8" as 8. Throws InputError.
inline double coordinate_in(const Slot& slot, const JsonView& given) {
    const Value value = *to_value(given.value());
    if (const auto coordinate = slot.find(value)) return *coordinate;
    if (const auto coordinate = slot.find(value.text())) return *coordinate;
    try {
        if (const auto number = to_value(parse_json(value.text())); number && slot.find(*number))
            return *slot.find(*number);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it is no number, as the error below says
    }
    return slot.coordinate(value);
}

/// Gives each element of a list that has no values those of the element before it.
inline void fill_new_elements(const Slot& length, Point& point) {
    const auto width = static_cast<std::ptrdiff_t>(length.element_slots);
    const auto count = static_cast<std::ptrdiff_t>(*length.value(point[length.index]).number());
    for (std::ptrdiff_t i = 1; i < count; ++i) {
        const auto element = point.begin() + static_cast<std::ptrdiff_t>(length.index) + 1 + i * width;
        if (std::none_of(element, element + width, is_active)) std::copy(element - width, element, element);
    }
}

/// `point` after a model's edits, not yet settled. A list that grows repeats its last element.
inline Point with_edits(const Schema& schema, Point point, const JsonView& edits) {
    for (const JsonView& edit : edits.items()) {
        for (const Slot* slot : slots_matching(schema, edit["path"].text())) {
            point[slot->index] = coordinate_in(*slot, edit["value"]);
            if (slot->element_slots > 0) fill_new_elements(*slot, point);
        }
    }
    return point;
}

/// The legal, settled design that `{"base", "edits"}` describes. Parameters that neither gives are drawn from
/// `rng`. Throws InputError with the fault.
inline Point revised(const Context& context, const JsonView& design, Rng& rng) {
    const auto base = design.find("base");
    const bool from_nothing = !base || base->integer() < 0;
    if (from_nothing && design["edits"].items().empty()) throw design.error("give a base or some edits");
    Point point =
        with_edits(context.schema(),
                   from_nothing ? Point(context.schema().size()) : trial_numbered(context, *base).point,
                   design["edits"]);
    context.space().settle(point, rng);
    if (const Rule* rule = context.space().broken_rule(point)) throw design.error(rule->refusal());
    return point;
}

}  // namespace dsekit::agents
