#pragma once

#include <dsekit/domains/soc/import/operator_graph.hpp>

#include <boost/dynamic_bitset.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <queue>
#include <ranges>
#include <tuple>
#include <vector>

namespace dsekit::soc::detail {

/// Starts with a block for each operator, and merges the pair that costs a mapping the least freedom, again
/// and again. A pair is never merged across a third block, so the graph stays acyclic.
class BlockMerger {
public:
    explicit BlockMerger(const OperatorGraph& graph)
        : source_{graph.operators.size()}, remaining_{source_}, owners_(source_), blocks_(source_ + 1) {
        std::iota(owners_.begin(), owners_.end(), 0);
        for (const Operator& step : graph.operators) weights_.push_back(1 + step.macs);
        for (const Tensor& tensor : graph.tensors) {
            if (tensor.producer) weights_[*tensor.producer] += macs_per_byte * tensor.bytes;
        }
        for (std::size_t id = 0; id < source_; ++id) add_block(graph, id);
        for (std::size_t id = source_; id-- > 0;) {
            for (const auto& link : blocks_[id].outputs)
                blocks_[id].after |= blocks_[link.first].after | blocks_[link.first].members;
        }
        for (std::size_t id = 0; id < source_; ++id) offer_neighbours(id);
    }

    /// `count` is at least 1.
    void merge_down_to(std::size_t count) {
        while (remaining_ > count) {
            const auto [promised, a, b] = offers_.top();
            offers_.pop();
            if (owners_[a] != a || owners_[b] != b) continue;
            const auto now = cost(a, b);
            if (now > promised) {
                offers_.emplace(*now, a, b);
            } else if (now) {
                merge(a, b);
            }
        }
    }

    /// Each operator's block. Blocks are numbered from 0, each after those that it reads from.
    std::vector<std::size_t> numbering() const {
        std::vector<std::size_t> numbers(source_ + 1);
        std::vector<std::size_t> arrived(source_);
        std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> ready;
        ready.push(source_);
        for (std::size_t next = 0; !ready.empty();) {
            const std::size_t id = ready.top();
            ready.pop();
            if (id != source_) numbers[id] = next++;
            for (const auto& link : blocks_[id].outputs) {
                if (++arrived[link.first] == blocks_[link.first].inputs.size()) ready.push(link.first);
            }
        }
        std::vector<std::size_t> blocks(source_);
        std::ranges::transform(owners_, blocks.begin(), [&](std::size_t owner) { return numbers[owner]; });
        return blocks;
    }

private:
    using Operators = boost::dynamic_bitset<>;
    using Links = std::map<std::size_t, double>;  ///< Bytes, by the block at the other end.
    using Offer = std::tuple<double, std::size_t, std::size_t>;

    /// Writing a byte counts as this much work, so that operators without MACs weigh something too.
    static constexpr double macs_per_byte = 2;
    /// About what a unit computes while a byte goes to another, so that cuts avoid large tensors.
    static constexpr double macs_per_sent_byte = 128;
    /// Work that can no longer overlap costs this much more than work that can no longer be parted.
    static constexpr double overlap_worth = 8;
    /// An activation or a bias prefers its producer this strongly, since runtimes fuse the two.
    static constexpr double fusion_worth = 64;

    /// Its id is that of its first operator.
    struct Block {
        double weight = 0;
        bool has_macs = false;
        double boundary_bytes = 0;
        Operators members, before, after;
        Links inputs, outputs;
    };

    void add_block(const OperatorGraph& graph, std::size_t id) {
        Block& block = blocks_[id];
        block.weight = weights_[id];
        block.has_macs = graph.operators[id].macs > 0;
        block.members = block.before = block.after = Operators(source_);
        block.members.set(id);
        for (const std::size_t input : graph.operators[id].inputs) {
            const Tensor& tensor = graph.tensors[input];
            if (!tensor.producer) continue;
            link(*tensor.producer, id, 1 + tensor.bytes);
            block.before |= blocks_[*tensor.producer].before | blocks_[*tensor.producer].members;
        }
        if (block.inputs.empty()) link(source_, id, 0);
    }

    void link(std::size_t from, std::size_t to, double bytes) {
        blocks_[from].outputs[to] += bytes;
        blocks_[to].inputs[from] += bytes;
        blocks_[from].boundary_bytes += bytes;
        blocks_[to].boundary_bytes += bytes;
    }

