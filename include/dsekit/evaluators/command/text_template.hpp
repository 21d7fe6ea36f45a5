#pragma once

#include <dsekit/space/schema.hpp>

#include <cctype>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace dsekit {

/// The values of the placeholders that are not parameters.
using Placeholders = std::map<std::string, std::string, std::less<>>;

/// Text with placeholders. `{name}` is a parameter's value, or another placeholder's. A parameter that does
/// not always apply needs `{name|text}`, which then gives that text, or `{name?}`, which then drops the whole
/// template. `{{name}}` is the text `{name}`. Any other braces, and `${VARIABLE}`, stay as they are.
class TextTemplate {
public:
    /// Throws InputError for a name that is neither a parameter nor in `others`.
    TextTemplate(std::string_view text, const Schema& schema, const Placeholders& others) {
        std::size_t copied = 0;
        for (std::size_t close = 0; (close = text.find('}', close)) != std::string_view::npos; ++close) {
            const std::size_t open = text.rfind('{', close);
            if (open == std::string_view::npos || open < copied) continue;
            const std::string_view whole = text.substr(open, close + 1 - open);
            const std::string_view before = text.substr(copied, open - copied);
            Placeholder placeholder = parse(whole.substr(1, whole.size() - 2), schema);
            const bool known = placeholder.slot || others.contains(placeholder.name);
            if (!known && (!is_name(placeholder.name) || before.ends_with('$'))) continue;
            if (before.ends_with('{') && text.substr(close + 1).starts_with('}')) {
                literals_.back() += concat(before.substr(0, before.size() - 1), whole);
                copied = ++close + 1;
                continue;
            }
            if (!known) throw unknown_name(placeholder.name, whole, schema, others);
            if (before.ends_with('$')) {
                throw InputError{
                    '$',   whole,           " is ambiguous; write ", whole, " for the value, or ${",
                    whole, "} for the text"};
            }
            require_fallback(placeholder, schema);
            literals_.back() += before;
            literals_.emplace_back();
            placeholders_.push_back(std::move(placeholder));
            copied = close + 1;
        }
        literals_.back() += text.substr(copied);
    }

    /// The text, if it has no placeholders.
    std::optional<std::string> constant() const {
        return placeholders_.empty() ? std::optional{literals_.front()} : std::nullopt;
    }

    bool uses(std::string_view name) const {
        return std::ranges::count(placeholders_, name, &Placeholder::name) > 0;
    }

    /// Nothing if it is dropped. Values are put in as they are, and never scanned for placeholders.
    std::optional<std::string> fill(const Schema& schema, const Point& point,
                                    const Placeholders& others) const {
        std::string text = literals_.front();
        for (std::size_t i = 0; i < placeholders_.size(); ++i) {
            const auto& [name, slot, fallback, droppable] = placeholders_[i];
            if (!slot) {
                text += others.at(name);
            } else if (is_active(point[*slot])) {
                text += schema[*slot].value(point[*slot]).text();
            } else if (fallback) {
                text += *fallback;
            } else {
                return std::nullopt;
            }
            text += literals_[i + 1];
        }
        return text;
    }

private:
    struct Placeholder {
        std::string name;
        std::optional<std::size_t> slot{};
        std::optional<std::string> fallback{};
        bool droppable = false;
    };

    static Placeholder parse(std::string_view inside, const Schema& schema) {
        const std::size_t bar = inside.find('|');
        Placeholder placeholder{std::string{inside.substr(0, bar)}};
        if (bar != std::string_view::npos) {
            placeholder.fallback = inside.substr(bar + 1);
        } else if (inside.ends_with('?')) {
            placeholder.name.pop_back();
            placeholder.droppable = true;
        }
        if (const Slot* slot = schema.find(placeholder.name)) placeholder.slot = slot->index;
        return placeholder;
    }

    static bool is_name(std::string_view text) {
        const auto fits = [](unsigned char c) {
            return std::isalnum(c) != 0 ||
                   std::string_view{"_-.[]"}.find(static_cast<char>(c)) != std::string_view::npos;
        };
        return !text.empty() && (std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '_') &&
               std::ranges::all_of(text, fits);
    }

    static InputError unknown_name(std::string_view name, std::string_view whole, const Schema& schema,
                                   const Placeholders& others) {
        std::vector<std::string> names;
        for (const Slot& slot : schema) names.push_back(slot.path);
        for (const auto& other : others) names.push_back(other.first);
        return InputError{
            unknown("placeholder", name, names).what(), " (write {", whole, "} for the text ", whole, ")"};
    }

    static void require_fallback(const Placeholder& placeholder, const Schema& schema) {
        const auto& [name, slot, fallback, droppable] = placeholder;
        if (!slot || schema[*slot].conditions.empty() || fallback || droppable) return;
        throw InputError{'{',
                         name,
                         "} has a value only when ",
                         schema[*slot].condition_text,
                         "; write {",
                         name,
                         "|TEXT} to use TEXT otherwise, or {",
                         name,
                         "?} to leave out its argument or line"};
    }

    std::vector<std::string> literals_{""};  ///< Before, between and after the placeholders.
    std::vector<Placeholder> placeholders_;
};

}  // namespace dsekit
