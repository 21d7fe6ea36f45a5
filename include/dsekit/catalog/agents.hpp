#pragma once

#include <dsekit/agents/beacon.hpp>
#include <dsekit/agents/chico.hpp>
#include <dsekit/agents/tracedse.hpp>
#include <dsekit/catalog/catalog.hpp>
#include <dsekit/catalog/knowledge.hpp>

namespace dsekit {

namespace detail {

template <std::derived_from<agents::AgentOptions> Options>
OptionTable<Options> with_agent_options(OptionTable<Options> table) {
    const auto add = [&]<SettingValue Member>(std::string name, Member agents::AgentOptions::* member,
                                              std::string help) {
        table.add(std::move(name), static_cast<Member Options::*>(member), std::move(help));
    };
    add("steps", &Options::steps, "tool calls that an agent may make for one answer");
    add("retries", &Options::retries, "how often a faulty reply is sent back");
    add("native_tools", &Options::native_tools,
        "use the provider's tool calls; false calls tools in plain JSON");
    add("effort", &Options::effort, "the model's reasoning effort, such as low or high");
    add("max_tokens", &Options::max_tokens, "stop, resumably, after this many tokens; 0 for no cap");
    add("max_cost", &Options::max_cost_usd, "likewise in dollars");
    return table;
}

struct ChicoChoice : agents::ChicoOptions {
    std::string field = "llm";
};

/// Gives each plan a fresh policy of the catalog.
struct CatalogCrew {
    const Catalog* catalog;
    const Problem* problem;
    std::string policy;

    SubspaceSearch<AnyPolicy> assign(Context& context, const Plan& plan) const {
        return {context, plan, catalog->policy(policy, *problem, plan.evaluations)};
    }
};

inline PolicyEntry tracedse_entry() {
    using Options = agents::TraceDseOptions;
    const auto table = with_agent_options(
        OptionTable<Options>{}
            .add("batch", &Options::batch, "designs a round")
            .add("converge", &Options::converge, "stop when 5 rounds each gain under 0.5% hypervolume")
            .add("traces", &Options::traces, "ablation: false hides reports from the critic")
            .add("critic", &Options::critic, "ablation: false gives the proposer raw reports")
            .add("search_state", &Options::search_state, "ablation: false hides the front and what was tried")
            .add("graph", &Options::graph, "ablation: false hides the workload's structure"));
    return {"tracedse", "LLM agents: a proposer, and a critic that reads reports with tools", table.infos(),
            [table](const PolicyRequest& request) {
                return AnyPolicy{"tracedse",
                                 agents::tracedse_loop(knowledge_of(request.problem), request.models,
                                                       table.read(request.settings))};
            }};
}

inline PolicyEntry chico_entry() {
    const auto own = []<SettingValue Member>(Member agents::ChicoOptions::* member) -> Member ChicoChoice::* {
        return member;
    };
    const auto table = with_agent_options(
        OptionTable<ChicoChoice>{}
            .add("agents", own(&ChicoChoice::agents), "plans, and field agents, in an iteration")
            .add("iterations", own(&ChicoChoice::iterations), "0 goes on until the budget is spent")
            .add("evaluations", own(&ChicoChoice::evaluations), "that one field agent may make")
            .add("context", own(&ChicoChoice::context),
                 "a folder with your own AGENTS.md, MODEL_INFO.md or BLACKLIST.json")
            .add("field", &ChicoChoice::field,
                 "llm, or a policy that searches each plan's part of the space"));
    return {"chico", "LLM agents: an admin writes plans, and field agents explore them at once",
            table.infos(), [table](const PolicyRequest& request) {
                const ChicoChoice options = table.read(request.settings);
                const agents::Knowledge knowledge = knowledge_of(request.problem);
                if (options.field == "llm")
                    return AnyPolicy{"chico", agents::chico_team(knowledge, request.models, options)};
                within("chico: field",
                       [&] { request.catalog.policy(options.field, request.problem, options.evaluations); });
                return AnyPolicy{"chico",
                                 Team{agents::chico_admin(knowledge, request.models, options),
                                      CatalogCrew{&request.catalog, &request.problem, options.field}}};
            }};
}

inline PolicyEntry beacon_entry() {
    using Options = agents::BeaconOptions;
    const auto table = with_agent_options(
        OptionTable<Options>{}
            .add("memory_file", &Options::memory_file, "keeps cases between runs")
            .add("recalled", &Options::recalled, "cases shown to the solution agent")
            .add("react", &Options::react, "ablation: false makes an agent choose all its tool calls at once")
            .add("memory", &Options::memory, "ablation: false keeps and recalls no cases")
            .add("hierarchy", &Options::hierarchy, "ablation: false leaves one agent with every tool"));
    return {"beacon",
            "LLM agents: find the bottleneck, diagnose it, and change the design, with a memory of cases",
            table.infos(), [table](const PolicyRequest& request) {
                return AnyPolicy{"beacon", agents::beacon_loop(knowledge_of(request.problem), request.models,
                                                               table.read(request.settings))};
            }};
}

}  // namespace detail

/// Adds `tracedse`, `chico` and `beacon`. The catalog and the problem must outlive a policy made from them.
inline void add_agents(Catalog& catalog) {
    catalog.add(detail::tracedse_entry());
    catalog.add(detail::chico_entry());
    catalog.add(detail::beacon_entry());
}

}  // namespace dsekit
