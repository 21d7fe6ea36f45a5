#pragma once

// A web page in one file. C++ supplies data, and scripts draw it with the parts in page/.

#include <dsekit/analysis/page/bars.hpp>
#include <dsekit/analysis/page/elements.hpp>
#include <dsekit/analysis/page/figure.hpp>
#include <dsekit/analysis/page/plot.hpp>
#include <dsekit/analysis/page/scales.hpp>
#include <dsekit/analysis/page/style.hpp>
#include <dsekit/analysis/page/table.hpp>
#include <dsekit/analysis/page/words.hpp>
#include <dsekit/io/json.hpp>

#include <boost/algorithm/string/replace.hpp>

#include <initializer_list>
#include <string>
#include <string_view>

namespace dsekit {

/// JSON text that cannot end the script element which holds it.
inline std::string embeddable(const json::value& value) {
    return boost::algorithm::replace_all_copy(to_text(value), "<", "\\u003c");
}

/// The page's HTML. `scripts` run in order, after those of page/, and find `data` under that name. Users'
/// text belongs in `data`: the parts put it into the page only as text. The page may load nothing.
inline std::string html_page(const json::value& data, std::initializer_list<std::string_view> scripts,
                             std::string_view more_style = {}) {
    std::string html = concat(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>dsekit</title>
<style>)",
                              page::style, more_style, R"(</style>
<main><noscript>This page needs JavaScript.</noscript></main>
<script id="data" type="application/json">)",
                              embeddable(data), "</script>\n<script>\n'use strict';", page::elements,
                              page::words, page::scales, page::figure, page::plot, page::bars, page::table);
    for (const std::string_view script : scripts) html += script;
    html += "</script>\n</html>\n";
    return html;
}

}  // namespace dsekit
