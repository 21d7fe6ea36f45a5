#pragma once

#include <dsekit/io/json.hpp>
#include <dsekit/llm/url.hpp>

#include <span>

namespace dsekit::llm::wire {

/// A place in what a server sent. Servers differ in what they leave out or make null, so whatever is missing
/// or of another type reads as empty. The document must outlive it.
class Lenient {
public:
    Lenient(const json::value& value) : value_{&value} {}
    Lenient(json::value&&) = delete;

    const json::value& value() const { return *value_; }
    explicit operator bool() const { return !value_->is_null(); }

    Lenient operator[](std::string_view key) const {
        const json::value* member = value_->is_object() ? value_->get_object().if_contains(key) : nullptr;
        return member ? *member : null();
    }
    Lenient first() const { return array().empty() ? null() : array().front(); }
    std::vector<Lenient> items() const { return {array().begin(), array().end()}; }

    std::string_view text() const {
        return value_->is_string() ? std::string_view{value_->get_string()} : "";
    }
    /// Below 2^32, so that sums of counts cannot overflow.
    std::uint64_t count() const {
        boost::system::error_code no_count;
        const auto number = value_->to_number<std::uint32_t>(no_count);
        return no_count ? 0 : number;
    }
    json::object object() const { return value_->is_object() ? value_->get_object() : json::object{}; }

    /// Its own text, or if it is a list of parts, the `key` of each.
    std::string joined(std::string_view key = "text") const {
        std::string all{text()};
        for (const Lenient part : items()) all += part[key].text();
        return all;
    }

private:
    static const json::value& null() {
        static const json::value nothing;
        return nothing;
    }
    std::span<const json::value> array() const {
        const json::array* array = value_->if_array();
        return array ? std::span{array->data(), array->size()} : std::span<const json::value>{};
    }

    const json::value* value_;
};

/// Null if `text` is not JSON, or is nested too deep.
inline json::value parse_or_null(std::string_view text) {
    try {
        return parse_json(text, {}, max_reply_depth);
    } catch (const InputError&) {
        return nullptr;
    }
}

/// `value` as an object, which it is made if it is anything else.
inline json::object& as_object(json::value& value) {
    return value.is_object() ? value.get_object() : value.emplace_object();
}

inline json::array& as_array(json::value& value) {
    return value.is_array() ? value.get_array() : value.emplace_array();
}

inline void append_text(json::value& value, std::string_view piece) {
    (value.is_string() ? value.get_string() : value.emplace_string()).append(piece);
}

/// Copies the members of `from` that are not null.
inline void update(json::object& target, Lenient from) {
    for (const auto& [key, value] : from.object()) {
        if (!value.is_null()) target[key] = value;
    }
}

/// RFC 7396.
inline void merge_patch(json::object& target, const json::object& patch) {
    for (const auto& [key, value] : patch) {
        if (value.is_null()) {
            target.erase(key);
        } else if (value.is_object()) {
            merge_patch(as_object(target[key]), value.get_object());
        } else {
            target[key] = value;
        }
    }
}

}  // namespace dsekit::llm::wire
