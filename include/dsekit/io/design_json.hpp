#pragma once

// Designs as JSON: records are objects, sequences are lists, and what does not apply is left out.

#include <dsekit/io/json_view.hpp>
#include <dsekit/space/encoder.hpp>

#include <algorithm>
#include <optional>
#include <span>
#include <variant>

namespace dsekit {

inline json::value to_json(const Value& value) {
    return std::visit([](const auto& held) { return json::value(held); }, value.variant());
}

/// Nothing for null, a list or an object.
inline std::optional<Value> to_value(const json::value& value) {
    if (const auto* text = value.if_string()) return std::string_view{*text};
    if (const auto* whole = value.if_int64()) return *whole;
    if (const auto* truth = value.if_bool()) return *truth;
    if (value.is_number()) return value.to_number<double>();
    return std::nullopt;
}

namespace detail {

inline bool has_values(const Parameter& parameter, const Point& point) {
    const auto slots =
        std::span{point}.subspan(parameter.first_slot, parameter.end_slot - parameter.first_slot);
    return slots.empty() || std::ranges::any_of(slots, is_active);
}

inline json::value parameter_to_json(const Schema& schema, const Parameter& parameter, const Point& point) {
    const auto first_value = [&] { return schema[parameter.first_slot].value(point[parameter.first_slot]); };
    if (parameter.form == Parameter::Form::scalar) return to_json(first_value());
    if (parameter.form == Parameter::Form::record) {
        json::object fields(parameter.members.size());
        for (const Parameter& field : parameter.members) {
            if (has_values(field, point)) fields.emplace(field.name, parameter_to_json(schema, field, point));
        }
        return fields;
    }
    json::array items(parameter.form == Parameter::Form::list
                          ? static_cast<std::size_t>(*first_value().number())
                          : parameter.members.size());
    for (std::size_t i = 0; i < items.size(); ++i)
        items[i] = parameter_to_json(schema, parameter.members[i], point);
    return items;
}

class DesignReader {
public:
    explicit DesignReader(const Schema& schema) : root_{&schema.root()}, encoder_{schema} {}

    Point read(const json::value& design) && {
        read(*root_, design, "");
        return std::move(encoder_).finish();
    }

private:
    void read(const Parameter& parameter, const json::value& given, const std::string& path) {
        if (given.is_null()) return;
        if (parameter.form == Parameter::Form::scalar) {
            encoder_.put(parameter.first_slot,
                         to_value(given).value_or(given.is_array() ? "[...]" : "{...}"));
        } else if (parameter.form == Parameter::Form::record) {
            read_fields(parameter, given, path);
        } else {
            read_elements(parameter, JsonView{given, path});
        }
    }

    void read_fields(const Parameter& record, const json::value& given, const std::string& path) {
        const json::object& fields = JsonView{given, path}.object();
        std::size_t known = 0;
        for (const Parameter& field : record.members) {
            // Keys usually come in the order of the fields, which spares looking them up.
            const auto* next = fields.begin() + known;
            const json::value* value = next != fields.end() && next->key() == field.name
                                           ? &next->value()
                                           : fields.if_contains(field.name);
            if (!value) continue;
            ++known;
            const bool nested = field.form != Parameter::Form::scalar;
            read(field, *value, nested ? concat(path, path.empty() ? "" : ".", field.name) : "");
        }
        if (known == fields.size()) return;
        std::vector<std::string_view> names(record.members.size());
        std::ranges::transform(record.members, names.begin(),
                               [](const Parameter& field) -> std::string_view { return field.name; });
        JsonView{given, path}.only(names);
    }

    void read_elements(const Parameter& sequence, const JsonView& given) {
        const auto items = given.items();
        if (sequence.form == Parameter::Form::list) {
            encoder_.put(sequence.first_slot, items.size());
        } else if (items.size() != sequence.members.size()) {
            throw given.error("expected ", sequence.members.size(), " elements, found ", items.size());
        }
        for (std::size_t i = 0; i < std::min(items.size(), sequence.members.size()); ++i) {
            read(sequence.members[i], items[i].value(), items[i].path());
        }
    }

    const Parameter* root_;
    Encoder encoder_;
};

}  // namespace detail

/// `point` must be complete.
inline json::value design_to_json(const Schema& schema, const Point& point) {
    return detail::parameter_to_json(schema, schema.root(), point);
}

/// A complete point, as given: not canonical, and not checked against rules. A parameter that does not apply
/// is ignored. Throws InputError, with the path, for one that is unknown, missing or has an undeclared value.
inline Point design_from_json(const Schema& schema, const json::value& design) {
    return detail::DesignReader{schema}.read(design);
}

/// A slot's values, with the keys of a study file.
inline json::object slot_to_json(const Slot& slot) {
    json::object declared;
    if (slot.kind() == Kind::integer || slot.kind() == Kind::real) {
        declared = {{"min", to_json(slot.value(slot.low()))}, {"max", to_json(slot.value(slot.high()))}};
        if (slot.discrete()) declared["integer"] = true;
        if (slot.scale() == Scale::log) declared["log"] = true;
        const double step = slot.discrete() ? *slot.value(1).number() - *slot.value(0).number() : 1;
        if (step != 1) declared["step"] = step;
    } else {
        json::array& values = declared[slot.ordered() ? "values" : "choices"].emplace_array();
        for (std::size_t level = 0; level < slot.levels(); ++level)
            values.push_back(to_json(slot.value(static_cast<double>(level))));
    }
    if (!slot.condition_text.empty()) declared["when"] = slot.condition_text;
    return declared;
}

}  // namespace dsekit
