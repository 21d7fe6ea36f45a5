#pragma once

// The small part of JSON Schema that tools and answers use: writing it, and checking a model's JSON against
// it.

#include <dsekit/io/json_view.hpp>

#include <string>
#include <vector>

namespace dsekit::agents::shape {

struct Member {
    std::string name;
    json::object schema;
    bool required = true;
};

inline json::object of_type(std::string_view type, std::string_view description) {
    json::object schema{{"type", type}};
    if (!description.empty()) schema["description"] = description;
    return schema;
}

inline json::object text(std::string_view description = {}) { return of_type("string", description); }
inline json::object integer(std::string_view description = {}) { return of_type("integer", description); }
inline json::object number(std::string_view description = {}) { return of_type("number", description); }

/// A parameter's value.
inline json::object scalar() {
    return {{"anyOf", json::array{of_type("string", {}), of_type("number", {}), of_type("boolean", {})}}};
}

inline json::object one_of(const std::vector<std::string>& names, std::string_view description = {}) {
    json::object schema = text(description);
    schema["enum"] = json::array(names.begin(), names.end());
    return schema;
}

inline json::object list_of(json::object item, std::string_view description = {}) {
    json::object schema = of_type("array", description);
    schema["items"] = std::move(item);
    return schema;
}

inline json::object object(const std::vector<Member>& members) {
    json::object properties;
    json::array required;
    for (const Member& member : members) {
        properties[member.name] = member.schema;
        if (member.required) required.emplace_back(member.name);
    }
    return {{"type", "object"},
            {"properties", std::move(properties)},
            {"required", std::move(required)},
            {"additionalProperties", false}};
}

/// Throws InputError, with the place, unless `given` fits a schema made by the functions above. Null stands
/// for an optional member that is left out, and is removed.
inline void conform(json::value& given, const json::object& schema, const std::string& path = "") {
    const JsonView view{given, path};
    if (!schema.contains("type")) {
        if (given.is_structured() || given.is_null())
            throw view.error("expected text, a number, true or false");
        return;
    }
    const std::string_view type = schema.at("type").get_string();
    if (type == "number") view.number();
    if (type == "integer") view.integer();
    if (type == "string") view.text();
    if (const auto* names = schema.if_contains("enum");
        names && std::ranges::count(names->get_array(), given) == 0) {
        throw view.error("expected one of ", to_text(*names), ", found ", to_text(given));
    }
    if (type == "array") {
        const auto items = view.items();
        for (std::size_t i = 0; i < items.size(); ++i)
            conform(given.get_array()[i], schema.at("items").get_object(), items[i].path());
    }
    if (type != "object") return;
    std::vector<std::string_view> known;
    for (const auto& [name, member] : schema.at("properties").get_object()) {
        known.emplace_back(name);
        const auto found = view.find(name);
        if (found && found->value().is_null()) {
            given.get_object().erase(name);
        } else if (found) {
            conform(given.get_object()[name], member.get_object(), found->path());
        }
    }
    view.only(known);
    for (const json::value& name : schema.at("required").get_array()) view[name.get_string()];
}

}  // namespace dsekit::agents::shape
