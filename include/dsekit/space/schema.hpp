#pragma once

#include <dsekit/space/parameter.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace dsekit {

/// A design's parameters, laid flat as slots. Sampling, moves, hashing and JSON all derive from it.
class Schema {
public:
    /// Throws InputError for a name used twice, or a condition on a parameter that is not declared earlier.
    [[gnu::cold]] explicit Schema(std::vector<Parameter> parameters)
        : root_{Parameter::record("", std::move(parameters))} {
        lay_out(root_, Place{});
        if (slots_.empty()) throw InputError{"a design space needs at least one parameter"};
    }

    std::size_t size() const { return slots_.size(); }
    const Slot& operator[](std::size_t index) const { return slots_[index]; }
    auto begin() const { return slots_.begin(); }
    auto end() const { return slots_.end(); }
    /// The record that holds every parameter.
    const Parameter& root() const { return root_; }

    const Slot* find(std::string_view path) const {
        const auto found = index_of_.find(path);
        return found == index_of_.end() ? nullptr : &slots_[found->second];
    }

    /// Throws InputError that suggests the nearest path.
    const Slot& at(std::string_view path) const {
        if (const Slot* slot = find(path)) return *slot;
        throw unknown("parameter", path, slots_, &Slot::path);
    }

    /// Nothing where the parameter does not apply.
    std::optional<Value> value(const Point& point, std::string_view path) const {
        const Slot& slot = at(path);
        if (!is_active(point[slot.index])) return std::nullopt;
        return slot.value(point[slot.index]);
    }

    /// Clears the slots that do not apply, and draws a value for each that applies and has none.
    void complete(Point& point, Rng& rng) const {
        for (const Slot& slot : slots_) {
            double& coordinate = point[slot.index];
            if (!slot.applies(point)) {
                coordinate = inactive;
            } else if (!is_active(coordinate)) {
                coordinate = slot.sample(rng);
            }
        }
    }

    /// Why `point` is not made of declared values, if it is not. Inactive slots pass.
    std::optional<std::string> fault(const Point& point) const {
        if (point.size() != size()) return concat("the point has ", point.size(), " slots, not ", size());
        for (const Slot& slot : slots_) {
            if (const double coordinate = point[slot.index];
                !slot.contains(coordinate) && is_active(coordinate)) {
                return concat(slot.path, ": ", coordinate, " is not the coordinate of ", slot.description());
            }
        }
        return std::nullopt;
    }

    /// Throws InputError if a slot applies and has no value.
    void require_complete(const Point& point) const {
        for (const Slot& slot : slots_) {
            if (!is_active(point[slot.index]) && slot.applies(point)) {
                throw InputError{slot.path, " is missing; it must be ", slot.description()};
            }
        }
    }

    /// The sum over slots of a difference from 0 to 1: by position if ordered, else whether they differ.
    /// It stops counting once it is above `cutoff`.
    double distance(const Point& a, const Point& b, double cutoff = HUGE_VAL) const {
        double sum = 0;
        for (std::size_t i = 0; i < size() && sum <= cutoff; ++i) {
            if (same_coordinate(a[i], b[i])) continue;
            const Slot& slot = slots_[i];
            const bool comparable = slot.ordered() && is_active(a[i]) && is_active(b[i]);
            sum += comparable ? std::abs(slot.to_unit(a[i]) - slot.to_unit(b[i])) : 1;
        }
        return sum;
    }

    /// Such as "ways=4, prefetcher=none".
    std::string text(const Point& point) const {
        std::string text;
        for (const Slot& slot : slots_) {
            if (!is_active(point[slot.index])) continue;
            text += concat(text.empty() ? "" : ", ", slot.path, '=', slot.value(point[slot.index]).text());
        }
        return text;
    }

private:
    /// What a parameter inherits from those around it.
    struct Place {
        std::string path{};
        std::vector<std::string> scopes{};  ///< Path prefixes of the enclosing records, outermost first.
        std::vector<PointPredicate> conditions{};
        std::string condition_text{};
        std::vector<std::size_t> parents{};

        void require(PointPredicate holds, std::string_view text) {
            conditions.push_back(std::move(holds));
            condition_text += concat(condition_text.empty() ? "" : " and ", text);
        }
    };

    [[gnu::cold]] void lay_out(Parameter& parameter, Place place) {
        for (const Condition& condition : parameter.conditions) {
            const auto lookup = [&](std::string_view name) -> const Slot& { return resolve(name, place); };
            within("the condition of " + place.path,
                   [&] { place.require(condition.bind(lookup), condition.text); });
        }
        parameter.first_slot = size();
        if (parameter.form == Parameter::Form::scalar) {
            add_slot(*parameter.range, place.path, place);
        } else if (parameter.form == Parameter::Form::record) {
            lay_out_fields(parameter, std::move(place));
        } else {
            lay_out_elements(parameter, place);
        }
        parameter.end_slot = size();
    }

    [[gnu::cold]] void lay_out_fields(Parameter& record, Place place) {
        const std::string prefix = place.path.empty() ? "" : place.path + '.';
        place.scopes.push_back(prefix);
        for (Parameter& field : record.members) {
            if (field.name.empty()) throw InputError{"a parameter has no name"};
            place.path = prefix + field.name;
            lay_out(field, place);
        }
    }

    [[gnu::cold]] void lay_out_elements(Parameter& sequence, const Place& place) {
        const bool varies = sequence.form == Parameter::Form::list;
        const std::size_t length = size();
        if (varies) add_slot(*sequence.range, place.path + ".size", place);
        double level = 0;  // of the least length that has the element
        for (std::size_t i = 0; i < sequence.members.size(); ++i) {
            Place element = place;
            element.path = concat(place.path, '[', i, ']');
            if (varies && slots_[length].value(level).number() <= static_cast<double>(i)) ++level;
            if (level > 0) {
                element.require(
                    [length, least = level](const Point& point) { return point[length] >= least; },
                    concat(place.path, ".size > ", i));
                element.parents.push_back(length);
            }
            lay_out(sequence.members[i], std::move(element));
            if (varies && i == 0) slots_[length].element_slots = size() - length - 1;
        }
    }

    [[gnu::cold]] void add_slot(const Range& range, const std::string& path, const Place& place) {
        if (!add_name(index_of_, path)) throw InputError{"the parameter '", path, "' is declared twice"};
        slots_.push_back({range, path, size(), place.conditions, place.condition_text, place.parents});
    }

    [[gnu::cold]] const Slot& resolve(std::string_view name, Place& place) const {
        for (std::size_t depth = place.scopes.size(); depth-- > 0;) {
            if (const Slot* slot = find(concat(place.scopes[depth], name))) {
                place.parents.push_back(slot->index);
                return *slot;
            }
        }
        throw unknown("earlier parameter", name, slots_, &Slot::path);
    }

    Parameter root_;
    std::vector<Slot> slots_;
    NameIndex index_of_;
};

}  // namespace dsekit
