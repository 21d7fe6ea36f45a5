#pragma once

#include <dsekit/space/slot.hpp>

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace dsekit {

/// Finds a parameter declared earlier, by its name in the same record or in one around it, or throws
/// InputError. The reference is valid only until Condition::bind returns.
using SlotLookup = std::function<const Slot&(std::string_view name)>;

/// When a parameter applies, in terms of parameters declared before it.
struct Condition {
    std::string text;
    std::function<PointPredicate(const SlotLookup&)> bind;

    /// Holds where the parameter `name` applies and has one of `values`.
    static Condition one_of(const std::string& name, const std::vector<Value>& values) {
        return {concat(name, values.size() == 1 ? " is " : " is one of ", listed(values, &Value::quoted)),
                [=](const SlotLookup& find) -> PointPredicate {
                    const Slot& parent = find(name);
                    std::vector<double> allowed(values.size());
                    std::ranges::transform(values, allowed.begin(),
                                           [&](const Value& v) { return parent.coordinate(v); });
                    return [allowed, index = parent.index](const Point& point) {
                        return std::ranges::find(allowed, point[index]) != allowed.end();
                    };
                }};
    }
};

/// A node of a design's structure. Space<T> derives these from its fields; a space that is known only at run
/// time builds them directly.
struct Parameter {
    enum class Form { scalar, record, array, list };

    std::string name;
    Form form;
    std::optional<Range> range{};      ///< A scalar's values, or a list's lengths.
    std::vector<Parameter> members{};  ///< A record's fields, or every element that a sequence can have.
    std::vector<Condition> conditions{};
    /// Its slots are [first_slot, end_slot), with a list's length first. Set by Schema.
    std::size_t first_slot = 0;
    std::size_t end_slot = 0;

    static Parameter scalar(std::string name, Range range) {
        return {std::move(name), Form::scalar, std::move(range)};
    }

    static Parameter record(std::string name, std::vector<Parameter> fields) {
        return {std::move(name), Form::record, std::nullopt, std::move(fields)};
    }

    static Parameter array(std::string name, std::size_t length, const Parameter& element) {
        return {std::move(name), Form::array, std::nullopt, std::vector(length, element)};
    }

    static Parameter list(std::string name, std::size_t min_length, std::size_t max_length,
                          const Parameter& element) {
        auto lengths =
            Range::integer(static_cast<std::int64_t>(min_length), static_cast<std::int64_t>(max_length));
        return {std::move(name), Form::list, std::move(lengths), std::vector(max_length, element)};
    }

    /// A list that has one of `lengths`, which ascend.
    static Parameter list(std::string name, const std::vector<int>& lengths, const Parameter& element) {
        auto range = Range::ordinal({lengths.begin(), lengths.end()});
        if (lengths.front() < 0 || !std::ranges::is_sorted(lengths))
            throw InputError{name, ": the lengths ", listed(lengths), " must ascend from 0 or more"};
        return {std::move(name), Form::list, std::move(range),
                std::vector(static_cast<std::size_t>(lengths.back()), element)};
    }

    Parameter when(Condition condition) && {
        conditions.push_back(std::move(condition));
        return std::move(*this);
    }
};

}  // namespace dsekit
