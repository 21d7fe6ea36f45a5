#pragma once

// SCALE-Sim 2.0.2's output SRAM, advanced from one drain to the next instead of by cycle.

#include <dsekit/domains/systolic/skew.hpp>

#include <algorithm>
#include <vector>

namespace dsekit::systolic::detail {

/// Outputs queue in lines of one cycle's bandwidth. A drain starts once the buffer is over half full, and the
/// array waits if it fills up meanwhile.
class WriteBuffer {
public:
    WriteBuffer(const Folding& folding, Count buffer_words, Count bandwidth)
        : folding_{folding}, half_{buffer_words / 2}, bandwidth_{bandwidth}, free_{buffer_words} {}

    void begin_fold(Count row_fold, Count column_fold) {
        const Count lanes =
            std::min(folding_.columns, folding_.along_columns - column_fold * folding_.columns);
        if (folding_.dataflow == Dataflow::os) {
            outputs_ = {std::min(folding_.rows, folding_.along_rows - row_fold * folding_.rows), lanes};
            delay_ = folding_.along_time - 1 + folding_.rows - outputs_.depth;
        } else {
            outputs_ = {folding_.along_time, lanes};
            delay_ = 2 * folding_.rows - 1;
        }
        written_ = 0;
        served_ = 0;
    }

    /// The next step that may wait or start a drain, if step 0 of the fold is at time `origin`.
    Count next_step(Count origin) const {
        const Count over_half = step_of_word(free_ - half_ + 1);
        const Count idle_from = drained_at_ - origin;
        if (over_half >= idle_from) return over_half;
        const Count next = std::min(idle_from, step_of_word(free_));
        return next < delay_ + outputs_.steps() ? next : never;
    }

    /// Takes the outputs up to those of `step`, which happens at time `now`. Returns the cycles it waits for.
    Count serve(Count step, Count now) {
        const Count start = now;
        accept(outputs_.words_before(step - delay_) - written_);
        for (Count left = outputs_.words_at(step - delay_); left > 0;) {
            const bool draining = now < drained_at_;
            const Count until_event = std::max<Count>(1, draining ? free_ : free_ - half_ + 1);
            accept(std::min(left, until_event));
            left -= until_event;
            if (left < 0) break;
            if (draining) {
                now = drained_at_;
            } else {
                drained_at_ = now + drain() - 1;
            }
        }
        served_ = step + 1;
        return now - start;
    }

    void end_fold() { accept(outputs_.depth * outputs_.lanes - written_); }

    /// Empties the buffer, and returns all the words that DRAM was billed for.
    Count flush() {
        while (open_words_ > 0 || queued_lines_ > 0) drain();
        return dram_writes_;
    }

private:
    struct ShortLine {
        Count place;  ///< In the queue, from 1.
        Count unused;
    };

    /// The step that brings the `count`th word from now, and at least the next word.
    Count step_of_word(Count count) const {
        const Count word = written_ + std::max<Count>(1, count);
        const Count guess = (word - 1 + outputs_.lanes * (outputs_.lanes - 1) / 2) / outputs_.lanes;
        const Count step = first_step(std::max<Count>(0, served_ - delay_), outputs_.steps(), guess,
                                      [&](Count at) { return outputs_.words_before(at + 1) >= word; });
        return step == never ? never : step + delay_;
    }

    void accept(Count words) {
        written_ += words;
        open_words_ += words;
        free_ -= words;
    }

    /// Returns the lines taken. A short line is billed in full unless it is the last of them.
    Count drain() {
        const Count new_lines = ceil_div(open_words_, bandwidth_);
        queued_lines_ += new_lines;
        if (const Count unused = new_lines * bandwidth_ - open_words_; unused > 0) {
            short_lines_.push_back({queued_lines_, unused});
        }
        open_words_ = 0;

        const Count lines = std::min(queued_lines_, ceil_div(half_, bandwidth_));
        Count words = lines * bandwidth_;
        for (ShortLine& line : short_lines_) {
            line.place -= lines;
            if (line.place == 0) words -= line.unused;
        }
        std::erase_if(short_lines_, [](const ShortLine& line) { return line.place <= 0; });
        queued_lines_ -= lines;
        dram_writes_ += words;
        free_ += words;
        return lines;
    }

    Folding folding_;
    Count half_;
    Count bandwidth_;
    Count free_;
    Count drained_at_ = 0;
    Count open_words_ = 0;  ///< Not yet cut into lines.
    Count queued_lines_ = 0;
    std::vector<ShortLine> short_lines_;
    Count dram_writes_ = 0;

    Skew outputs_;  ///< Of the present fold, like the rest.
    Count delay_ = 0;
    Count written_ = 0;
    Count served_ = 0;
};

}  // namespace dsekit::systolic::detail
