#pragma once

// SCALE-Sim's topology files, in both of their forms:
//   name, M, N, K
//   name, input height, input width, filter height, filter width, channels, filters, stride

#include <dsekit/domains/systolic/layer.hpp>
#include <dsekit/domains/systolic/size.hpp>
#include <dsekit/io/table.hpp>

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace dsekit::systolic {

/// With each channel of a depthwise layer counted.
inline constexpr std::size_t max_layers = 1'000'000;

struct Topology {
    std::vector<Layer> layers;
    std::vector<std::string> notes;  ///< What the file says that is not modelled.
};

namespace detail {

/// A size that a row gives, with the headings that name it, folded.
struct SizeColumn {
    std::string_view name;
    std::array<std::string_view, 3> headings;
};

inline constexpr std::array<SizeColumn, 3> gemm_columns{{{"M", {"m"}}, {"N", {"n"}}, {"K", {"k"}}}};
inline constexpr std::array<SizeColumn, 7> convolution_columns{
    {{"IFMAP height", {"ifmapheight", "inputheight"}},
     {"IFMAP width", {"ifmapwidth", "inputwidth"}},
     {"filter height", {"filterheight"}},
     {"filter width", {"filterwidth"}},
     {"channels", {"channels", "channel"}},
     {"filters", {"numfilter", "numfilters", "filters"}},
     {"stride", {"strides", "stride", "strideheight"}}}};
inline constexpr SizeColumn name_column{"name", {"layername", "layer", "name"}};
inline constexpr SizeColumn batch_column{"batch size", {"batchsize", "batch"}};
inline constexpr SizeColumn second_stride_column{"column stride", {"columnstride", "stridewidth", "stridew"}};

class TopologyReader {
    using Record = Records::Record;

public:
    explicit TopologyReader(const Records& file) : file_{file} {}

    Topology read() && {
        std::vector<Record> rows;
        for (const Record record : file_.all()) {
            if (read_header(record) || is_remark(record)) continue;
            if (form_.empty())
                assume_positions(numbers_in(record) >= convolution_columns.size() ? Form{convolution_columns}
                                                                                  : gemm_columns);
            rows.push_back(record);
        }
        if (rows.empty())
            throw file_.error("no layers; expected rows of name, M, N, K, or of a name and 7 sizes");
        if (ends_with_sums(rows)) {
            topology_.notes.emplace_back(
                rows.back().error("left out, as it holds the sums of the rows above").what());
            rows.pop_back();
        }
        // Version 2 reads one more number as a second stride. If only some rows have it, it is a slip.
        if (!is_gemm() && !second_stride_ &&
            std::ranges::all_of(rows, [&](const Record& row) { return has_extra_number(row); })) {
            second_stride_ = extra_cell();
        }
        for (const Record& row : rows) {
            read_row(row);
            if (topology_.layers.size() > max_layers)
                throw row.error("this gives more than ", max_layers, " layers");
        }
        return std::move(topology_);
    }

private:
    using Form = std::span<const SizeColumn>;

    static std::size_t numbers_in(const Record& record) {
        return dsekit::detail::count_cells(record, dsekit::detail::looks_numeric);
    }

    static std::optional<std::size_t> find(const Record& header, const SizeColumn& column) {
        for (std::size_t cell = 0; cell < header.size(); ++cell) {
            if (!header[cell].empty() && std::ranges::count(column.headings, folded_name(header[cell])) > 0)
                return cell;
        }
        return std::nullopt;
    }

    bool is_gemm() const { return form_.size() == gemm_columns.size(); }
    std::size_t extra_cell() const { return std::ranges::max(cells_) + 1; }

    bool has_extra_number(const Record& row) const {
        return (!header_ || (*header_)[extra_cell()].empty()) && row.to_number(extra_cell()) &&
               second_stride_ != extra_cell();
    }

    /// A comment, or a title above or between the layers.
    bool is_remark(const Record& record) const {
        if (record[0].starts_with('#')) return true;
        return form_.empty() ? numbers_in(record) < gemm_columns.size()
                             : record.size() == 1 && numbers_in(record) == 0;
    }

    void assume_positions(Form form) {
        form_ = form;
        cells_.resize(form.size());
        std::iota(cells_.begin(), cells_.end(), 1);
    }

    /// Columns go by their headings. Many files misspell some of a convolution's; then they go by position.
    bool read_header(const Record& record) {
        for (const Form form : {Form{gemm_columns}, Form{convolution_columns}}) {
            std::vector<std::size_t> cells;
            for (const SizeColumn& column : form) {
                if (const auto cell = find(record, column)) cells.push_back(*cell);
            }
            if (cells.size() < gemm_columns.size()) continue;
            if (header_ && !same_cells(*header_, record))
                throw record.error("a second header, unlike the first");
            if (!header_ && !form_.empty()) throw record.error("the header comes after the first layer");
            header_ = record;
            assume_positions(form);
            if (cells.size() == form.size()) cells_ = cells;
            name_ =
                find(record, name_column).value_or(std::ranges::count(cells_, 0) == 0 ? 0 : record.size());
            batch_ = find(record, batch_column);
            second_stride_ = find(record, second_stride_column);
            return true;
        }
        return false;
    }

    static bool same_cells(const Record& a, const Record& b) {
        return std::ranges::all_of(std::views::iota(std::size_t{0}, std::max(a.size(), b.size())),
                                   [&](std::size_t cell) { return a[cell] == b[cell]; });
    }

    static Count size_in(const Record& row, std::size_t cell, const SizeColumn& column) {
        if (const auto size = to_size(row.to_number(cell))) return *size;
        throw row.error(column.name, ": expected ", size_description, ", found ",
                        row[cell].empty() ? "nothing" : concat('\'', row[cell], '\''));
    }

    static Count optional_size(const Record& row, std::optional<std::size_t> cell, const SizeColumn& column,
                               Count otherwise) {
        return cell && !row[*cell].empty() ? size_in(row, *cell, column) : otherwise;
    }

    bool ends_with_sums(const std::vector<Record>& rows) const {
        const std::string name = folded_name(rows.back()[name_]);
        if (rows.size() < 2 || (!name.starts_with("total") && !name.starts_with("sum"))) return false;
        return std::ranges::all_of(cells_, [&](std::size_t cell) {
            double all = 0;
            for (const Record& row : rows) all += row.to_number(cell).value_or(0);
            return all == 2 * rows.back().to_number(cell).value_or(0);
        });
    }

    void read_row(const Record& row) {
        std::vector<Count> sizes(form_.size());
        for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = size_in(row, cells_[i], form_[i]);
        if (has_extra_number(row))
            throw row.error("one number too many: ", row[extra_cell()], " has no heading");
        note_sparsity(row);
        const Count batch = optional_size(row, batch_, batch_column, 1);
        const std::string name{trimmed(row[name_])};
        if (is_gemm()) {
            require_countable(row, {batch, sizes[0], sizes[1], sizes[2]});
            topology_.layers.push_back({name, {.m = batch * sizes[0], .k = sizes[2], .n = sizes[1]}});
            return;
        }
        const Axis height{sizes[0], sizes[2], sizes[6]};
        const Axis width{sizes[1], sizes[3],
                         optional_size(row, second_stride_, second_stride_column, sizes[6])};
        if (height.filter > height.input || width.filter > width.input) {
            throw row.error("the ", height.filter, 'x', width.filter, " filter is larger than the ",
                            height.input, 'x', width.input, " input");
        }
        const Count channels = sizes[4];
        require_countable(
            row, {batch, height.outputs(), width.outputs(), height.filter, width.filter, channels, sizes[5]});
        if (name.find("DP") == std::string::npos) {
            topology_.layers.push_back(convolution(name, height, width, channels, sizes[5], batch));
            return;
        }
        if (channels > 100'000)
            throw row.error("a depthwise (DP) layer has at most 100000 channels, found ", channels);
        for (Count channel = 0; channel < channels; ++channel) {
            topology_.layers.push_back(
                convolution(concat(name, "Channel_", channel), height, width, 1, sizes[5], batch));
        }
    }

    static void require_countable(const Record& row, std::initializer_list<Count> factors) {
        double macs = 1;
        for (const Count factor : factors) macs *= static_cast<double>(factor);
        if (macs > most_macs)
            throw row.error("the layer has ", rounded(macs), " multiplications; at most ", most_macs,
                            " can be counted");
    }

    void note_sparsity(const Record& row) {
        const std::string_view ratio = row[extra_cell()];
        const std::size_t colon = ratio.find(':');
        if (colon == std::string_view::npos || ratio.starts_with('#') ||
            ratio.substr(0, colon) == ratio.substr(colon + 1))
            return;
        if (std::exchange(noted_sparsity_, true)) return;
        topology_.notes.emplace_back(
            row.error("sparsity such as ", ratio, " is not modelled; layers count as dense").what());
    }

    const Records& file_;
    std::optional<Record> header_;
    Form form_;
    std::vector<std::size_t> cells_;  ///< Of the form's columns.
    std::size_t name_ = 0;
    std::optional<std::size_t> batch_;
    std::optional<std::size_t> second_stride_;
    bool noted_sparsity_ = false;
    Topology topology_;
};

}  // namespace detail

/// Finds the form from the header. A layer with DP in its name is depthwise, and becomes one layer for each
/// channel. Throws InputError, with the file and line, for a row that is not a layer.
inline Topology parse_topology(const Records& file) { return detail::TopologyReader{file}.read(); }

inline Topology read_topology(const std::filesystem::path& path) {
    return parse_topology(read_records(path));
}

}  // namespace dsekit::systolic
