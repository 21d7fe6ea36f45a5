// LLM agents on a space of your own, alone and mixed with model-free parts. The model here is a stand-in that
// needs no network; llm/http_model.hpp reaches real ones.
#include <dsekit/agents/chico.hpp>
#include <dsekit/agents/tracedse.hpp>
#include <dsekit/dsekit.hpp>

#include <iostream>

using namespace dsekit;

struct Cache {
    int kib;
};

struct Misses {
    double capacity;
};

Evaluation<Misses> simulate(const Cache& cache) {
    return {{{"cycles", 900.0 / cache.kib + cache.kib}}, Misses{900.0 / cache.kib}};
}

/// Gives each agent one fixed answer.
struct Parrot : llm::Model {
    std::string name() const override { return "parrot"; }
    void send(const llm::Request& request, llm::Completion<llm::Reply> done, std::stop_token) override {
        const std::string design =
            R"({"base": 0, "edits": [{"path": "kib", "value": 30}], "reason": "a guess"})";
        llm::Reply reply;
        reply.message.text = R"({"insights": "", "plans": [{"title": "all", "brief": "", "restrict": []}]})";
        if (request.system.starts_with("You are the proposer"))
            reply.message.text = R"({"designs": [)" + design + "]}";
        if (request.system.starts_with("You are the critic")) {
            reply.message.text =
                R"({"feedback": [], "observations": [], "recommendations": [)" + design + "]}";
        }
        done(reply);
    }
};

struct MissCounter {
    using Report = Misses;
    static Critique critique(Context&, std::span<const Reported<Misses>> trials) {
        return {{concat(trials.back().report.capacity, " capacity misses")}};
    }
};

int main() {
    Space<Cache> space{field("kib", &Cache::kib, integer(1, 256))};
    space.start_from({4});

    agents::Briefing<Misses> briefing;
    briefing.description = "A cache: larger misses less, but each access takes longer.";
    briefing.add_tool("capacity_misses", agents::Purpose::detail, "Misses for lack of room.",
                      [](const Misses& misses) { return misses.capacity; });
    const llm::Models models{std::make_shared<Parrot>()};

    const auto run = [&](auto policy) {
        const auto result = search(space, simulate, std::move(policy), {.budget = 12});
        std::cout << result.front.at(0).design.kib << " KiB, from "
                  << result.trials[result.front[0].trial].origin << '\n';
    };
    run(agents::tracedse(briefing, models));
    run(Loop{Nsga2{}, agents::llm_critic(briefing, models)});
    run(Loop{agents::llm_proposer(briefing, models), MissCounter{}});
    run(Team{agents::chico_admin(briefing, models), Nsga2{}});
}