    void unlink(std::size_t from, std::size_t to, double bytes) {
        link(from, to, -bytes);
        blocks_[from].outputs.erase(to);
        blocks_[to].inputs.erase(from);
    }

    static void for_each(const Operators& set, std::invocable<std::size_t> auto visit) {
        for (auto id = set.find_first(); id != Operators::npos; id = set.find_next(id)) visit(id);
    }

    /// The operators on one `side` of `a` that are neither in `b` nor on that side of it.
    static Operators only(Operators Block::* side, const Block& a, const Block& b) {
        Operators set = a.*side;
        set -= b.*side;
        set -= b.members;
        return set;
    }

    double weight_of(const Operators& set) const {
        double sum = 0;
        for_each(set, [&](std::size_t id) { sum += weights_[id]; });
        return sum;
    }

    /// The pairs of work that a merge ties to one unit or puts in sequence, over a measure of the traffic
    /// that it removes. Nothing if a third block lies between them.
    std::optional<double> cost(std::size_t one, std::size_t other) const {
        if (blocks_[one].before[other]) std::swap(one, other);
        const Block& a = blocks_[one];
        const Block& b = blocks_[other];
        if (a.after.intersects(b.before)) return std::nullopt;

        const auto sequenced = [&](const Block& x, const Block& y) {
            const double earlier = weight_of(only(&Block::before, x, y));
            const double later = weight_of(only(&Block::after, y, x));
            return earlier * (y.weight + later) + x.weight * later;
        };
        const double tied = a.weight * b.weight;
        const double lost = overlap_worth * (sequenced(a, b) + sequenced(b, a));
        const auto direct = a.outputs.find(other);
        if (direct == a.outputs.end()) return (1 + overlap_worth) * tied + lost;
        const double share = direct->second / (a.boundary_bytes + b.boundary_bytes - direct->second);
        const double relief =
            (1 + 3 * share) * (1 + macs_per_sent_byte * direct->second / (a.weight + b.weight));
        return ((b.has_macs ? tied : tied / fusion_worth) + lost) / relief;
    }

    void offer(std::size_t a, std::size_t b) {
        if (const auto price = cost(a, b)) offers_.emplace(*price, std::min(a, b), std::max(a, b));
    }

    /// Offers the block with each that it is linked to, and with the next readers of each of its inputs.
    void offer_neighbours(std::size_t id) {
        for (const auto& output : blocks_[id].outputs) offer(id, output.first);
        for (const auto& input : blocks_[id].inputs) {
            if (input.first != source_) offer(input.first, id);
            const Links& readers = blocks_[input.first].outputs;
            const auto own = readers.find(id);
            const auto end = std::ranges::next(own, 4, readers.end());
            for (auto reader = std::ranges::prev(own, 3, readers.begin()); reader != end; ++reader) {
                if (reader != own) offer(id, reader->first);
            }
        }
    }

    void merge(std::size_t kept, std::size_t gone) {
        Block& block = blocks_[kept];
        const Block& other = blocks_[gone];
        const Operators earlier = only(&Block::before, block, other) | only(&Block::before, other, block);
        const Operators later = only(&Block::after, block, other) | only(&Block::after, other, block);
        block.weight += other.weight;
        block.has_macs |= other.has_macs;
        block.members |= other.members;
        block.before = (block.before | other.before) - block.members;
        block.after = (block.after | other.after) - block.members;
        for_each(other.members, [&](std::size_t id) { owners_[id] = kept; });
        for_each(earlier, [&](std::size_t id) {
            if (owners_[id] == id) (blocks_[id].after |= block.after) |= block.members;
        });
        for_each(later, [&](std::size_t id) {
            if (owners_[id] == id) (blocks_[id].before |= block.before) |= block.members;
        });

        for (const auto& [from, bytes] : Links{other.inputs}) {
            unlink(from, gone, bytes);
            if (from != kept) link(from, kept, bytes);
        }
        for (const auto& [to, bytes] : Links{other.outputs}) {
            unlink(gone, to, bytes);
            if (to != kept) link(kept, to, bytes);
        }
        blocks_[gone] = {};
        --remaining_;
        offer_neighbours(kept);
    }

    std::size_t source_;  ///< A block of no operators that feeds all first ones, which makes them neighbours.
    std::size_t remaining_;
    std::vector<double> weights_;      ///< Of each operator.
    std::vector<std::size_t> owners_;  ///< The block of each operator.
    std::vector<Block> blocks_;
    std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers_;  ///< Priced again when taken.
};

}  // namespace dsekit::soc::detail
