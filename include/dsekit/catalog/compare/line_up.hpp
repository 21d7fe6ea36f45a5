#pragma once

// The problems and the policies of a comparison, each with a label and a folder of its own.

#include <dsekit/catalog/compare/plan.hpp>
#include <dsekit/io/log_reader.hpp>

#include <cctype>
#include <set>

namespace dsekit::comparison {

struct Contender {
    std::string label;
    std::string folder;
    std::string choice;  ///< As Catalog::policy takes it.
};

struct Course {
    std::string label;
    std::string folder;
    Problem problem;
};

namespace detail {

/// A name that is safe in any file system and shell.
inline std::string folder_name(std::string_view label) {
    constexpr std::size_t longest = 48;
    std::string name{label};
    std::ranges::replace_if(
        name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '_'; }, '-');
    name = trimmed(name, "-.");
    return name.empty() || name.size() > longest ? name.substr(0, longest) + checksum(label) : name;
}

/// Numbers the repeats of a label, as in "tpe #2", and keeps folders apart.
class Labeller {
public:
    std::pair<std::string, std::string> operator()(const std::string& wanted) {
        std::string label = wanted;
        for (int copy = 2; !labels_.insert(label).second; ++copy) label = concat(wanted, " #", copy);
        std::string folder = folder_name(label);
        if (!folders_.insert(folder).second) folder += '-' + checksum(label);
        return {label, folder};
    }

private:
    std::set<std::string> labels_;
    std::set<std::string> folders_;
};

}  // namespace detail

inline std::vector<Contender> contenders_of(const ComparisonPlan& plan) {
    std::vector<Contender> contenders;
    detail::Labeller labeller;
    for (const std::string& given : plan.policies) {
        const std::size_t equals = given.find('=');
        const bool labelled = equals > 0 && equals < given.find(':');
        auto [label, folder] = labeller(labelled ? given.substr(0, equals) : given);
        contenders.push_back(
            {std::move(label), std::move(folder), labelled ? given.substr(equals + 1) : given});
    }
    return contenders;
}

/// Throws InputError for a problem that cannot be made, or cannot be evaluated here.
inline std::vector<Course> courses_of(const Catalog& catalog, const ComparisonPlan& plan) {
    const auto stem_of = [](const std::string& path) { return std::filesystem::path{path}.stem().string(); };
    std::vector<Course> courses;
    detail::Labeller labeller;
    for (const std::string& name : plan.problems) {
        if (std::ranges::count(plan.problems, name) > 1)
            throw InputError{"the problem ", name, " is given twice"};
        Problem problem = catalog.problem(name, plan.settings);
        problem.check();
        std::string wanted = catalog.has_problem(name) ? name : stem_of(name);
        if (std::ranges::count(plan.problems, wanted, stem_of) > 1) {
            const auto parent = std::filesystem::absolute(name).lexically_normal().parent_path();
            wanted = (parent.filename() / wanted).string();
        }
        auto [label, folder] = labeller(wanted);
        within(label, [&] { plan.scoring.check(problem.objectives.size()); });
        courses.push_back({std::move(label), std::move(folder), std::move(problem)});
    }
    return courses;
}

/// The designs that every run of `seed` begins with. Fewer than planned if the space has no more.
inline std::vector<Point> starting_designs(const FlatSpace& space, const ComparisonPlan& plan,
                                           std::uint64_t seed) {
    // A stream of its own, so that a policy's first draws are not these again.
    const History nothing{Goal{}};
    Context context{space, nothing, ~seed, plan.budget};
    std::vector<Point> designs;
    for (const Point& start : space.starts()) {
        if (auto design = context.claim(start); design && designs.size() < plan.budget)
            designs.push_back(*std::move(design));
    }
    const std::size_t wanted =
        plan.starts.value_or(designs.empty() ? std::min<std::size_t>(5, plan.budget / 2) : 0);
    while (designs.size() < wanted) {
        auto design = context.claim_random();
        if (!design) break;
        designs.push_back(*std::move(design));
    }
    return designs;
}

}  // namespace dsekit::comparison
