#pragma once

#include <dsekit/io/json.hpp>
#include <dsekit/search/metrics.hpp>

#include <functional>
#include <string>
#include <vector>

namespace dsekit {

/// What a report can say that a journal does not. Designs are given as the journal has them.
struct ReportOptions {
    std::string title{};  ///< By default the run's problem, or else its folder.
    std::vector<std::string> notes{};
    /// A design in one line. Optional.
    std::function<std::string(const json::value& design)> summarize{};
    /// A domain's picture of a measured trial, such as soc::picture_of gives, or an empty object. `report` is
    /// null unless the journal holds it. It is called for the best trials first, for about a second.
    /// Optional.
    std::function<json::object(const json::value& design, const Metrics&, const json::value& report)> draw{};
};

namespace detail {

/// The bytes that each part of a report may take. Together they stay under 10 MB.
struct ReportRoom {
    static constexpr std::size_t trials = 4'500'000;
    static constexpr std::size_t rest_of_front = 1'400'000;
    static constexpr std::size_t details = 2'000'000;
    static constexpr std::size_t transcript = 1'400'000;
};

/// `text`, or its start and a mark that it goes on.
inline std::string clipped(std::string_view text, std::size_t most) {
    if (text.size() <= most) return std::string{text};
    return concat(text.substr(0, most), "… [", text.size() - most, " more bytes are in the journal]");
}

/// To the digits that a chart can show.
inline double shortened(double number) {
    const std::string digits = rounded(number, 7);
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return number;
}

}  // namespace detail
}  // namespace dsekit
