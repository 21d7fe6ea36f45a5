#pragma once

#include <dsekit/support/error.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <string>
#include <string_view>

namespace dsekit::detail {

/// Cuts an expression into tokens, one at a time, and words errors that point into it.
class ExpressionTokens {
public:
    enum class Kind { end, number, word, quoted_name, text, symbol };

    struct Token {
        Kind kind = Kind::end;
        std::string_view spelling{};  ///< Without quotes.
        std::size_t offset = 0;
        double number = 0;
    };

    explicit ExpressionTokens(std::string_view source) : source_{source} { take(); }

    const Token& next() const { return next_; }

    /// Whether the next token is this keyword or symbol.
    bool at(std::string_view spelling) const {
        return (next_.kind == Kind::word || next_.kind == Kind::symbol) && next_.spelling == spelling;
    }

    Token take() { return std::exchange(next_, scan()); }

    bool accept(std::string_view spelling) {
        const bool found = at(spelling);
        if (found) take();
        return found;
    }

    void expect(std::string_view spelling) {
        if (!accept(spelling)) throw unexpected(concat('\'', spelling, '\''));
    }

    /// The word at `offset` with any that hyphens join to it, such as link-latency-1.
    std::string_view hyphenated(std::size_t offset) const {
        std::size_t end = offset;
        while (word_goes_on(end) || letter_at(end) == '-') ++end;
        return source_.substr(offset, end - offset);
    }

    InputError unexpected(std::string_view wanted) const {
        const std::string found = next_.kind == Kind::end ? "the end" : concat('\'', next_.spelling, '\'');
        return error(next_.offset, "expected ", wanted, ", found ", found,
                     at("=") ? "; compare with '=='" : "");
    }

    /// An error that quotes the expression and gives the column of `offset`, in characters.
    template <Printable... Pieces>
    InputError error(std::size_t offset, const Pieces&... pieces) const {
        const auto starts_character = [](char byte) {
            return (static_cast<unsigned char>(byte) & 0xC0) != 0x80;
        };
        const auto column = std::ranges::count_if(source_.substr(0, offset), starts_character) + 1;
        std::size_t shown = std::min<std::size_t>(source_.size(), 120);
        while (shown < source_.size() && !starts_character(source_[shown])) ++shown;
        return InputError{'"',
                          source_.substr(0, shown),
                          shown < source_.size() ? "..." : "",
                          "\", column ",
                          column,
                          ": ",
                          pieces...};
    }

private:
    static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

    static bool starts_word(char letter) {
        return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_' ||
               static_cast<unsigned char>(letter) >= 0x80;
    }

    static bool continues_word(char letter) {
        return starts_word(letter) || is_digit(letter) || letter == '.';
    }

    char letter_at(std::size_t offset) const { return offset < source_.size() ? source_[offset] : '\0'; }

    /// The bytes of the white space at `offset`, which may be a no-break space pasted from a document.
    std::size_t space_at(std::size_t offset) const {
        if (letter_at(offset) == '\xC2' && letter_at(offset + 1) == '\xA0') return 2;
        return std::string_view{" \t\r\n"}.find(letter_at(offset)) == std::string_view::npos ? 0 : 1;
    }

    bool word_goes_on(std::size_t offset) const {
        return continues_word(letter_at(offset)) && space_at(offset) == 0;
    }

    Token scan() {
        while (const std::size_t width = space_at(position_)) position_ += width;
        const char first = letter_at(position_);
        if (position_ == source_.size()) return cut(Kind::end, 0);
        if (is_digit(first) || (first == '.' && is_digit(letter_at(position_ + 1)))) return scan_number();
        if (starts_word(first)) return scan_word();
        if (first == '\'' || first == '"' || first == '`') return scan_quoted(first);
        constexpr std::array pairs{"<=", ">=", "==", "!=", "&&", "||", "**", "//"};
        return cut(Kind::symbol, std::ranges::count(pairs, source_.substr(position_, 2)) > 0 ? 2 : 1);
    }

    Token cut(Kind kind, std::size_t length) {
        const Token token{kind, source_.substr(position_, length), position_};
        position_ += length;
        return token;
    }

    Token scan_number() {
        double number = 0;
        const char* const start = source_.data() + position_;
        const auto [end, fault] = std::from_chars(start, source_.data() + source_.size(), number);
        const auto length = static_cast<std::size_t>(end - start);
        if (fault != std::errc{} || word_goes_on(position_ + length)) {
            throw error(position_, "'", hyphenated(position_), "' is not a number");
        }
        Token token = cut(Kind::number, length);
        token.number = number;
        return token;
    }

    /// A word may be a path, such as chiplets[2].array.
    Token scan_word() {
        std::size_t end = position_;
        for (;; ++end) {
            if (word_goes_on(end)) continue;
            const std::size_t close = source_.find_first_not_of("0123456789", end + 1);
            const bool indexed = letter_at(end) == '[' && close > end + 1 && letter_at(close) == ']';
            if (!indexed || source_.substr(position_, end - position_) == "in") break;
            end = close;
        }
        return cut(Kind::word, end - position_);
    }

    Token scan_quoted(char quote) {
        const std::size_t close = source_.find(quote, position_ + 1);
        if (close == std::string_view::npos) throw error(position_, "this quote is never closed");
        Token token = cut(quote == '`' ? Kind::quoted_name : Kind::text, close + 1 - position_);
        token.spelling = token.spelling.substr(1, token.spelling.size() - 2);
        return token;
    }

    std::string_view source_;
    std::size_t position_ = 0;
    Token next_;
};

}  // namespace dsekit::detail
