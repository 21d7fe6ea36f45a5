#pragma once

#include <dsekit/domains/array/model/mapping.hpp>
#include <dsekit/support/rng.hpp>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

namespace dsekit::chiplet_array::detail {

/// Random changes to a mapping. Many keep the micro-batches of a shard together, so that its weights stay
/// resident, or make at once what single cells would reach only through a worse mapping.
class MappingMoves {
public:
    /// Stages may be copied from the `donors`, of which there must be some.
    MappingMoves(const Machine& machine, std::span<const Mapping> donors, Rng& rng)
        : layers_{machine.graph.layers},
          micro_batches_{machine.graph.micro_batches.size()},
          chiplets_{machine.chiplets()},
          donors_{donors},
          rng_{&rng} {
        for (std::size_t layer = 0; layer < layers_.size(); ++layer) {
            if (layers_[layer].stage == stages_.size()) stages_.push_back({layer, layer});
            ++stages_.back().end;
        }
        const auto add = [&](Move move, std::size_t weight) { moves_.insert(moves_.end(), weight, move); };
        add(&MappingMoves::change_cuts, micro_batches_ > 1 ? 10 : 0);
        add(&MappingMoves::unite, micro_batches_ > 1 ? 3 : 0);
        add(&MappingMoves::move_layer, 17);
        add(&MappingMoves::move_cell, 4);
        add(&MappingMoves::move_run, 4);
        add(&MappingMoves::displace, 4);
        add(&MappingMoves::relieve, 4);
        add(&MappingMoves::swap_layers, 5);
        add(&MappingMoves::swap_cells, 4);
        add(&MappingMoves::exchange_chiplets, 12);
        add(&MappingMoves::shift_shard, machine.design.tp > 2 ? 3 : 0);
        add(&MappingMoves::gather_shards, machine.design.tp > 2 ? 3 : 0);
        add(&MappingMoves::repeat_stage, 2);
        add(&MappingMoves::graft, 7);
    }

    /// It may happen to change nothing.
    void apply(Mapping& mapping) {
        const std::size_t layer = rng_->chance(0.4) ? any_of(rng_->pick(stages_)) : any_layer();
        const Span batches = some_batches(layer);
        (this->*rng_->pick(moves_))(mapping, {layer, stage_of(layer), batches, any_of(batches)});
    }

private:
    struct Span {
        std::size_t first;
        std::size_t end;

        std::size_t size() const { return end - first; }
    };

    /// Where a move acts.
    struct Site {
        std::size_t layer;
        Span stage;
        Span batches;
        std::size_t batch;  ///< One of them.
    };

    using Move = void (MappingMoves::*)(Mapping&, const Site&);

    static Span only(std::size_t index) { return {index, index + 1}; }
    Span all_batches() const { return {0, micro_batches_}; }
    Span stage_of(std::size_t layer) const { return stages_[layers_[layer].stage]; }
    std::size_t any_of(Span span) {
        return span.size() == 1 ? span.first : span.first + rng_->below(span.size());
    }
    std::size_t any_layer() { return rng_->below(layers_.size()); }

    /// Often one of its ends, where results are handed over.
    std::size_t shard_of(Span stage) {
        if (stage.size() == 1 || rng_->chance(0.5)) return any_of(stage);
        return rng_->chance(0.5) ? stage.first : stage.end - 1;
    }

    /// A layer of the same stage or of the next one on either side.
    std::size_t near(std::size_t layer) {
        return shard_of(
            stages_[std::clamp<std::size_t>(layers_[layer].stage + rng_->below(3), 1, stages_.size()) - 1]);
    }

    /// The layers of a few stages around `layer`, or from there to either end.
    Span around(std::size_t layer) {
        const auto reach = [&] { return rng_->chance(0.25) ? stages_.size() : rng_->below(2); };
        const std::size_t stage = layers_[layer].stage;
        return {stages_[stage - std::min(stage, reach())].first,
                stages_[std::min(stage + reach(), stages_.size() - 1)].end};
    }

    /// All, the first, all but the first, a tail, or one.
    Span some_batches(std::size_t layer) {
        if (micro_batches_ == 1 || rng_->chance(has_weights(layers_[layer].group) ? 0.7 : 0.15))
            return all_batches();
        const double draw = rng_->uniform();
        if (draw < 0.35) return only(0);
        if (draw < 0.55) return {1, micro_batches_};
        const std::size_t first = any_of({1, micro_batches_});
        return {first, draw < 0.65 ? micro_batches_ : first + 1};
    }

