#pragma once

// The order in which a mapping issues its cells, and what that leaves in each chiplet's buffer. A chiplet
// remembers only the last operation issued to it: a result is handed over directly while its producer is
// still that operation, and otherwise goes through DRAM.

#include <dsekit/domains/array/model/mapping.hpp>
#include <dsekit/domains/array/model/timeline.hpp>

#include <span>
#include <vector>

namespace dsekit::chiplet_array {

struct Place {
    std::uint16_t micro_batch;
    std::uint16_t layer;
};

class Issuer {
public:
    explicit Issuer(const Machine& machine)
        : machine_{&machine}, graph_{&machine.graph}, order_(graph_->cells()) {
        for (std::size_t layer = 0; layer < graph_->layers.size(); ++layer) add_neighbours(layer);
        seen_per_row_ = producers_.size() + neighbours_.size();
        forget();
    }

    std::span<const Place> order() const { return order_; }
    /// The last cell issued to each chiplet, or Cell::none.
    std::span<const std::uint32_t> last() const { return last_; }

    /// Sets each cell's chiplet, place in the order, successor and residency.
    void issue(const Mapping& mapping, Timeline& timeline) {
        last_.assign(machine_->chiplets(), Cell::none);
        timeline.first = last_;
        const std::size_t layers = mapping.layers();
        const std::size_t micro_batches = graph_->micro_batches.size();
        std::uint32_t issued = 0;
        mapping.each_segment([&](std::size_t first, std::size_t end) {
            for (std::size_t micro_batch = 0; micro_batch < micro_batches; ++micro_batch) {
                for (std::size_t layer = first; layer < end; ++layer) {
                    const auto index = static_cast<std::uint32_t>(micro_batch * layers + layer);
                    order_[issued] = {static_cast<std::uint16_t>(micro_batch),
                                      static_cast<std::uint16_t>(layer)};
                    append(index, issued++, mapping.chiplets[index], timeline);
                }
            }
        });
    }

    /// Whether anything that a cell's work depends on has changed since this was last asked of it: its
    /// chiplet, its residency, or where its inputs come from and its result goes. `row` is its micro-batch.
    bool rewired(Place place, const Cell* row) {
        const Neighbours& around = neighbours_[place.layer];
        const Cell& cell = row[place.layer];
        std::uint32_t* seen = &seen_[place.micro_batch * seen_per_row_ + around.first + place.layer];
        const std::uint32_t own =
            cell.chiplet * 8U + (cell.resident ? 4U : 0U) + reach(cell, row[around.consumer]);
        std::uint32_t changes = std::exchange(*seen, own) ^ own;
        for (std::uint32_t i = around.first; i < around.end; ++i) {
            const Cell& producer = row[producers_[i]];
            const std::uint32_t source = reach(producer, cell) * (2U * producer.chiplet + 1);
            changes |= std::exchange(*++seen, source) ^ source;
        }
        return changes != 0;
    }

    /// Makes every cell count as rewired.
    void forget() { seen_.assign(graph_->micro_batches.size() * seen_per_row_, UINT32_MAX); }

private:
    /// Of a layer.
    struct Neighbours {
        std::uint32_t first;  ///< In `producers_`.
        std::uint32_t end;
        std::uint32_t consumer;  ///< The last layer that reads its result, or else itself.
        bool keeps_weights;      ///< It is a lone product with a weight matrix.
    };

    /// 0 if the producer has left its chiplet when the consumer is issued, 1 if the consumer takes its place,
    /// and otherwise 2.
    static std::uint32_t reach(const Cell& producer, const Cell& consumer) {
        return (consumer.issued <= producer.evicted ? 1U : 0U) +
               (consumer.issued < producer.evicted ? 1U : 0U);
    }

    void add_neighbours(std::size_t layer) {
        const auto first = static_cast<std::uint32_t>(producers_.size());
        const auto add_producers_of = [&](std::size_t consumer) {
            for (const std::size_t producer : graph_->layers[consumer].producers)
                producers_.push_back(static_cast<std::uint32_t>(producer));
        };
        add_producers_of(layer);
        const Group group = graph_->layers[layer].group;
        if (group == Group::values) add_producers_of(layer - 1);
        const std::size_t last = graph_->first_operation[layer + 1] - 1;
        const std::size_t consumer = graph_->operations[last].last_consumer;
        neighbours_.push_back({first, static_cast<std::uint32_t>(producers_.size()),
                               static_cast<std::uint32_t>(
                                   consumer == Operation::none ? layer : graph_->operations[consumer].layer),
                               has_weights(group) && last == graph_->first_operation[layer]});
    }

    void append(std::uint32_t index, std::uint32_t issued, std::uint8_t chiplet, Timeline& timeline) {
        Cell& cell = timeline.cells[index];
        cell.issued = issued;
        cell.evicted = cell.next = Cell::none;
        cell.chiplet = chiplet;
        cell.resident = false;
        const std::uint32_t previous = std::exchange(last_[chiplet], index);
        if (previous == Cell::none) {
            timeline.first[chiplet] = index;
            return;
        }
        Cell& before = timeline.cells[previous];
        before.evicted = issued;
        before.next = index;
        const Place place = order_[issued];
        const Place other = order_[before.issued];
        cell.resident = other.layer == place.layer && reuses_weights(place, other.micro_batch, chiplet);
    }

    bool reuses_weights(Place place, std::size_t other_micro_batch, std::size_t chiplet) const {
        const auto holds = [&](std::size_t micro_batch) {
            const std::size_t operation = graph_->first_operation[place.layer];
            return machine_->cost(chiplet, graph_->micro_batches[micro_batch].shapes[operation])
                .holds_weights();
        };
        return neighbours_[place.layer].keeps_weights &&
               (!machine_->mends.residency || (holds(place.micro_batch) && holds(other_micro_batch)));
    }

    const Machine* machine_;
    const Graph* graph_;
    std::vector<Neighbours> neighbours_;
    std::vector<std::uint32_t> producers_;  ///< Layers.
    std::vector<Place> order_;
    std::vector<std::uint32_t> last_;
    std::size_t seen_per_row_ = 0;
    std::vector<std::uint32_t> seen_;  ///< For each cell: a code for itself, and one for each producer.
};

}  // namespace dsekit::chiplet_array
