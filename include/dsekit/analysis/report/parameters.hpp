#pragma once

#include <dsekit/analysis/importance.hpp>
#include <dsekit/io/flat_design.hpp>

namespace dsekit::detail {

/// A run's parameters as its journal declares them. It turns designs into rows of cells: a number as it is,
/// any other value as its index among the parameter's labels, and NaN where the parameter does not apply.
class ReportParameters {
public:
    explicit ReportParameters(const JsonView& declared) {
        for (const auto& [path, slot] : declared.members()) {
            Column& column = columns_.emplace_back(Column{path});
            column.logarithmic = slot.find("log").has_value();
            column.real = slot.find("min") && !slot.find("integer");
            column.ordered = !slot.find("choices");
            if (const auto levels = slot.find(column.ordered ? "values" : "choices")) column.declare(*levels);
        }
    }

    /// About what a design takes on the page.
    std::size_t design_bytes() const {
        return 3 * columns_.size() +
               17 * static_cast<std::size_t>(std::ranges::count(columns_, true, &Column::real));
    }

    std::size_t size() const { return columns_.size(); }

    std::vector<double> cells(const json::value& design) {
        FlatDesign flat;
        flatten_design(design, flat);
        std::vector<double> row;
        row.reserve(columns_.size());
        for (Column& column : columns_) {
            const auto found = flat.find(column.path);
            row.push_back(found == flat.end() ? inactive : column.cell(found->second));
        }
        return row;
    }

    /// For rows of cells, on the scales that the parameters are searched on.
    std::vector<Factor> factors(std::span<const std::vector<double>* const> rows) const {
        std::vector<Factor> all;
        for (const Column& column : columns_) {
            Factor factor{.ordered = column.ordered};
            for (const auto* row : rows) factor.values.push_back(column.coordinate((*row)[all.size()]));
            all.push_back(std::move(factor));
        }
        return all;
    }

    /// Each `{"name", "labels", "stepped", "log"}`.
    json::array to_json() const {
        json::array all;
        for (const Column& column : columns_) {
            json::object one{{"name", column.path}};
            if (column.labelled) {
                json::array labels(column.labels.size());
                for (const auto& [label, index] : column.labels) labels[index] = label;
                one["labels"] = std::move(labels);
            }
            if (!column.steps.empty()) one["stepped"] = true;
            if (column.logarithmic) one["log"] = true;
            all.push_back(std::move(one));
        }
        return all;
    }

private:
    struct Column {
        std::string path;
        bool ordered = true;
        bool real = false;
        bool logarithmic = false;
        bool labelled = false;
        std::map<std::string, std::size_t> labels{};
        std::vector<double> steps{};  ///< Its values in ascending order, if they are listed numbers.

        /// Of very many labels, such as a table's column of names, only those that are met are kept.
        void declare(const JsonView& list) {
            const auto levels = list.items();
            labelled = !ordered || !std::ranges::all_of(levels, &json::value::is_number, &JsonView::value);
            for (const JsonView& level : levels) {
                if (!labelled) steps.push_back(level.number());
                if (labelled && levels.size() <= 256) cell(to_value(level.value()).value_or(""));
            }
            std::ranges::sort(steps);
        }

        double cell(const Value& value) {
            if (!labelled) return value.number().value_or(inactive);
            return static_cast<double>(labels.try_emplace(value.text(), labels.size()).first->second);
        }

        double coordinate(double value) const {
            if (steps.empty() || !is_active(value)) return logarithmic ? std::log(value) : value;
            return static_cast<double>(std::ranges::lower_bound(steps, value) - steps.begin());
        }
    };

    std::vector<Column> columns_;
};

}  // namespace dsekit::detail
