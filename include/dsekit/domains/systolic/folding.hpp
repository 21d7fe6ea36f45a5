#pragma once

// How a matrix product is laid over a systolic array, as SCALE-Sim lays it (Samajdar et al.,
// arXiv:1811.02883).

#include <dsekit/support/arithmetic.hpp>

#include <compare>
#include <cstdint>

namespace dsekit::systolic {

/// Of cycles, words or operations.
using Count = std::int64_t;

/// An m x k input (the ifmap) times k x n weights (the filter).
struct Gemm {
    Count m = 1;
    Count k = 1;
    Count n = 1;

    constexpr Count macs() const { return m * k * n; }
    auto operator<=>(const Gemm&) const = default;
};

/// What stays in the array: the outputs, the weights or the inputs.
enum class Dataflow { os, ws, is };

/// A product cut into passes of the array, called folds.
struct Folding {
    constexpr Folding(const Gemm& product, Dataflow flow, Count array_rows, Count array_columns)
        : gemm{product},
          dataflow{flow},
          rows{array_rows},
          columns{array_columns},
          along_rows{flow == Dataflow::os ? gemm.m : gemm.k},
          along_columns{flow == Dataflow::is ? gemm.m : gemm.n},
          along_time{gemm.m + gemm.k + gemm.n - along_rows - along_columns},
          row_folds{ceil_div(along_rows, rows)},
          column_folds{ceil_div(along_columns, columns)} {}

    Gemm gemm;
    Dataflow dataflow;
    Count rows;
    Count columns;
    Count along_rows;     ///< The dimension that is spread over the array's rows.
    Count along_columns;  ///< The one that is spread over its columns.
    Count along_time;     ///< The one that streams through it.
    Count row_folds;
    Count column_folds;

    constexpr Count folds() const { return row_folds * column_folds; }
    /// The same for a fold that leaves part of the array empty.
    constexpr Count fold_cycles() const {
        return along_time + (dataflow == Dataflow::os ? rows : 2 * rows) + columns - 2;
    }
    constexpr Count stall_free_cycles() const { return folds() * fold_cycles() - 1; }

    constexpr Count ifmap_reads() const {
        return gemm.m * gemm.k * (dataflow == Dataflow::is ? 1 : column_folds);
    }
    constexpr Count filter_reads() const {
        if (dataflow == Dataflow::ws) return gemm.k * gemm.n;
        return gemm.k * gemm.n * (dataflow == Dataflow::os ? row_folds : column_folds);
    }
    /// Partial sums included.
    constexpr Count ofmap_writes() const {
        return gemm.m * gemm.n * (dataflow == Dataflow::os ? 1 : row_folds);
    }
};

}  // namespace dsekit::systolic
