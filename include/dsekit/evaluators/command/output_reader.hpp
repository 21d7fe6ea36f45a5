#pragma once

#include <dsekit/evaluators/command/json_output.hpp>
#include <dsekit/evaluators/command/options.hpp>
#include <dsekit/io/table.hpp>

#include <boost/regex.hpp>

namespace dsekit::detail {

/// Reads one metric from the files of a finished trial.
class MetricReader {
public:
    explicit MetricReader(MetricSource source) : source_{std::move(source)} {
        const std::array ways{source_.pattern.empty(), source_.column.empty(), source_.key.empty()};
        if (std::ranges::count(ways, false) != 1)
            throw InputError{"give one of 'pattern', 'column' and 'key'"};
        if (source_.pattern.empty()) return;
        try {
            pattern_.assign(source_.pattern, boost::regex::perl | boost::regex::no_mod_s);
        } catch (const boost::regex_error& error) {
            throw InputError{"bad pattern: ", error.what()};
        }
        if (pattern_.mark_count() == 0)
            throw InputError{"the pattern '", source_.pattern,
                             R"(' needs a group round the number, such as (\S+))"};
    }

    const std::string& name() const { return source_.name; }

    /// Throws InputError if it is not there.
    double read(const std::filesystem::path& folder) const {
        if (!is_regular_file(folder / source_.file)) throw InputError{"the program wrote no ", source_.file};
        const MappedText file{folder / source_.file};
        if (source_.pattern.empty() && file.text().size() > max_file_mib << 20)
            throw InputError{source_.file, " has more than ", max_file_mib, " MiB"};
        std::string_view text = file.text();
        const Combine how = source_.combine.value_or(Combine::last);
        if (const std::size_t gap = text.substr(0, BoundedLog::most_bytes).find(BoundedLog::gap);
            gap != std::string_view::npos) {
            if (how != Combine::last)
                throw InputError{source_.file, " was too long to keep whole; print the metric to a file"};
            text.remove_prefix(gap);
        }
        if (!source_.column.empty()) return combined(cells(text), how);
        return within(source_.file,
                      [&] { return source_.key.empty() ? combined(matches(text), how) : member(text); });
    }

private:
    std::vector<double> matches(std::string_view text) const {
        std::vector<std::string_view> found;
        for (boost::cregex_iterator match{text.data(), text.data() + text.size(), pattern_}, end;
             match != end; ++match) {
            if (source_.combine.value_or(Combine::last) == Combine::last) found.clear();
            found.emplace_back((*match)[1].first, (*match)[1].second);
            if (source_.combine == Combine::first) break;
        }
        if (found.empty()) throw InputError{"nothing matches '", source_.pattern, "'"};
        std::vector<double> numbers(found.size());
        std::ranges::transform(found, numbers.begin(), number_in);
        return numbers;
    }

    static double number_in(std::string_view text) {
        text = trimmed(text);
        if (const auto number = plain_number(text)) return *number;
        if (reads_two_ways(text))
            throw InputError{"the comma in '", text,
                             "' may mark thousands or decimals; set LC_ALL=C for the program"};
        if (const auto number = local_number(text, '.')) return *number;
        throw InputError{"'", printable_end(text, 60), "' is not a number"};
    }

    std::vector<double> cells(std::string_view text) const {
        const Table table{std::string{text}, source_.file};
        const std::size_t column = table.column(source_.column);
        if (table.empty()) throw table.error("it has no rows");
        if (table.size() > 1 && !source_.combine)
            throw table.error("it has several rows, so say how to 'combine' them: ", listed(combine_names));
        std::vector<double> numbers;
        for (const Table::Row row : table.rows()) numbers.push_back(row.number(column));
        return numbers;
    }

    double member(std::string_view text) const {
        const json::value document = parse_json(text);
        const json::value* found = nullptr;
        std::vector<std::string> names;
        for_each_leaf(JsonView{document}.object(), [&](const std::string& name, const json::value& value) {
            if (name == source_.key) found = &value;
            names.push_back(name);
        });
        if (!found) throw unknown("key", source_.key, names);
        if (const auto number = metric_in(*found)) return *number;
        throw InputError{no_number_for(source_.key, *found)};
    }

    MetricSource source_;
    boost::regex pattern_;
};

/// Reads the result of a program that exited with code 0.
class OutputReader {
public:
    explicit OutputReader(const CommandOptions& options) : needed_{options.needed}, report_{options.report} {
        for (const MetricSource& source : options.metrics) {
            within("the metric " + source.name, [&] { metrics_.emplace_back(source); });
            std::erase(needed_, source.name);
        }
    }

    /// Throws InputError if a metric cannot be read.
    Evaluation<json::value> read(const Launch& launch) const {
        Evaluation<json::value> evaluation = printed(launch);
        if (evaluation.status == Status::ok) {
            for (const MetricReader& metric : metrics_)
                evaluation.metrics.set(metric.name(),
                                       within(metric.name(), [&] { return metric.read(launch.folder); }));
        }
        if (!report_.empty()) evaluation.report.emplace(report(launch.folder / report_));
        return evaluation;
    }

private:
    Evaluation<json::value> printed(const Launch& launch) const {
        const MappedText output{launch.stdout_log()};
        try {
            return evaluation_printed(output.text(), needed_);
        } catch (const InputError&) {
            if (metrics_.empty()) throw;
            return {};
        }
    }

    /// A bad report costs no metrics: the critic is told instead.
    json::value report(const std::filesystem::path& path) const {
        constexpr std::size_t most_text = std::size_t{1} << 16;
        constexpr std::size_t most_json_mib = 64;
        if (!is_regular_file(path)) return json::object{{"error", "the program wrote no " + report_}};
        const MappedText file{path};
        if (path.extension() != ".json") return json::string{printable_end(file.text(), most_text)};
        try {
            if (file.text().size() > most_json_mib << 20)
                throw InputError{"it has more than ", most_json_mib, " MiB"};
            return parse_json(file.text(), {}, max_reply_depth);
        } catch (const InputError& error) {
            return json::object{{"error", concat(report_, ": ", error.what())}};
        }
    }

    std::vector<MetricReader> metrics_;
    std::vector<std::string> needed_;  ///< Of the last JSON line.
    std::string report_;
};

}  // namespace dsekit::detail
