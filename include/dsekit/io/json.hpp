#pragma once

// JSON text to and from boost::json::value. Boost 1.81's own parse() and serialize() change the last digit of
// some doubles; these keep every one exactly.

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

    json::value document;
    std::string objection;  ///< Why well-formed text was refused, if it was.

    bool on_object_begin(Error&) { return open(json::object{}); }
    bool on_array_begin(Error&) { return open(json::array{}); }
    bool on_object_end(std::size_t, Error& error) { return close(error); }
    bool on_array_end(std::size_t, Error& error) { return close(error); }
    bool on_key_part(Text text, std::size_t, Error&) { return extend(text); }
    bool on_string_part(Text text, std::size_t, Error&) { return extend(text); }
    bool on_number_part(Text text, Error&) { return extend(text); }
    bool on_key(Text text, std::size_t, Error&) {
        open_.back().key = token(text);
        return true;
    }
    bool on_string(Text text, std::size_t, Error& error) { return add(json::string{token(text)}, error); }
    bool on_int64(std::int64_t number, Text, Error& error) { return add(number, error); }
    bool on_uint64(std::uint64_t number, Text, Error& error) { return add(number, error); }
    bool on_double(double, Text text, Error& error) {
        const std::string digits = token(text);
        double number = 0;
        if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc{}) {
            return refuse(digits + " is beyond the range of a double", error);
        }
        return add(number, error);
    }
    bool on_bool(bool truth, Error& error) { return add(truth, error); }
    bool on_null(Error& error) { return add(nullptr, error); }
    static bool on_document_begin(Error&) { return true; }
    static bool on_document_end(Error&) { return true; }
    static bool on_comment_part(Text, Error&) { return true; }
    static bool on_comment(Text, Error&) { return true; }

private:
    struct Container {
        json::value value;
        std::string key;  ///< Of the member being read.
    };

    bool extend(Text text) {
        pending_.append(text.data(), text.size());
        return true;
    }
    std::string token(Text last) {
        extend(last);
        return std::exchange(pending_, {});
    }
    bool open(json::value container) {
        open_.emplace_back().value = std::move(container);
        return true;
    }
    bool close(Error& error) {
        json::value container = std::move(open_.back().value);
        open_.pop_back();
        return add(std::move(container), error);
    }
    bool add(json::value value, Error& error) {
        pending_.clear();
        if (open_.empty()) {
            document = std::move(value);
        } else if (auto* array = open_.back().value.if_array()) {
            array->push_back(std::move(value));
        } else if (!open_.back().value.get_object().emplace(open_.back().key, std::move(value)).second) {
            return refuse("the key '" + open_.back().key + "' is given twice", error);
        }
        return true;
    }
    bool refuse(std::string why, Error& error) {
        objection = std::move(why);
        error = json::error::syntax;
        return false;
    }

    std::vector<Container> open_;
    std::string pending_;
};

}  // namespace detail

/// The deepest nesting that parse_json accepts.
inline constexpr std::size_t max_json_depth = 64;

/// Comments, trailing commas and a byte-order mark are allowed. Throws InputError with the place of the
/// fault.
inline json::value parse_json(std::string_view text) {
    text = without_bom(text);
    json::parse_options options;
    options.max_depth = max_json_depth;
    options.allow_comments = true;
    options.allow_trailing_commas = true;
    json::basic_parser<detail::ExactJsonBuilder> parser{options};
    boost::system::error_code error;
    const std::size_t used = parser.write_some(false, text.data(), text.size(), error);
    if (!error && used == text.size()) return std::move(parser.handler().document);

    std::string cause = std::move(parser.handler().objection);
    if (cause.empty())
        cause = error ? "not valid JSON (" + error.message() + ")" : "text follows the JSON value";
    const std::string_view read = text.substr(0, used);
    const std::string line = text.find('\n') == std::string_view::npos
                                 ? ""
                                 : concat("line ", std::ranges::count(read, '\n') + 1, ", ");
    throw InputError{line, "column ", used - (read.rfind('\n') + 1) + 1, ": ", cause};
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
