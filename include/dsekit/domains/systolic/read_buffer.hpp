#pragma once

// SCALE-Sim 2.0.2's double-buffered operand SRAM, advanced from one refill to the next instead of by cycle.

#include <dsekit/domains/systolic/skew.hpp>
#include <dsekit/support/error.hpp>

#include <algorithm>

namespace dsekit::systolic::detail {

/// The part of an operand that is on chip: half a buffer's worth of a ring of blocks. It only moves forward,
/// so a request for a word just behind it sends it round the whole operand.
class Window {
public:
    Window(Count operand_words, Count buffer_words)
        : block_{ceil_div(buffer_words, 100)},
          ring_{operand_words / block_ + 1},
          held_{std::min(ring_, ceil_div(buffer_words / 2, block_))},
          stride_{std::min(ring_ - held_, held_)},
          holds_all_{operand_words <= block_ * held_} {}

    bool holds_all() const { return holds_all_; }
    Count moves() const { return moves_; }
    /// The words [first_word, end_word) are on chip, and include the one last requested.
    Count first_word() const { return unrolled_start_ * block_; }
    Count end_word() const { return (unrolled_start_ + held_) * block_; }

    /// Moves on until each of these words has been on chip, in rising order.
    void request(Count first, Count last) {
        for (Count block = first / block_; block * block_ <= last; block = unrolled_start_ + held_) {
            Count ahead = (block - unrolled_start_ + ring_) % ring_;
            if (ahead >= held_) {
                const Count moves = ceil_div(ahead - held_ + 1, stride_);
                moves_ += moves;
                ahead -= moves * stride_;
            }
            unrolled_start_ = block - ahead;
        }
    }

private:
    Count block_;  ///< In words; the rest are in blocks.
    Count ring_;
    Count held_;
    Count stride_;
    bool holds_all_;
    Count unrolled_start_ = 0;  ///< Negative if the window wraps round to the last request.
    Count moves_ = 0;
};

/// How an operand reaches the array.
enum class Feed { through_rows, through_columns, stationary };

/// An operand's requests during a fold, and the refills that they cause.
class ReadBuffer {
public:
    ReadBuffer(const Folding& folding, Feed feed, Count buffer_words, Count bandwidth)
        : feed_{feed},
          rows_{folding.rows},
          width_{feed == Feed::through_rows ? folding.rows : folding.columns},
          breadth_{feed == Feed::through_rows ? folding.along_rows : folding.along_columns},
          depth_{feed == Feed::stationary ? folding.along_rows : folding.along_time},
          strips_{ceil_div(breadth_, width_)},
          delay_{folding.dataflow == Dataflow::os ? 0 : folding.rows},
          bandwidth_{bandwidth},
          refill_lines_{ceil_div(buffer_words / 2, bandwidth)},
          window_{breadth_ * depth_, buffer_words} {}

    bool fits() const { return window_.holds_all(); }

    /// The first fill, which is free in time and covers the operand as padded to the array, and every refill.
    Count dram_reads() const {
        const Count first_lines = std::min(refill_lines_, ceil_div(depth_ * strips_ * width_, bandwidth_));
        return bandwidth_ * (first_lines + window_.moves() * refill_lines_);
    }

    void begin_fold(Count row_fold, Count column_fold) {
        if (fits()) return;
        strip_ = feed_ == Feed::through_rows ? row_fold : column_fold;
        lanes_ = std::min(width_, breadth_ - strip_ * width_);
        top_row_ = row_fold * rows_;
        next_step_ = feed_ == Feed::stationary ? rows_ - std::min(rows_, depth_ - top_row_) : delay_;
    }

    /// The next step of the fold that may need a refill.
    Count next_step() const { return next_step_; }

    /// The cycles that `step`, which happens at time `now`, waits for. Negative if its refill came early.
    Count serve(Count step, Count now) {
        if (step != next_step_) return 0;
        const Count moves_before = window_.moves();
        next_step_ = feed_ == Feed::stationary ? load_row(rows_ - 1 - step) : stream_diagonal(step - delay_);
        if (window_.moves() == moves_before) return 0;
        if (window_.moves() > most_moves_)
            throw InputError{"an SRAM thrashes for over 1e18 words, too many to count"};
        return window_.moves() * (refill_lines_ + 1) - 2 - now;
    }

private:
    /// A stationary tile is stored row by row and loaded last row first.
    Count load_row(Count row) {
        const Count tile_start = strip_ * width_ * depth_ + top_row_ * lanes_;
        window_.request(tile_start + row * lanes_, tile_start + (row + 1) * lanes_ - 1);
        if (row == 0 || window_.first_word() <= tile_start) return never;
        return rows_ - 1 - std::min(row - 1, (window_.first_word() - 1 - tile_start) / lanes_);
    }

    Count stream_diagonal(Count diagonal) {
        const Skew strip{depth_, lanes_};
        const Count end = diagonal_end(diagonal);
        window_.request(end - strip.words_at(diagonal), end - 1);
        const Count limit = window_.end_word();
        const Count next = first_step(diagonal + 1, strip.steps(), diagonal + (limit - end) / lanes_ + 1,
                                      [&](Count later) { return diagonal_end(later) > limit; });
        return next == never ? never : next + delay_;
    }

    /// One past the last word on a diagonal of the present strip. The strips are stacked, and stored by
    /// diagonal, so the higher lanes of a diagonal belong to earlier strips.
    Count diagonal_end(Count diagonal) const {
        const Skew full_strips{(strips_ - 1) * depth_, width_};
        const Skew last_strip{depth_, breadth_ - (strips_ - 1) * width_};
        const Count stacked = strip_ * depth_ + diagonal;
        return full_strips.words_before(stacked + 1) +
               last_strip.words_before(stacked - full_strips.depth + 1) -
               Skew{strip_ * depth_, width_}.words_at(stacked);
    }

    Feed feed_;
    Count rows_;
    Count width_;    ///< Lanes in a full strip.
    Count breadth_;  ///< Lanes in all strips.
    Count depth_;    ///< Words in a lane.
    Count strips_;
    Count delay_;  ///< Steps before streaming starts.
    Count bandwidth_;
    Count refill_lines_;
    Count most_moves_ = static_cast<Count>(1e18) / (refill_lines_ * bandwidth_);
    Window window_;
    Count strip_ = 0;
    Count lanes_ = 0;
    Count top_row_ = 0;
    Count next_step_ = never;
};

}  // namespace dsekit::systolic::detail
