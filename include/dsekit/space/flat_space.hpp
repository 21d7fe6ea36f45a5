#pragma once

#include <dsekit/space/listing.hpp>
#include <dsekit/space/moves.hpp>
#include <dsekit/space/schema.hpp>

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace dsekit {

struct Formula;

/// A requirement on designs. One that breaks it is never evaluated.
struct Rule {
    std::string description;
    PointPredicate holds;
    /// The last slot that it reads. Enumeration prunes there.
    std::size_t last_slot = SIZE_MAX;
    /// The same requirement, on slot indices, if it was declared in a form that a solver can reason about.
    std::shared_ptr<const Formula> formula{};

    /// The reason given for a design that breaks it.
    std::string refusal() const { return "breaks the rule: " + description; }
};

/// Builds designs that meet the rules, for spaces where random ones rarely do. Its answers are still checked.
struct RuleSolver {
    /// A design as near to `hint` as is easy; the hint's inactive slots are free. Nothing if it finds none.
    std::function<std::optional<Point>(const Point& hint, Rng&)> near{};
    /// Every design, or nothing if there are more than `most`. Optional.
    std::function<std::optional<std::vector<Point>>(std::size_t most)> all{};
    /// For estimating the size: sets some slots of a blank point, in a way that could give any legal design
    /// but need not give one, and returns log10 of the inverse of the chance of those values. Optional.
    std::function<double(Point&, Rng&)> propose{};
};

/// What a domain knows about which designs are alike, for surrogate models. Both are optional.
struct Similarity {
    /// Numbers that describe a design better than its slots do; equally many for every design.
    std::function<std::vector<double>(const Point&)> features{};
    /// A positive definite kernel that is 1 for equal designs.
    std::function<double(const Point&, const Point&)> kernel{};
};

/// A design space over flat points: all that a black-box optimizer sees. Typed spaces derive from it and add
/// their own Design, encode and decode.
class FlatSpace {
public:
    using Design = Point;

    explicit FlatSpace(Schema schema) : schema_{std::make_shared<const Schema>(std::move(schema))} {}

    Point encode(const Point& point) const {
        if (const auto fault = schema_->fault(point)) throw InputError{*fault};
        return point;
    }
    static Point decode(const Point& point) { return point; }

    void add_rule(Rule rule) {
        rules_.push_back(std::move(rule));
        declared_size_.reset();
    }
    /// How many legal, canonical designs there are, for a space that can count them. A later rule voids it.
    void declare_size(std::size_t designs) { declared_size_ = designs; }
    void add_move(Move move) { moves_.push_back(std::move(move)); }
    /// Every search evaluates these first, and is charged for them.
    void add_start(Point point) { starts_.push_back(std::move(point)); }
    /// For a space that is given rules its author did not foresee. Otherwise an illegal start is an error.
    void drop_illegal_starts() {
        std::erase_if(starts_, [this](const Point& start) { return broken_rule(start) != nullptr; });
    }
    /// Rewrites a complete point as the one that stands for all that are the same design. It runs before the
    /// rules are checked, and must change nothing when run again.
    void set_canonical_form(std::function<void(Point&)> canonicalize) {
        canonicalize_ = std::move(canonicalize);
    }
    void set_solver(RuleSolver solver) { solver_ = std::move(solver); }
    void set_similarity(Similarity similarity) { similarity_ = std::move(similarity); }

    /// Makes the space exactly these designs, less any that break other rules.
    void restrict_to(std::vector<Point> designs, std::string description) {
        const auto listing = std::make_shared<Listing>();
        for (Point& design : designs) listing->add(std::move(design));
        restrict_to_listing(listing, std::move(description));
    }

    /// The same, for a caller that goes on using the listing.
    void restrict_to_listing(const std::shared_ptr<const Listing>& listing, std::string description) {
        listing_ = {listing, &listing->designs()};
        add_rule({std::move(description),
                  [listing](const Point& point) { return listing->position_of(point).has_value(); }});
    }

    /// Copies of a space share one schema, so the reference lives as long as any of them.
    const Schema& schema() const { return *schema_; }
    std::span<const Rule> rules() const { return rules_; }
    std::span<const Move> moves() const { return moves_; }
    std::span<const Point> starts() const { return starts_; }
    const RuleSolver& solver() const { return solver_; }
    const Similarity& similarity() const { return similarity_; }
    std::optional<std::size_t> declared_size() const { return declared_size_; }
    /// The designs given to restrict_to, or null.
    const std::vector<Point>* listing() const { return listing_.get(); }

    void canonicalize(Point& point) const {
        if (canonicalize_) canonicalize_(point);
    }

    /// Makes a point of declared values complete and canonical.
    void settle(Point& point, Rng& rng) const {
        schema_->complete(point, rng);
        canonicalize(point);
    }

    /// The first rule that a complete point breaks, or null.
    const Rule* broken_rule(const Point& point) const {
        const auto broken =
            std::ranges::find_if(rules_, [&](const Rule& rule) { return !rule.holds(point); });
        return broken == rules_.end() ? nullptr : &*broken;
    }

    /// Whether a complete point is legal and canonical.
    bool is_design(const Point& point) const {
        if (broken_rule(point)) return false;
        if (!canonicalize_) return true;
        Point canonical = point;
        canonicalize_(canonical);
        return canonical == point;
    }

    /// A random settled point, which may break rules.
    Point draw(Rng& rng) const {
        if (listing_ && !listing_->empty()) return rng.pick(*listing_);
        Point point(schema_->size());
        if (solver_.near) point = solver_.near(point, rng).value_or(point);
        settle(point, rng);
        return point;
    }

    /// A random legal design, or nothing if none turns up within about a second.
    std::optional<Point> try_sample(Rng& rng) const {
        const std::size_t draws = solver_.near ? 2'000 : 2'000 + 10'000'000 / (schema_->size() + 4);
        for (std::size_t i = 0; i < draws; ++i) {
            if (Point point = draw(rng); !broken_rule(point)) return point;
        }
        return std::nullopt;
    }

    /// A random legal design. Throws unsatisfiable() if none turns up.
    Point sample(Rng& rng) const {
        if (auto point = try_sample(rng)) return *std::move(point);
        throw unsatisfiable();
    }

    /// A settled point one step from `point`, by one of the space's moves if it has any. It may break rules.
    /// `step` is the typical change of an ordered slot, as a fraction of its range.
    Point neighbour(Point point, Rng& rng, double step = 0.1) const {
        if (const Move* move = draw_move(moves_, point, rng)) {
            move->apply(point, rng);
        } else {
            mutate(*schema_, point, rng, step);
        }
        settle(point, rng);
        return point;
    }

    /// The error for a space in which no legal design was found. It names the rules to blame.
    [[gnu::cold]] InputError unsatisfiable() const {
        Rng rng{0};
        std::vector<Point> points(1'000);
        std::ranges::generate(points, [&] { return draw(rng); });
        std::vector<std::string> involved;
        for (const Rule& rule : rules_) {
            const auto passed = std::ranges::count_if(points, std::cref(rule.holds));
            if (passed == 0)
                return InputError{"found no design that satisfies the rule '", rule.description, "'"};
            if (passed < std::ssize(points)) involved.push_back(concat('\'', rule.description, '\''));
        }
        return InputError{"found no design that satisfies these rules together: ", listed(involved)};
    }

private:
    std::shared_ptr<const Schema> schema_;
    std::vector<Rule> rules_;
    std::vector<Move> moves_;
    std::vector<Point> starts_;
    std::function<void(Point&)> canonicalize_;
    RuleSolver solver_;
    Similarity similarity_;
    std::optional<std::size_t> declared_size_;
    std::shared_ptr<const std::vector<Point>> listing_;
};

/// A flat space with a design type. `encode` throws InputError for a design with undeclared values.
template <class Space>
concept DesignSpace = std::derived_from<Space, FlatSpace> && std::copy_constructible<Space> &&
                      requires(const Space& space, const typename Space::Design& design, const Point& point) {
                          { space.encode(design) } -> std::same_as<Point>;
                          { space.decode(point) } -> std::same_as<typename Space::Design>;
                      };

}  // namespace dsekit
