#pragma once

// JSON text to and from boost::json::value. Boost 1.81's own parse() and serialize() change the last digit of
// some doubles; these keep every one exactly.

#include <dsekit/io/detail/json_faults.hpp>
#include <dsekit/io/file.hpp>
#include <dsekit/support/error.hpp>

#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/serializer.hpp>
#include <boost/json/value.hpp>
#include <boost/locale/encoding_utf.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace dsekit {

namespace json = boost::json;

namespace detail {

/// Builds a value from the events of json::basic_parser, converting each real from its own digits.
class ExactJsonBuilder {
    using Text = json::string_view;
    using Error = boost::system::error_code;

public:
    static constexpr std::size_t max_object_size = INT32_MAX - 1;
    static constexpr std::size_t max_array_size = max_object_size;
    static constexpr std::size_t max_key_size = max_object_size;
    static constexpr std::size_t max_string_size = max_object_size;

    explicit ExactJsonBuilder(json::storage_ptr memory) : memory_{std::move(memory)} {}

    json::value take_document() { return std::move(values_.back()); }
    /// Why well-formed text was refused, if it was.
    const std::string& objection() const { return objection_; }

    bool on_object_end(std::size_t size, Error& error) {
        json::object object(size, memory_);
        const auto first = values_.end() - static_cast<std::ptrdiff_t>(2 * size);
        for (auto key = first; key != values_.end(); key += 2) {
            if (object.emplace(key->get_string(), std::move(key[1])).second) continue;
            return refuse(
                concat("the key '", key->get_string(), "' is given twice in the object that ends here"),
                error);
        }
        values_.erase(first, values_.end());
        return add(std::move(object));
    }
    bool on_array_end(std::size_t size, Error&) {
        const auto first = values_.end() - static_cast<std::ptrdiff_t>(size);
        json::array array(std::move_iterator{first}, std::move_iterator{values_.end()}, memory_);
        values_.erase(first, values_.end());
        return add(std::move(array));
    }
    bool on_key_part(Text text, std::size_t, Error&) { return extend(text); }
    bool on_string_part(Text text, std::size_t, Error&) { return extend(text); }
    bool on_number_part(Text text, Error&) { return extend(text); }
    bool on_key(Text text, std::size_t, Error&) { return add(token(text)); }
    bool on_string(Text text, std::size_t, Error&) { return add(token(text)); }
    bool on_int64(std::int64_t number, Text, Error&) { return add(number); }
    bool on_uint64(std::uint64_t number, Text, Error&) { return add(number); }
    bool on_double(double, Text text, Error& error) {
        const Text digits = token(text);
        double number = 0;
        if (std::from_chars(digits.begin(), digits.end(), number).ec == std::errc{}) return add(number);
        return refuse(concat(digits, " is beyond the range of a double"), error);
    }
    bool on_bool(bool truth, Error&) { return add(truth); }
    bool on_null(Error&) { return add(nullptr); }
    static bool on_object_begin(Error&) { return true; }
    static bool on_array_begin(Error&) { return true; }
    static bool on_document_begin(Error&) { return true; }
    static bool on_document_end(Error&) { return true; }
    static bool on_comment_part(Text, Error&) { return true; }
    static bool on_comment(Text, Error&) { return true; }

private:
    bool extend(Text text) {
        pending_.append(text.data(), text.size());
        return true;
    }
    Text token(Text last) {
        if (pending_.empty()) return last;
        extend(last);
        return pending_;
    }
    template <std::convertible_to<json::value> Parsed>
    bool add(Parsed parsed) {
        values_.emplace_back(std::move(parsed), memory_);
        pending_.clear();
        return true;
    }
    bool refuse(std::string why, Error& error) {
        objection_ = std::move(why);
        error = json::error::syntax;
        return false;
    }

    json::storage_ptr memory_;
    std::vector<json::value> values_;  ///< Of the containers still open, with each member's key before it.
    std::string pending_;
    std::string objection_;
};

}  // namespace detail

inline constexpr std::size_t max_json_depth = 64;
/// For what a program or a model says, which must still be readable once a journal has wrapped it.
inline constexpr std::size_t max_reply_depth = 24;

/// Comments, trailing commas and a byte-order mark are allowed. Throws InputError with the place of the
/// fault.
inline json::value parse_json(std::string_view text, json::storage_ptr memory = {},
                              std::size_t max_depth = max_json_depth) {
    text = without_bom(text);
    json::parse_options options;
    options.max_depth = max_depth;
    options.allow_comments = true;
    options.allow_trailing_commas = true;
    json::basic_parser<detail::ExactJsonBuilder> parser{options, std::move(memory)};
    boost::system::error_code error;
    // In a comment that the text ends in, Boost 1.81 gives a count beyond the text.
    const std::size_t used = std::min(parser.write_some(false, text.data(), text.size(), error), text.size());
    if (!error && used == text.size()) return parser.handler().take_document();

    if (trimmed(text).empty()) throw InputError{"expected JSON, found nothing"};
    std::string cause = parser.handler().objection();
    if (!error) cause = "text follows the JSON value";
    if (error == json::error::too_deep) cause = concat("nested more than ", max_depth, " deep");
    if (cause.empty()) {
        const std::string_view slip = detail::json_slip(text.substr(0, used), text.substr(used));
        cause = concat("not valid JSON (", slip.empty() ? error.message() : slip, ')');
    }
    throw InputError{detail::place_in(text, used), ": ", cause};
}

/// Errors name the file.
inline json::value read_json(const std::filesystem::path& path) {
    const std::string text = read_file(path);
    return within(path.string(), [&] { return parse_json(text); });
}

/// Appends `text` as a JSON string, without any bytes that are not UTF-8, which no parser would read back.
inline void append_quoted(std::string& out, std::string_view text) {
    const std::string valid = boost::locale::conv::utf_to_utf<char>(text.data(), text.data() + text.size());
    json::serializer serializer;
    serializer.reset(json::string_view{valid});
    std::array<char, 256> buffer;
    while (!serializer.done()) out += serializer.read(buffer.data(), buffer.size());
}

/// Appends `value` on one line. NaN and infinities, which JSON lacks, become null.
inline void append_json(std::string& out, const json::value& value) {
    const auto append_all = [&](char first, const auto& items, char last, const auto& append_one) {
        out += first;
        for (const auto& item : items) {
            if (&item != items.begin()) out += ',';
            append_one(item);
        }
        out += last;
    };
    if (const auto* object = value.if_object()) {
        append_all('{', *object, '}', [&](const auto& member) {
            append_quoted(out, member.key());
            out += ':';
            append_json(out, member.value());
        });
    } else if (const auto* array = value.if_array()) {
        append_all('[', *array, ']', [&](const auto& item) { append_json(out, item); });
    } else if (const auto* text = value.if_string()) {
        append_quoted(out, *text);
    } else if (const auto* real = value.if_double(); real && std::isfinite(*real)) {
        append(out, *real);
    } else if (value.is_int64()) {
        append(out, value.get_int64());
    } else if (value.is_uint64()) {
        append(out, value.get_uint64());
    } else if (value.is_bool()) {
        out += value.get_bool() ? "true" : "false";
    } else {
        out += "null";
    }
}

inline std::string to_text(const json::value& value) {
    std::string text;
    append_json(text, value);
    return text;
}

}  // namespace dsekit