    /// Another chiplet for a cell: that of a layer near it, one that is in use, or any.
    std::uint8_t target(const Mapping& mapping, std::size_t batch, std::size_t layer) {
        const std::uint8_t own = mapping.at(batch, layer);
        if (const double draw = rng_->uniform(); draw < 0.55) {
            const std::uint8_t used =
                draw < 0.3 ? mapping.at(batch, near(layer)) : rng_->pick(mapping.chiplets);
            if (used != own) return used;
        }
        return static_cast<std::uint8_t>((own + 1 + rng_->below(std::max<std::size_t>(chiplets_ - 1, 1))) %
                                         chiplets_);
    }

    template <std::invocable<std::span<std::uint8_t>> Change>
    static void each_row(Mapping& mapping, Span batches, Span layers, Change change) {
        for (std::size_t batch = batches.first; batch < batches.end; ++batch)
            change(mapping.row(batch).subspan(layers.first, layers.size()));
    }

    static void fill(Mapping& mapping, Span batches, Span layers, std::uint8_t chiplet) {
        each_row(mapping, batches, layers, [&](auto cells) { std::ranges::fill(cells, chiplet); });
    }

    static void replace(Mapping& mapping, Span batches, Span layers, std::uint8_t from, std::uint8_t to) {
        each_row(mapping, batches, layers, [&](auto cells) { std::ranges::replace(cells, from, to); });
    }

    /// With the cuts after them.
    static void copy(const Mapping& source, Span layers, Mapping& mapping, std::size_t to) {
        for (std::size_t from = layers.first; from < layers.end; ++from, ++to) {
            for (std::size_t batch = 0; batch < mapping.micro_batches(); ++batch)
                mapping.at(batch, to) = source.at(batch, from);
            if (std::max(from, to) < mapping.cuts.size()) mapping.cuts[to] = source.cuts[from];
        }
    }

    void change_cuts(Mapping& mapping, const Site& site) {
        const std::size_t cut =
            std::min(site.layer - (site.layer > 0 && rng_->chance(0.5) ? 1 : 0), mapping.cuts.size() - 1);
        const double draw = rng_->uniform();
        if (draw < 0.55) {
            mapping.cuts[cut] ^= 1U;
        } else if (draw < 0.75) {
            std::swap(mapping.cuts[cut], mapping.cuts[std::min(cut + 1, mapping.cuts.size() - 1)]);
        } else {
            const std::size_t end = std::min(stage_of(cut + 1).end, mapping.cuts.size());
            const std::uint8_t value = mapping.cuts[cut] ^ 1U;
            for (std::size_t i = cut; i < end; ++i) mapping.cuts[i] = value;
        }
    }

    /// Micro-batches join one of their number, in a segment of that layer alone.
    void unite(Mapping& mapping, const Site& site) {
        fill(mapping, site.batches, only(site.layer), mapping.at(any_of(all_batches()), site.layer));
        if (site.layer > 0) mapping.cuts[site.layer - 1] = 1;
        if (site.layer < mapping.cuts.size()) mapping.cuts[site.layer] = 1;
    }

    void move_layer(Mapping& mapping, const Site& site) {
        fill(mapping, site.batches, only(site.layer), target(mapping, site.batch, site.layer));
    }

    void move_cell(Mapping& mapping, const Site& site) {
        mapping.at(site.batch, site.layer) = target(mapping, site.batch, site.layer);
    }

    /// Consecutive layers move to one chiplet: mostly those that share one now.
    void move_run(Mapping& mapping, const Site& site) {
        const auto row = mapping.row(site.batch);
        const bool any = rng_->chance(0.3);
        const auto joins = [&](std::size_t layer) {
            return any ? rng_->chance(0.5) : row[layer] == row[site.layer];
        };
        Span run = only(site.layer);
        while (run.first > 0 && joins(run.first - 1)) --run.first;
        while (run.end < row.size() && joins(run.end)) ++run.end;
        const Span batches = rng_->chance(0.5) ? only(site.batch) : site.batches;
        fill(mapping, batches, run, target(mapping, site.batch, site.layer));
    }

