#pragma once

#include <dsekit/io/json.hpp>

#include <initializer_list>
#include <optional>
#include <span>

namespace dsekit {

/// A place in a JSON document that a user wrote. Every accessor throws an InputError that says where, what
/// was expected and what was found. The document must outlive the view.
class JsonView {
public:
    explicit JsonView(const json::value& value, std::string path = {})
        : value_{&value}, path_{std::move(path)} {}
    explicit JsonView(json::value&&, std::string = {}) = delete;

    const json::value& value() const { return *value_; }
    /// Such as "nodes[3].macs"; empty at the root.
    const std::string& path() const { return path_; }

    template <Printable... Pieces>
    InputError error(const Pieces&... pieces) const {
        return InputError{path_, path_.empty() ? "" : ": ", pieces...};
    }

    double number() const { return expect(value_->is_number(), "a number").to_number<double>(); }
    bool boolean() const { return expect(value_->is_bool(), "true or false").get_bool(); }
    std::string text() const { return std::string{expect(value_->is_string(), "text").get_string()}; }
    const json::object& object() const { return expect(value_->is_object(), "an object").get_object(); }

    double non_negative() const { return expect(number() >= 0, "a number, 0 or more").to_number<double>(); }
    double positive() const { return expect(number() > 0, "a number above 0").to_number<double>(); }

    /// A whole number, also if written as 64.0 or 1e3.
    template <std::integral Integer = std::int64_t>
    Integer integer() const {
        boost::system::error_code inexact;
        const auto whole = value_->to_number<Integer>(inexact);
        expect(!inexact, std::is_signed_v<Integer> ? "a whole number" : "a whole number, 0 or more");
        return whole;
    }

    std::optional<JsonView> find(std::string_view key) const {
        const auto* member = object().if_contains(key);
        return member ? std::optional{child(key, *member)} : std::nullopt;
    }

    JsonView operator[](std::string_view key) const {
        if (auto member = find(key)) return *std::move(member);
        throw error("'", key, "' is missing");
    }

    /// Refuses an object with any key but these, and suggests the nearest.
    const JsonView& only(std::span<const std::string_view> keys) const {
        for (const auto& member : object()) {
            const std::string_view key = member.key();
            if (std::ranges::find(keys, key) == keys.end()) throw error(unknown("key", key, keys).what());
        }
        return *this;
    }
    const JsonView& only(std::initializer_list<std::string_view> keys) const { return only(std::span{keys}); }

    std::vector<JsonView> items() const {
        std::vector<JsonView> views;
        for (const auto& item : expect(value_->is_array(), "a list").get_array()) {
            views.emplace_back(item, concat(path_, '[', views.size(), ']'));
        }
        return views;
    }

    /// In the order they were written.
    std::vector<std::pair<std::string, JsonView>> members() const {
        std::vector<std::pair<std::string, JsonView>> views;
        for (const auto& member : object())
            views.emplace_back(member.key(), child(member.key(), member.value()));
        return views;
    }

private:
    JsonView child(std::string_view key, const json::value& member) const {
        return JsonView{member, concat(path_, path_.empty() ? "" : ".", key)};
    }

    const json::value& expect(bool holds, std::string_view wanted) const {
        if (holds) return *value_;
        if (value_->is_structured()) {
            throw error("expected ", wanted, ", found ", value_->is_array() ? "a list" : "an object");
        }
        throw error("expected ", wanted, ", found ", to_text(*value_));
    }

    const json::value* value_;
    std::string path_;
};

}  // namespace dsekit
