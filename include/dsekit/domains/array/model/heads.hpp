#pragma once

// Nearly all of a block's operations are attention: three for each head and request. What one head costs
// depends on little of the mapping, so it is worked out once and looked up after that.

#include <dsekit/domains/array/model/machine.hpp>

#include <boost/container_hash/hash.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <span>
#include <vector>

namespace dsekit::chiplet_array {

/// Where a head finds one of its operands.
struct Feed {
    /// The requests for which the producer's chiplet still has it.
    enum class Reach : std::uint8_t { none, first, last, all };

    const OperationCost* producer = nullptr;  ///< Null for a softmax that is read from DRAM.
    Side side = Side::local;
    Reach reach = Reach::none;

    bool operator==(const Feed&) const = default;

    bool reaches(std::size_t request, std::size_t requests) const {
        return reach == Reach::all || (reach == Reach::first && request == 0) ||
               (reach == Reach::last && request + 1 == requests);
    }
};

/// All that decides the cost of one head of an attention layer.
struct HeadKey {
    Feed input;
    Feed weights;  ///< The new keys or values.
    std::uint16_t micro_batch;
    std::uint8_t chiplet;
    bool is_scores;
    bool last_stays;  ///< Its last result need not go to DRAM.

    bool operator==(const HeadKey&) const = default;

    friend std::size_t hash_value(const HeadKey& key) {
        const auto bits = [](const Feed& feed) {
            return std::bit_cast<std::uintptr_t>(feed.producer) * 32 +
                   static_cast<std::size_t>(feed.side) * 4 + static_cast<std::size_t>(feed.reach);
        };
        const std::size_t place = (std::size_t{key.micro_batch} << 10) + (std::size_t{key.chiplet} << 2) +
                                  (key.is_scores ? 2 : 0) + (key.last_stays ? 1 : 0);
        return (bits(key.input) * 0x9E3779B97F4A7C15 + bits(key.weights)) * 0xBF58476D1CE4E5B9 + place;
    }
};

struct Head {
    Work work{};
    std::int64_t input_bytes = 0;  ///< Taken from the producer's chiplet. Their hops are not in `work`.
    std::int64_t weight_bytes = 0;
    std::size_t first_end = 0;  ///< Where its requests' ends begin in the table's list.
};

class HeadTable {
public:
    explicit HeadTable(const Machine& machine) : machine_{&machine} {}

    /// The reference lasts until the next call.
    const Head& operator[](const HeadKey& key) {
        const auto [entry, is_new] = heads_.try_emplace(key);
        if (is_new) entry->second = work_out(key);
        return entry->second;
    }

    /// The cycles from a head's start to the end of each request's operations.
    std::span<const std::int64_t> ends(std::size_t first_end, std::size_t requests) const {
        return std::span{ends_}.subspan(first_end, requests);
    }

    /// Forgets everything once the table has outgrown the processor's caches, and says whether it did.
    bool trim() {
        if (heads_.size() < 20'000 && ends_.size() < 1'000'000) return false;
        heads_.clear();
        ends_.clear();
        return true;
    }

private:
    Head work_out(const HeadKey& key) {
        Head head{.first_end = ends_.size()};
        const auto& requests = machine_->graph.micro_batches[key.micro_batch].requests;
        for (std::size_t i = 0; i < requests.size(); ++i) {
            add_request(key, requests, i, head);
            ends_.push_back(head.work.cycles);
        }
        return head;
    }

    void add_request(const HeadKey& key, std::span<const Attention> requests, std::size_t i,
                     Head& head) const {
        const Attention& request = requests[i];
        const OperationCost& gemm =
            machine_->cost(key.chiplet, key.is_scores ? request.scores : request.values);
        const auto kept = [&](const Feed& feed) {
            return feed.reaches(i, requests.size()) ? feed.producer->kept() : 0;
        };
        const std::int64_t fetches = gemm.tiling.weight_fetches;
        // Compass counts the repeats of the new keys and values twice.
        const std::int64_t wanted = request.new_bytes * (machine_->mends.full_work ? 1 : fetches);
        Transfers transfers{*machine_, key.chiplet};
        transfers.read(fetches * request.cached_bytes);
        head.weight_bytes += transfers.fetch(wanted, fetches, key.weights.producer->shape.output(),
                                             kept(key.weights), key.weights.side);
        head.input_bytes += transfers.fetch(gemm.shape.input(), gemm.tiling.input_fetches, gemm.shape.input(),
                                            kept(key.input), key.input.side);
        const bool stays = key.last_stays && i + 1 == requests.size();
        transfers.finish(gemm, key.is_scores || stays, false, head.work);
        if (!key.is_scores) return;

        Transfers softmax{*machine_, key.chiplet};
        softmax.fetch(gemm.shape.output(), 1, gemm.shape.output(), gemm.kept(), Side::local);
        softmax.finish(machine_->cost(key.chiplet, request.softmax), stays, false, head.work);
    }

    const Machine* machine_;
    boost::unordered_flat_map<HeadKey, Head> heads_;
    std::vector<std::int64_t> ends_;
};

}  // namespace dsekit::chiplet_array
