#pragma once

#include <dsekit/domains/crosslayer/guided/sketch.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <span>
#include <vector>

namespace dsekit::crosslayer::detail {

/// The sketch of a design, corrected by how wrong it was about the most similar designs that were evaluated.
class Forecast {
public:
    explicit Forecast(const Workload& workload)
        : workload_{heaviest_layers(workload)}, scale_up_{macs_of(workload) / macs_of(workload_)} {}

    const Experience& experience() const { return experience_; }
    void learn(const Report& report) { experience_.learn(report); }

    /// Chooses the reports to correct by.
    void anchor(std::span<const Report* const> reports) {
        anchors_.clear();
        for (const Report* report : reports) {
            Anchor anchor{traits_of(report->design), sketch(report->design), {}};
            for (const Figure& figure : figures)
                anchor.error.*figure.of = std::log(report->totals.*figure.of / anchor.sketch.*figure.of);
            anchors_.push_back(anchor);
        }
    }

    struct Expectation {
        Figures figures;
        double novelty = HUGE_VAL;  ///< How many typical changes it is from the nearest anchor.
        bool is_known = false;      ///< Whether nothing tells it from an anchor.
    };

    Expectation operator()(const Design& design) const {
        Expectation expected{sketch(design)};
        const Traits traits = traits_of(design);
        Figures error;
        double weights = 1.0 / 16;  // the sketch itself counts like an anchor two changes away
        for (const Anchor& anchor : anchors_) {
            float distance = 0;
            for (std::size_t i = 0; i < traits.size(); ++i)
                distance += std::abs(traits[i] - anchor.traits[i]);
            expected.novelty = std::min<double>(expected.novelty, distance);
            expected.is_known = expected.is_known || (distance == 0 && anchor.sketch == expected.figures);
            const double weight = 1 / (1e-8 + distance * distance * distance * distance);
            weights += weight;
            for (const Figure& figure : figures) error.*figure.of += weight * anchor.error.*figure.of;
        }
        for (const Figure& figure : figures)
            expected.figures.*figure.of *= std::exp(error.*figure.of / weights);
        return expected;
    }

private:
    /// Scaled so that a typical change moves them by about 1.
    using Traits = std::array<float, 16>;

    struct Anchor {
        Traits traits;
        Figures sketch;
        Figures error;  ///< Logarithmic.
    };

    /// The few with most work, so that a forecast stays cheap.
    static Workload heaviest_layers(Workload workload) {
        constexpr std::size_t most = 12;

        std::ranges::sort(workload, std::greater{},
                          [](const Layer& layer) { return std::pair{layer.macs(), layer.gemm}; });
        workload.resize(std::min(most, workload.size()));
        return workload;
    }

    static Traits traits_of(const Design& design) {
        const auto real = [](auto value) { return static_cast<float>(value); };
        float array = 0;
        float node = 0;
        float sram = 0;
        for (const Chiplet& chiplet : design.chiplets) {
            array += real(chiplet.array) / 64;
            node += real(chiplet.node) / 7;
            sram += real(chiplet.sram_kib) / real(sram_choices(chiplet.array).front());
        }
        const float count = real(design.chiplets.size());
        const bool talks = design.has_lateral() && (design.split_k || design.data_sharing);
        return {
            count * 0.7F,
            real(design.ground_dies()) * 0.7F,
            real(design.chiplets.front().array) / 32,
            array / count * 3,
            node / count * 3,
            sram / count * 0.5F,
            real(design.dataflow == Dataflow::ws) * 2,
            real(design.dataflow == Dataflow::is) * 2,
            real(design.split_k) * 2,
            real(design.data_sharing),
            real(design.chiplets.front().array != design.chiplets.back().array && design.order == 1) * 0.5F,
            real(index(design.memory)) * 0.2F,
            design.has_vertical() ? real(index(design.vertical)) * 0.3F : 0,
            talks ? real(wiring_key(design)) * 0.1F : 0,
            real(talks && design.topology == Topology::ring) * 0.5F,
            real(talks && design.topology == Topology::star) * 0.5F};
    }

    Figures sketch(const Design& design) const {
        Figures estimate = Sketch{design, experience_}.estimate(workload_);
        estimate.latency_ns *= scale_up_;
        estimate.energy_pj *= scale_up_;
        return estimate;
    }

    Workload workload_;
    double scale_up_;
    Experience experience_;
    std::vector<Anchor> anchors_;
};

}  // namespace dsekit::crosslayer::detail
