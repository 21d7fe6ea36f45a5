#pragma once

// The "parameters" of a study file. docs/study-files.md describes them.

#include <dsekit/io/design_json.hpp>
#include <dsekit/io/detail/csv_numbers.hpp>
#include <dsekit/io/rules.hpp>

#include <cmath>
#include <string>
#include <vector>

namespace dsekit {

inline std::vector<Parameter> parameters_from_json(const JsonView& object);

namespace detail {

/// Bounds what a few keystrokes can make a study file allocate.
inline constexpr std::size_t most_generated_items = 100'000;

inline std::vector<Value> values_from_json(const JsonView& list) {
    std::vector<Value> values;
    for (const JsonView& item : list.items()) {
        const auto value = to_value(item.value());
        if (!value) throw item.error("expected a number, text, true or false, found ", to_text(item.value()));
        values.push_back(*value);
    }
    return values;
}

/// Without `ordered`, numbers are taken to be ordered and anything else not.
inline Range listed_range(const JsonView& list, std::optional<bool> ordered) {
    std::vector<Value> values = values_from_json(list);
    const auto& items = list.value().get_array();
    if (values.size() == 2 && values[0] != values[1] && std::ranges::all_of(items, &json::value::is_bool))
        return Range::boolean();
    return within(list.path(), [&] {
        return ordered.value_or(std::ranges::all_of(items, &json::value::is_number))
                   ? Range::ordinal(std::move(values))
                   : Range::choice(std::move(values));
    });
}

/// min, min + step, ... as the decimals that a person would write.
inline Range stepped_range(double min, double max, double step) {
    if (min > max) throw InputError{"the minimum ", min, " is above the maximum ", max};
    const double steps = std::floor((max - min) / step + 1e-9);
    if (steps >= most_generated_items)
        throw InputError{"a step of ", step, " gives more than ", most_generated_items, " values"};
    std::vector<Value> values;
    for (std::size_t level = 0; level <= static_cast<std::size_t>(steps); ++level) {
        const double value = min + static_cast<double>(level) * step;
        values.emplace_back(std::abs(value) < 1e-9 * step ? 0 : *plain_number(rounded(value, 12)));
    }
    return Range::ordinal(std::move(values));
}

inline Range bounded_range(const JsonView& declared) {
    const auto flag = [&](std::string_view key) { return declared.find(key) && declared[key].boolean(); };
    const auto step = declared.find("step");
    const double min = declared["min"].number();
    const double max = declared["max"].number();
    const bool logarithmic = flag("log");
    if (logarithmic && (step || flag("integer"))) {
        throw declared.error(
            "'log' is for real ranges; list the sizes instead, as in \"values\": [1, 2, 4, 8]");
    }
    const double stride = step ? step->positive() : 1;
    if (flag("integer") || (step && is_whole(min) && is_whole(max) && is_whole(stride))) {
        const std::array whole{declared["min"].integer(), declared["max"].integer(),
                               step ? step->integer() : 1};
        return within(declared.path(), [&] { return Range::integer(whole[0], whole[1], whole[2]); });
    }
    return within(declared.path(), [&] {
        return step ? stepped_range(min, max, stride)
                    : Range::real(min, max, logarithmic ? Scale::log : Scale::linear);
    });
}

inline Parameter parameter_from_json(const std::string& name, const JsonView& declared);

inline std::size_t node_count(const Parameter& parameter) {
    std::size_t count = 1;
    for (const Parameter& member : parameter.members) count += node_count(member);
    return count;
}

inline Parameter sequence_from_json(const std::string& name, const JsonView& declared) {
    const Parameter element = parameter_from_json("", declared["each"]);
    const JsonView length = declared["length"];
    const bool varies = length.value().is_object();
    const auto most = (varies ? length.only({"min", "max"})["max"] : length).integer<std::size_t>();
    if (most > most_generated_items / node_count(element))
        throw length.error("this gives more than ", most_generated_items, " parameters");
    if (!varies) return Parameter::array(name, most, element);
    const auto least = length["min"].integer<std::size_t>();
    return within(length.path(), [&] { return Parameter::list(name, least, most, element); });
}

inline Parameter unconditional_from_json(const std::string& name, const JsonView& declared) {
    declared.only(
        {"values", "choices", "min", "max", "integer", "step", "log", "fields", "each", "length", "when"});
    const auto is_form = [&](std::initializer_list<std::string_view> keys) {
        if (!declared.find(*keys.begin())) return false;
        for (const auto& member : declared.object()) {
            const std::string_view key = member.key();
            if (key != "when" && std::ranges::count(keys, key) == 0)
                throw declared.error("'", key, "' does not go with '", *keys.begin(), "'");
        }
        return true;
    };
    if (is_form({"values"})) return Parameter::scalar(name, listed_range(declared["values"], true));
    if (is_form({"choices"})) return Parameter::scalar(name, listed_range(declared["choices"], false));
    if (is_form({"min", "max", "integer", "step", "log"}))
        return Parameter::scalar(name, bounded_range(declared));
    if (is_form({"fields"})) return Parameter::record(name, parameters_from_json(declared["fields"]));
    if (is_form({"each", "length"})) return sequence_from_json(name, declared);
    throw declared.error("expected 'values', 'choices', 'min' and 'max', 'fields', or 'each' and 'length'");
}

inline Parameter parameter_from_json(const std::string& name, const JsonView& declared) {
    if (declared.value().is_array()) return Parameter::scalar(name, listed_range(declared, std::nullopt));
    Parameter parameter = unconditional_from_json(name, declared);
    if (const auto when = declared.find("when")) parameter.conditions.push_back(condition(when->text()));
    return parameter;
}

/// Whether a condition anywhere in a declaration reads the parameter `name`, or a part of it.
inline bool depends_on(const json::value& declared, std::string_view name) {
    const auto reads_name = [&](std::string_view expression) {
        using enum ExpressionTokens::Kind;
        for (ExpressionTokens tokens{expression}; tokens.next().kind != end;) {
            const ExpressionTokens::Token token = tokens.take();
            const std::string_view root = token.spelling.substr(0, token.spelling.find_first_of(".["));
            if ((token.kind == word || token.kind == quoted_name) && (token.spelling == name || root == name))
                return true;
        }
        return false;
    };
    return declared.is_object() && std::ranges::any_of(declared.get_object(), [&](const auto& member) {
               const json::value& value = member.value();
               return member.key() == "when" && value.is_string() ? reads_name(value.get_string())
                                                                  : depends_on(value, name);
           });
}

}  // namespace detail

/// An object of declarations by name. They keep their order, except that one goes after those that its
/// conditions read. Throws InputError with the place of the fault.
inline std::vector<Parameter> parameters_from_json(const JsonView& object) {
    std::vector<Parameter> parameters;
    const auto members = object.members();
    std::vector<bool> reached(members.size());
    const std::function<void(std::size_t)> declare = [&](std::size_t index) {
        reached[index] = true;
        const JsonView& declared = members[index].second;
        Parameter parameter = detail::parameter_from_json(members[index].first, declared);
        for (std::size_t other = 0; other < members.size(); ++other) {
            const auto is_needed = [&] { return detail::depends_on(declared.value(), members[other].first); };
            if (!reached[other] && within(declared.path(), is_needed)) declare(other);
        }
        parameters.push_back(std::move(parameter));
    };
    for (std::size_t index = 0; index < members.size(); ++index) {
        if (!reached[index]) declare(index);
    }
    return parameters;
}

}  // namespace dsekit
