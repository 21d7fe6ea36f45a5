#pragma once

// OpenAI's embeddings.

#include <dsekit/llm/wire/format.hpp>

namespace dsekit::llm::wire::embeddings {

inline json::object write(std::span<const std::string> texts, const Endpoint& endpoint) {
    return {{"model", endpoint.model},
            {"input", json::array(texts.begin(), texts.end())},
            {"encoding_format", "float"}};
}

/// Nothing unless there is one vector for each of `count` texts, all of one length.
inline std::optional<Embeddings> read(Lenient document, std::size_t count) {
    const std::vector<Lenient> items = document["data"].items();
    if (items.size() != count) return std::nullopt;
    // Gemini leaves out an index of 0, or all of them.
    const bool indexed = std::ranges::any_of(items, [](Lenient item) { return item["index"].count() > 0; });
    const std::size_t length = document["data"].first()["embedding"].items().size();
    Embeddings result{.usage = {.input = document["usage"]["prompt_tokens"].count()}};
    result.vectors.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t place = indexed ? items[i]["index"].count() : i;
        if (place >= count) return std::nullopt;
        for (const Lenient number : items[i]["embedding"].items()) {
            if (!number.value().is_number()) return std::nullopt;
            result.vectors[place].push_back(number.value().to_number<double>());
        }
        if (length == 0 || result.vectors[place].size() != length) return std::nullopt;
    }
    return result;
}

}  // namespace dsekit::llm::wire::embeddings
