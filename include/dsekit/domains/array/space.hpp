#pragma once

#include <dsekit/domains/array/edits.hpp>
#include <dsekit/domains/array/similarity.hpp>
#include <dsekit/space/flat_space.hpp>

#include <memory>

namespace dsekit::chiplet_array {

/// Designs as `{"chiplets": [{"dataflow", "macs_k", "glb_mib"}], "dram_gbps", "nop_gbps", "tp",
/// "micro_batch"}`. Its moves are the paper's unified action space, and a search starts from the task's
/// initial design. There is no canonical form: where a chiplet sits decides its routes.
class ArraySpace : public FlatSpace {
public:
    using Design = chiplet_array::Design;

    explicit ArraySpace(const Scenario& task)
        : FlatSpace{schema_of(task)}, task_{std::make_shared<const Scenario>(task)} {
        add_start(encode(task.initial_design()));
        for (std::size_t knob = 0; knob < knob_names.size(); ++knob) {
            for (const bool up : {false, true}) add_moves(static_cast<Knob>(knob), up);
        }
        set_similarity({[target = task.target_tops](const Point& point) {
                            return summary_features(decode(point), target);
                        },
                        [](const Point& a, const Point& b) { return layout_kernel(decode(a), decode(b)); }});
    }

    const Scenario& task() const { return *task_; }

    Point encode(const Design& design) const {
        design.check();
        task_->micro_batches().require(design.micro_batch);
        return point_of(design);
    }

    static Design decode(const Point& point) {
        const auto value = [&](const Ladder& ladder, Knob knob, std::size_t chiplet = 0) {
            return ladder.least << point.level(slot_of(knob, chiplet));
        };
        Design design{std::vector<Chiplet>(count_in(point)), value(ladders::dram_gbps, Knob::dram_gbps),
                      value(ladders::nop_gbps, Knob::nop_gbps), value(ladders::tp, Knob::tp),
                      value(ladders::micro_batch, Knob::micro_batch)};
        for (std::size_t i = 0; i < design.chiplets.size(); ++i) {
            design.chiplets[i] = {static_cast<Dataflow>(point.level(slot_of(Knob::dataflow, i))),
                                  value(ladders::macs_k, Knob::macs_k, i),
                                  value(ladders::glb_mib, Knob::glb_mib, i)};
        }
        return design;
    }

private:
    static Schema schema_of(const Scenario& task) {
        task.check();
        const auto scalar = [](const Ladder& ladder) {
            const std::vector<int> values = ladder.values();
            return Parameter::scalar(std::string{ladder.name},
                                     Range::ordinal({values.begin(), values.end()}));
        };
        const Parameter chiplet =
            Parameter::record("", {Parameter::scalar("dataflow", Range::choice({"WS", "OS"})),
                                   scalar(ladders::macs_k), scalar(ladders::glb_mib)});
        return Schema{{Parameter::list("chiplets", ladders::chiplets.values(), chiplet),
                       scalar(ladders::dram_gbps), scalar(ladders::nop_gbps), scalar(ladders::tp),
                       scalar(task.micro_batches())}};
    }

    /// Slots come in the order of the knobs, with the three of a chiplet repeated for each.
    static std::size_t slot_of(Knob knob, std::size_t chiplet = 0) {
        return static_cast<std::size_t>(knob) +
               3 * (knob > Knob::glb_mib ? ladders::chiplets.most - 1 : chiplet);
    }

    static std::size_t count_in(const Point& point) {
        return std::size_t{1} << point.level(slot_of(Knob::chiplets));
    }

    static Point point_of(const Design& design) {
        Point point(slot_of(Knob::micro_batch) + 1);
        point[slot_of(Knob::chiplets)] = ladders::chiplets.level_of(static_cast<int>(design.chiplets.size()));
        for (std::size_t i = 0; i < design.chiplets.size(); ++i) {
            point[slot_of(Knob::dataflow, i)] = static_cast<int>(design.chiplets[i].dataflow);
            point[slot_of(Knob::macs_k, i)] = ladders::macs_k.level_of(design.chiplets[i].macs_k);
            point[slot_of(Knob::glb_mib, i)] = ladders::glb_mib.level_of(design.chiplets[i].glb_mib);
        }
        point[slot_of(Knob::dram_gbps)] = ladders::dram_gbps.level_of(design.dram_gbps);
        point[slot_of(Knob::nop_gbps)] = ladders::nop_gbps.level_of(design.nop_gbps);
        point[slot_of(Knob::tp)] = ladders::tp.level_of(design.tp);
        point[slot_of(Knob::micro_batch)] = ladders::micro_batch.level_of(design.micro_batch);
        return point;
    }

    void add_moves(Knob knob, bool up) {
        const double end = up ? schema()[slot_of(knob)].high() : 0;
        const auto allowed = [=](const Point& point) {
            for (std::size_t i = 0; i < (is_per_chiplet(knob) ? count_in(point) : 1); ++i) {
                if (point[slot_of(knob, i)] != end) return true;
            }
            return false;
        };
        const std::string name = knob == Knob::dataflow ? concat("dataflow to ", up ? "OS" : "WS")
                                                        : concat(name_of(knob), up ? " up" : " down");
        add_move({is_per_chiplet(knob) ? name + " on all" : name,
                  [=, task = task_](Point& point, Rng&) {
                      if (const auto stepped = step_hardware_parameter(*task, decode(point), {knob, up}))
                          point = point_of(*stepped);
                  },
                  allowed});
        if (!is_per_chiplet(knob)) return;
        add_move({name + " on one",
                  [=](Point& point, Rng& rng) {
                      std::vector<std::size_t> slots;
                      for (std::size_t i = 0; i < count_in(point); ++i) {
                          if (point[slot_of(knob, i)] != end) slots.push_back(slot_of(knob, i));
                      }
                      if (!slots.empty()) point[rng.pick(slots)] += up ? 1 : -1;
                  },
                  allowed});
    }

    std::shared_ptr<const Scenario> task_;
};

}  // namespace dsekit::chiplet_array