    /// A layer takes the chiplet of one near it, which moves on. The first micro-batch goes alone.
    void displace(Mapping& mapping, const Site& site) {
        const auto peers = [&](std::size_t batch) { return batch == 0 ? only(0) : Span{1, micro_batches_}; };
        const std::size_t layer = near(site.layer);
        const std::size_t batch = rng_->chance(0.5) ? site.batch : any_of(all_batches());
        const std::uint8_t own = mapping.at(site.batch, site.layer);
        const std::uint8_t taken = mapping.at(batch, layer);
        replace(mapping, peers(batch), only(layer), taken, target(mapping, batch, layer));
        replace(mapping, peers(site.batch), only(site.layer), own, taken);
    }

    /// Part of a chiplet's work in a stage goes to another: mostly that of the later micro-batches.
    void relieve(Mapping& mapping, const Site& site) {
        Span batches = site.batches;
        if (micro_batches_ > 1 && rng_->chance(0.6))
            batches = {rng_->chance(0.6) ? 1 : any_of({1, micro_batches_}), micro_batches_};
        const std::array parts{site.stage, Span{site.layer, site.stage.end},
                               Span{site.stage.first, site.layer + 1}};
        const Span layers = rng_->pick(parts);
        replace(mapping, batches, layers, mapping.at(site.batch, site.layer),
                target(mapping, site.batch, site.layer));
    }

    void swap_layers(Mapping& mapping, const Site& site) {
        const std::size_t another = near(site.layer);
        for (std::size_t batch = site.batches.first; batch < site.batches.end; ++batch)
            std::swap(mapping.at(batch, site.layer), mapping.at(batch, another));
    }

    void swap_cells(Mapping& mapping, const Site& site) {
        const std::size_t another = rng_->chance(0.5) ? any_of(site.stage) : near(site.layer);
        std::swap(mapping.at(site.batch, site.layer), mapping.at(any_of(all_batches()), another));
    }

    /// Two chiplets trade their work in some stages.
    void exchange_chiplets(Mapping& mapping, const Site& site) {
        const std::uint8_t one = mapping.at(site.batch, site.layer);
        const std::uint8_t another = target(mapping, site.batch, site.layer);
        const Span batches = rng_->chance(0.7) ? all_batches() : site.batches;
        each_row(mapping, batches, around(site.layer), [&](auto cells) {
            for (std::uint8_t& cell : cells) cell ^= cell == one || cell == another ? one ^ another : 0;
        });
    }

    /// A shard is issued earlier or later in its stage.
    void shift_shard(Mapping& mapping, const Site& site) {
        const std::size_t to = shard_of(site.stage);
        const Span passed{std::min(site.layer, to), std::max(site.layer, to) + 1};
        each_row(mapping, all_batches(), passed, [&](auto cells) {
            std::ranges::rotate(cells, to > site.layer ? cells.begin() + 1 : cells.end() - 1);
        });
    }

    /// One chiplet's shards are issued first or last. If it made the stage's input and comes last, all the
    /// others get that input directly.
    void gather_shards(Mapping& mapping, const Site& site) {
        if (site.stage.size() == 1) return;
        const bool first = rng_->chance(0.3);
        const std::uint8_t chiplet = mapping.at(0, rng_->chance(0.5) ? site.layer : site.stage.first - 1);
        before_ = mapping.chiplets;
        std::size_t to = site.stage.first;
        for (const bool gathered : {first, !first}) {
            for (std::size_t from = site.stage.first; from < site.stage.end; ++from) {
                if ((before_[from] == chiplet) != gathered) continue;
                for (std::size_t row = 0; row < before_.size(); row += layers_.size())
                    mapping.chiplets[row + to] = before_[row + from];
                ++to;
            }
        }
    }

    /// A stage is mapped like another of as many shards.
    void repeat_stage(Mapping& mapping, const Site& site) {
        if (const Span model = stage_of(any_layer()); model.size() == site.stage.size())
            copy(mapping, model, mapping, site.stage.first);
    }

    void graft(Mapping& mapping, const Site& site) {
        const Span layers = around(site.layer);
        copy(rng_->pick(donors_), layers, mapping, layers.first);
    }

    std::span<const Layer> layers_;
    std::size_t micro_batches_;
    std::size_t chiplets_;
    std::span<const Mapping> donors_;
    Rng* rng_;
    std::vector<Span> stages_;
    std::vector<Move> moves_;  ///< Each as often as its weight.
    std::vector<std::uint8_t> before_;
};

}  // namespace dsekit::chiplet_array::detail
