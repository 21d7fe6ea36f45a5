#pragma once

#include <dsekit/domains/array/model/mapping.hpp>
#include <dsekit/support/rng.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace dsekit::chiplet_array::detail {

/// Small random changes to a mapping. Most keep the micro-batches of a shard together, so that its weights
/// stay resident.
class MappingMoves {
public:
    MappingMoves(const Machine& machine, Rng& rng)
        : layers_{machine.graph.layers}, chiplets_{machine.chiplets()}, rng_{&rng} {
        for (std::size_t layer = 0; layer < layers_.size(); ++layer) {
            if (layers_[layer].stage == stages_.size()) stages_.push_back({layer, layer});
            ++stages_.back().end;
        }
    }

    void apply(Mapping& mapping) {
        const double draw = rng_->uniform();
        const std::size_t stage = rng_->below(stages_.size());
        const std::size_t layer = rng_->chance(0.6) ? any_of(stages_[stage]) : rng_->below(layers_.size());
        const Span batches = some_batches(mapping, layer);
        if (draw < 0.15 && mapping.micro_batches() > 1) {
            change_cuts(mapping, layer);
        } else if (draw < 0.6) {
            const std::uint8_t target =
                rng_->chance(0.4) ? mapping.at(batches.first, near(layer)) : any_chiplet();
            for (std::size_t batch = batches.first; batch < batches.end; ++batch)
                mapping.at(batch, layer) = target;
        } else if (draw < 0.75) {
            const std::size_t another = near(layer);
            for (std::size_t batch = batches.first; batch < batches.end; ++batch)
                std::swap(mapping.at(batch, layer), mapping.at(batch, another));
        } else {
            exchange_chiplets(mapping, layer, rng_->chance(0.7) ? Span{0, mapping.micro_batches()} : batches);
        }
    }

private:
    struct Span {
        std::size_t first;
        std::size_t end;
    };

    std::size_t any_of(Span span) { return span.first + rng_->below(span.end - span.first); }
    std::uint8_t any_chiplet() { return static_cast<std::uint8_t>(rng_->below(chiplets_)); }

    /// A layer of the same stage or of the next one on either side, often one at its end.
    std::size_t near(std::size_t layer) {
        const std::size_t stage =
            std::clamp<std::size_t>(layers_[layer].stage + rng_->below(3), 1, stages_.size()) - 1;
        if (rng_->chance(0.5)) return any_of(stages_[stage]);
        return rng_->chance(0.5) ? stages_[stage].first : stages_[stage].end - 1;
    }

    /// All, the first, all but the first, a tail, or one.
    Span some_batches(const Mapping& mapping, std::size_t layer) {
        const std::size_t count = mapping.micro_batches();
        if (count == 1 || rng_->chance(has_weights(layers_[layer].group) ? 0.7 : 0.15)) return {0, count};
        const double draw = rng_->uniform();
        if (draw < 0.35) return {0, 1};
        if (draw < 0.55) return {1, count};
        const std::size_t first = any_of({1, count});
        return {first, draw < 0.65 ? count : first + 1};
    }

    void change_cuts(Mapping& mapping, std::size_t layer) {
        const std::size_t cut =
            std::min(layer - (layer > 0 && rng_->chance(0.5) ? 1 : 0), mapping.cuts.size() - 1);
        const double draw = rng_->uniform();
        if (draw < 0.55) {
            mapping.cuts[cut] ^= 1U;
        } else if (draw < 0.75) {
            std::swap(mapping.cuts[cut], mapping.cuts[std::min(cut + 1, mapping.cuts.size() - 1)]);
        } else {
            const std::size_t end = std::min(stages_[layers_[cut + 1].stage].end, mapping.cuts.size());
            const std::uint8_t value = mapping.cuts[cut] ^ 1U;
            for (std::size_t i = cut; i < end; ++i) mapping.cuts[i] = value;
        }
    }

    /// Two chiplets trade all their work in a few stages around `layer`, or from there to either end.
    void exchange_chiplets(Mapping& mapping, std::size_t layer, Span batches) {
        const std::uint8_t one = mapping.at(any_of(batches), layer);
        const std::uint8_t another = any_chiplet();
        const auto reach = [&] { return rng_->chance(0.25) ? stages_.size() : rng_->below(2); };
        const std::size_t stage = layers_[layer].stage;
        const std::size_t first = stages_[stage - std::min(stage, reach())].first;
        const std::size_t end = stages_[std::min(stage + reach(), stages_.size() - 1)].end;
        for (std::size_t batch = batches.first; batch < batches.end; ++batch) {
            for (std::uint8_t& chiplet : mapping.row(batch).subspan(first, end - first)) {
                if (chiplet == one || chiplet == another) chiplet = chiplet == one ? another : one;
            }
        }
    }

    std::span<const Layer> layers_;
    std::size_t chiplets_;
    Rng* rng_;
    std::vector<Span> stages_;
};

}  // namespace dsekit::chiplet_array::detail
