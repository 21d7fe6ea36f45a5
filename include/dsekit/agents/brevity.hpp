#pragma once

// What keeps prompts short, however large the problem and however long the run.

#include <dsekit/io/json.hpp>

#include <charconv>
#include <string>

namespace dsekit::agents {

/// `text`, or its start with a mark, in about `most` bytes. It never splits a character.
inline std::string clipped(std::string text, std::size_t most) {
    if (text.size() <= most) return text;
    while (most > 0 && (text[most] & 0xC0) == 0x80) --most;
    return text.erase(most) + " [cut]";
}

/// `value` with reals at four digits, and with lists cut to `most_items` and a count of the rest.
inline json::value abridged(json::value value, std::size_t most_items) {
    if (auto* real = value.if_double()) {
        const std::string digits = rounded(*real);
        std::from_chars(digits.data(), digits.data() + digits.size(), *real);
    } else if (auto* object = value.if_object()) {
        for (auto& member : *object) member.value() = abridged(std::move(member.value()), most_items);
    } else if (auto* items = value.if_array()) {
        const std::size_t dropped = items->size() - std::min(items->size(), most_items);
        items->resize(items->size() - dropped);
        for (json::value& item : *items) item = abridged(std::move(item), most_items);
        if (dropped > 0) items->emplace_back(concat(dropped, " more"));
    }
    return value;
}

/// `value` as text of about `most` bytes at most, shortening its lists first.
inline std::string brief_json(const json::value& value, std::size_t most) {
    if (const auto* text = value.if_string()) return clipped(std::string{*text}, most);
    for (std::size_t items = 64;; items = items * 2 / 3) {
        std::string text = to_text(abridged(value, items));
        if (text.size() <= most || items == 1) return clipped(std::move(text), most);
    }
}

/// A titled part of a prompt; nothing if it is empty.
inline std::string section(std::string_view title, std::string_view body) {
    return body.empty() ? "" : concat("# ", title, '\n', body, body.ends_with('\n') ? "\n" : "\n\n");
}

}  // namespace dsekit::agents
