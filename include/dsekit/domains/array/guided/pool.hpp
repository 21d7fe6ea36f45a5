#pragma once

// The candidates for one proposal. Designs with the same number of chiplets and the same system variables are
// a family. Each family's leader is climbed too, so one that starts behind can still come out ahead.

#include <dsekit/domains/array/guided/forecaster.hpp>
#include <dsekit/domains/array/similarity.hpp>
#include <dsekit/support/rng.hpp>

#include <map>
#include <optional>
#include <set>
#include <string>

namespace dsekit::chiplet_array::detail {

struct Candidate {
    const Design* design;
    Forecast figures;
    const std::string* reason;  ///< Of the revision that it descends from, or null.
};

class CandidatePool {
public:
    /// By score. Less is better.
    using Ranking = std::multimap<double, Candidate>;

    /// `crowding` weighs the handicap of families that have often been evaluated.
    explicit CandidatePool(double crowding) : crowding_{crowding} {}

    /// Counts an evaluation against the design's family, and says whether it is the first.
    bool visit(const Design& design) { return ++families_[system_of(design)].visits == 1; }

    /// A copy that lasts as long as the pool, or null if the design has been here before.
    const Design* admit(Design design) {
        const auto [kept, is_new] = seen_.insert(std::move(design));
        return is_new ? &*kept : nullptr;
    }

    void rank(const Candidate& candidate, double score) {
        auto& [visits, leader] = families_[system_of(*candidate.design)];
        score += crowding_ * std::log1p(visits / 2.0);
        ranked_.emplace(score, candidate);
        if (leader && (*leader)->first <= score) return;
        if (leader) leaders_.erase(*leader);
        leader = leaders_.emplace(score, candidate);
    }

    const Ranking& ranked() const { return ranked_; }
    const Ranking& leaders() const { return leaders_; }

    /// One of the best, or the leader of one of the best families. There must be some.
    const Candidate& parent(Rng& rng) const {
        const bool wide = rng.chance(0.6);
        const Ranking& ranking = wide ? leaders_ : ranked_;
        auto chosen = ranking.begin();
        while (std::next(chosen) != ranking.end() && rng.chance(wide ? 0.88 : 0.75)) ++chosen;
        return chosen->second;
    }

private:
    struct Family {
        int visits = 0;
        std::optional<Ranking::iterator> leader;
    };

    double crowding_;
    std::set<Design> seen_;
    std::map<std::array<double, 5>, Family> families_;
    Ranking ranked_;
    Ranking leaders_;
};

}  // namespace dsekit::chiplet_array::detail
