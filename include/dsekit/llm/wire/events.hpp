#pragma once

#include <dsekit/llm/wire/format.hpp>

namespace dsekit::llm::wire {

/// The data of each server-sent event in `stream`, in order.
inline std::vector<std::string> event_data(std::string_view stream) {
    std::vector<std::string> events;
    bool open = false;
    if (constexpr std::string_view bom = "\uFEFF"; stream.starts_with(bom)) stream.remove_prefix(bom.size());
    for (const auto piece : std::views::split(stream, '\n')) {
        std::string_view field{piece.begin(), piece.end()};
        if (trimmed(field).empty()) open = false;
        const std::string_view value = trimmed(detail::cut_after(field, ':'));
        if (field != "data" || value.empty()) continue;
        if (std::exchange(open, true)) {
            events.back() += concat('\n', value);
        } else {
            events.emplace_back(value);
        }
    }
    return events;
}

/// The document that `stream` amounts to, or the error in it. Null if it has no end or lost an event.
inline json::value fold_stream(std::string_view stream, const Format& format) {
    json::object document;
    for (const std::string& data : event_data(stream)) {
        json::value event = data == "[DONE]" ? json::value(data) : parse_or_null(data);
        if (event.is_null() || Lenient{event}["error"]) return event;
        if (Lenient{event}["type"].text() == "error") return json::object{{"error", event}};
        if (format.fold(document, event)) return document;
    }
    return nullptr;
}

}  // namespace dsekit::llm::wire
