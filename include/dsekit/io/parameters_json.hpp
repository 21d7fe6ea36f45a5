#pragma once

// The "parameters" of a study file. docs/study-files.md describes them.

#include <dsekit/io/design_json.hpp>
#include <dsekit/io/detail/csv_numbers.hpp>
#include <dsekit/io/rules.hpp>

#include <cmath>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace dsekit {

// These bound what a few keystrokes can make a study file allocate.
/// With each element of an array or a list counted.
inline constexpr std::size_t max_parameters = 100'000;
inline constexpr std::size_t max_stepped_values = 100'000;
/// Of the names, values and conditions, if every parameter were written out in full.
inline constexpr std::size_t max_parameters_mib = 16;

namespace detail {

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
    if (steps >= max_stepped_values)
        throw InputError{"a step of ", step, " gives more than ", max_stepped_values, " values"};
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

/// Adds the names that the conditions anywhere in a declaration read, and the wholes that those are part of.
inline void add_names_read(const json::value& declared, std::set<std::string_view>& names) {
    if (!declared.is_object()) return;
    for (const auto& [key, value] : declared.get_object()) {
        add_names_read(value, names);
        if (key != "when" || !value.is_string()) continue;
        using enum ExpressionTokens::Kind;
        for (ExpressionTokens tokens{value.get_string()}; tokens.next().kind != end;) {
            const ExpressionTokens::Token token = tokens.take();
            if (token.kind == word || token.kind == quoted_name)
                names.insert({token.spelling, token.spelling.substr(0, token.spelling.find_first_of(".["))});
        }
    }
}

/// The places of the declarations in their order, except that one goes after those that its conditions read.
inline std::vector<std::size_t> declaration_order(
    const std::vector<std::pair<std::string, JsonView>>& members) {
    NameIndex places;
    for (const auto& member : members) add_name(places, member.first);
    std::vector<std::set<std::size_t>> needs(members.size());
    for (std::size_t place = 0; const auto& member : members) {
        std::set<std::string_view> names;
        within(member.second.path(), [&] { add_names_read(member.second.value(), names); });
        for (const std::string_view name : names) {
            if (const auto found = places.find(name); found != places.end())
                needs[place].insert(found->second);
        }
        ++place;
    }
    // Depth first, with a stack of its own, since a chain of conditions may be as long as the file.
    std::vector<std::size_t> order;
    std::vector<std::size_t> open;
    std::vector<bool> reached(members.size());
    const auto reach = [&](std::size_t place) {
        if (!reached[place]) open.push_back(place);
        reached[place] = true;
    };
    for (std::size_t first = 0; first < members.size(); ++first) {
        for (reach(first); !open.empty();) {
            if (auto& needed = needs[open.back()]; !needed.empty()) {
                reach(needed.extract(needed.begin()).value());
            } else {
                order.push_back(open.back());
                open.pop_back();
            }
        }
    }
    return order;
}

/// Reads declarations, and refuses them as soon as they pass a limit.
class ParameterReader {
public:
    std::vector<Parameter> fields(const JsonView& object) {
        std::vector<Parameter> parameters;
        const auto members = object.members();
        for (const std::size_t place : declaration_order(members))
            parameters.push_back(parameter(members[place].first, members[place].second));
        return parameters;
    }

private:
    Parameter parameter(const std::string& name, const JsonView& declared) {
        const double before = count_;
        const bool is_list = declared.value().is_array();
        Parameter read =
            is_list ? scalar(name, listed_range(declared, std::nullopt)) : unconditional(name, declared);
        std::size_t inherited_bytes = name.size() + 8;
        if (const auto when = is_list ? std::nullopt : declared.find("when")) {
            read.conditions.push_back(condition(when->text()));
            inherited_bytes += read.conditions.back().text.size();
        }
        count_ = std::max(count_, before + 1);
        bytes_ += (count_ - before) * static_cast<double>(inherited_bytes);
        require_within_limits(declared);
        return read;
    }

    Parameter unconditional(const std::string& name, const JsonView& declared) {
        declared.only({"values", "choices", "min", "max", "integer", "step", "log", "fields", "each",
                       "length", "when"});
        const auto is_form = [&](std::initializer_list<std::string_view> keys) {
            if (!declared.find(*keys.begin())) return false;
            for (const auto& member : declared.object()) {
                const std::string_view key = member.key();
                if (key != "when" && std::ranges::count(keys, key) == 0)
                    throw declared.error("'", key, "' does not go with '", *keys.begin(), "'");
            }
            return true;
        };
        if (is_form({"values"})) return scalar(name, listed_range(declared["values"], true));
        if (is_form({"choices"})) return scalar(name, listed_range(declared["choices"], false));
        if (is_form({"min", "max", "integer", "step", "log"})) return scalar(name, bounded_range(declared));
        if (is_form({"fields"})) return Parameter::record(name, fields(declared["fields"]));
        if (is_form({"each", "length"})) return sequence(name, declared);
        throw declared.error(
            "expected 'values', 'choices', 'min' and 'max', 'fields', or 'each' and 'length'");
    }

    Parameter scalar(const std::string& name, Range range) {
        const bool lists_values = range.kind() == Kind::ordinal || range.kind() == Kind::choice;
        for (double level = 0; lists_values && level <= range.high(); ++level)
            bytes_ += static_cast<double>(range.value(level).text().size() + 2);
        return Parameter::scalar(name, std::move(range));
    }

    Parameter sequence(const std::string& name, const JsonView& declared) {
        const double count_before = count_;
        const double bytes_before = bytes_;
        const Parameter element = parameter("", declared["each"]);
        const JsonView length = declared["length"];
        const bool varies = length.value().is_object();
        const auto most = (varies ? length.only({"min", "max"})["max"] : length).integer<std::size_t>();
        const double copies = std::max(static_cast<double>(most) - 1, 0.0);
        count_ += copies * (count_ - count_before);
        bytes_ += copies * (bytes_ - bytes_before);
        require_within_limits(length);
        if (!varies) return Parameter::array(name, most, element);
        const auto least = length["min"].integer<std::size_t>();
        if (least > most) throw length.error("the minimum ", least, " is above the maximum ", most);
        return Parameter::list(name, least, most, element);
    }

    void require_within_limits(const JsonView& place) const {
        if (count_ > max_parameters)
            throw place.error("this gives more than ", max_parameters, " parameters");
        if (bytes_ <= max_parameters_mib << 20) return;
        throw place.error("written out, the parameters' names, values and conditions take more than ",
                          max_parameters_mib, " MiB");
    }

    // Reals, so that no length can overflow them.
    double count_ = 0;
    double bytes_ = 0;
};

}  // namespace detail

/// An object of declarations by name. They keep their order, except that one goes after those that its
/// conditions read. Throws InputError with the place of the fault.
inline std::vector<Parameter> parameters_from_json(const JsonView& object) {
    return detail::ParameterReader{}.fields(object);
}

}  // namespace dsekit
