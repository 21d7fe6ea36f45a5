#pragma once

#include <dsekit/catalog/problem.hpp>
#include <dsekit/support/names.hpp>

#include <filesystem>
#include <ranges>
#include <span>

namespace dsekit {

/// What a problem is made from.
struct ProblemRequest {
    std::string name;                     ///< "hrnet" for soc/hrnet; empty for a study file.
    JsonView settings;                    ///< From `--set`, over the study file's keys if there is one.
    std::filesystem::path base_folder{};  ///< What relative paths in the settings start from.

    /// Calls `read` on a setting or, if that is text, on the JSON file that it names.
    template <std::invocable<const JsonView&> Read>
    auto inline_or_file(const JsonView& setting, Read read) const {
        if (!setting.value().is_string()) return read(setting);
        const std::filesystem::path path = base_folder / setting.text();
        const json::value document = read_json(path);
        return within(path.string(), [&] { return read(JsonView{document}); });
    }
};

/// A family of problems, named DOMAIN/PROBLEM, or `"domain": DOMAIN` in a study file.
struct DomainEntry {
    std::string name;
    std::string summary;
    std::vector<std::string> problems;
    /// Every key that `make` reads; others are refused before it is called.
    std::vector<OptionInfo> options;
    std::function<Problem(const ProblemRequest&)> make;
    std::vector<PolicyEntry> policies{};  ///< Its problems' own, for listing. They need no `make`.
};

inline constexpr const char* perturb_help =
    "a seed that scales the evaluator's constants by 0.5 to 2, unknown to policies";

/// Problems and policies by name. It starts empty, and each header of this folder has a function that adds
/// its part, so a program compiles only the parts that it wants.
class Catalog {
public:
    /// Makes the problem of a study file, whose keys are the request's settings.
    using StudyReader = std::function<Problem(const Catalog&, const ProblemRequest&)>;
    /// Makes the models of a run from their settings; see endpoints.hpp.
    using ModelMaker = std::function<llm::Models(const json::object&)>;

    void add(PolicyEntry policy) { policies_.push_back(std::move(policy)); }
    void add(DomainEntry domain) { domains_.push_back(std::move(domain)); }
    void set_study_reader(StudyReader reader) { read_study_ = std::move(reader); }
    void set_model_maker(ModelMaker maker) { make_models_ = std::move(maker); }

    std::span<const PolicyEntry> policies() const { return policies_; }
    std::span<const DomainEntry> domains() const { return domains_; }

    std::vector<std::string> problem_names() const {
        std::vector<std::string> names;
        for (const DomainEntry& domain : domains_) {
            for (const std::string& problem : domain.problems)
                names.push_back(concat(domain.name, '/', problem));
        }
        return names;
    }

    bool has_problem(std::string_view name) const { return std::ranges::count(problem_names(), name) > 0; }

    /// A built-in problem, or that of a study file. Throws InputError, with the nearest name or the place in
    /// the file.
    Problem problem(const std::string& name, const json::object& settings = {}) const {
        const bool built_in = has_problem(name);
        if (!built_in && !std::filesystem::exists(name) && !name.ends_with(".json") &&
            !name.ends_with(".jsonc")) {
            throw unknown("problem or study file", name, problem_names());
        }
        Problem made = built_in ? named_problem(name, settings) : study_problem(name, settings);
        made.name = name;
        return made;
    }

    /// Checks the request's settings against the domain's options, and makes its problem.
    Problem domain_problem(std::string_view domain_name, const ProblemRequest& request) const {
        const auto domain = find_named("domain", domain_name, domains_, &DomainEntry::name);
        require_known(request.settings, domain->options);
        Problem made = domain->make(request);
        made.identity["settings"] = request.settings.value();
        if (made.profile) made.identity["settings"].get_object().erase("profile");  // a run adds it later
        return made;
    }

    /// None for empty settings. Nothing is sent until a policy calls one. Throws InputError.
    llm::Models models(const json::object& settings) const {
        if (settings.empty()) return {};
        if (!make_models_) throw InputError{"this program does not call language models"};
        return make_models_(settings);
    }

    /// `choice` is a name, optionally with options, as in "nsga2:population=16,crossover=0.8".
    AnyPolicy policy(std::string_view choice, const Problem& problem, std::size_t budget,
                     const llm::Models& models = {}) const {
        const std::size_t colon = std::min(choice.find(':'), choice.size());
        const PolicyEntry& entry = policy_entry(choice.substr(0, colon), problem);
        json::value settings = json::object{};
        within(entry.name, [&] {
            for (const auto assignment :
                 std::views::split(choice.substr(std::min(colon + 1, choice.size())), ',')) {
                add_setting(settings.get_object(), {assignment.begin(), assignment.end()});
            }
            require_known(JsonView{settings}, entry.options);
        });
        return entry.make({JsonView{settings, entry.name}, problem, *this, budget, models});
    }

private:
    Problem named_problem(const std::string& name, const json::value& settings) const {
        const std::size_t slash = name.find('/');
        return within(name, [&] {
            return domain_problem(name.substr(0, slash), {name.substr(slash + 1), JsonView{settings}});
        });
    }

    Problem study_problem(const std::filesystem::path& path, const json::object& settings) const {
        json::value study = read_json(path);
        return within(path.string(), [&] {
            if (!read_study_) throw InputError{"this program does not read study files"};
            JsonView{study}.object();
            for (const auto& [key, value] : settings) study.get_object()[key] = value;
            return read_study_(*this, {"", JsonView{study}, absolute(path).parent_path()});
        });
    }

    const PolicyEntry& policy_entry(std::string_view name, const Problem& problem) const {
        std::vector<std::string_view> names;
        for (const auto* entries : {&problem.policies, &policies_}) {
            for (const PolicyEntry& entry : *entries) {
                if (entry.name == name) return entry;
                names.emplace_back(entry.name);
            }
        }
        for (const DomainEntry& domain : domains_) {
            if (std::ranges::count(domain.policies, name, &PolicyEntry::name) == 0) continue;
            throw InputError{problem.name, " has no policy '", name, "'; it has ", listed(names)};
        }
        throw unknown("policy", name, names);
    }

    std::vector<PolicyEntry> policies_;
    std::vector<DomainEntry> domains_;
    StudyReader read_study_;
    ModelMaker make_models_;
};

}  // namespace dsekit
