#pragma once

// An optimizer in another program, over JSON lines. docs/outside-optimizers.md has the protocol.

#include <dsekit/catalog/catalog.hpp>
#include <dsekit/evaluators/dialogue.hpp>
#include <dsekit/io/problem_json.hpp>

#include <boost/json/value_from.hpp>

namespace dsekit {

/// A policy that passes each `ask` and `tell` to a program. Its faults are thrown as Dialogue::Broken.
class Outside {
public:
    static constexpr std::string_view name = "outside";
    static constexpr int protocol = 1;

    struct Options {
        std::string command{};  ///< For the shell.
        double timeout_s = 60;  ///< The longest wait for an answer.
        bool repair = true;     ///< Replace a design that is illegal or was tried by a near one.
    };

    /// Starts the program and waits for its greeting, so that a missing library shows before any evaluation.
    explicit Outside(Options options) : options_{std::move(options)} {
        if (options_.command.empty())
            throw InputError{"outside needs a command, as in outside:command=./optimizer"};
        require_between("outside: timeout_s", options_.timeout_s, 0.01, 1e6);
        program_ =
            std::make_unique<Dialogue>(options_.command, std::chrono::duration<double>{options_.timeout_s});
        read(R"(the greeting {"protocol": 1})", [](const JsonView& greeting) {
            if (greeting["protocol"].integer() != protocol) throw InputError{"that version is unknown"};
        });
    }

    Batch ask(Context& context, std::size_t count) {
        introduce(context);
        program_->say(to_text({{"type", "ask"}, {"count", count}}));
        Batch batch;
        read(R"({"proposals": [...]})", [&](const JsonView& answer) { batch = batch_of(answer, context); });
        return batch;
    }

    void tell(Context& context, std::span<const Trial> trials) {
        introduce(context);
        for (const Trial& trial : trials) {
            json::object message{{"type", "tell"},
                                 {"id", trial.tag ? json::value(*trial.tag) : json::value{}},
                                 {"design", design_by_path(context.schema(), trial.point)},
                                 {"costs", json::value_from(trial.costs)},
                                 {"violation", trial.violation},
                                 {"repeat", trial.repeat}};
            const json::object outcome = outcome_to_json(trial.status, trial.metrics, trial.reason);
            message.insert(outcome.begin(), outcome.end());
            program_->say(to_text(std::move(message)));
        }
    }

private:
    void introduce(const Context& context) {
        if (std::exchange(introduced_, true)) return;
        if (context.objectives().empty())
            throw InputError{"an outside optimizer needs the objectives to be named"};
        json::object message{{"type", "start"}, {"seed", context.seed()}, {"budget", context.budget()}};
        const json::object problem = problem_to_json(context.space(), context.objectives(), context.limits());
        message.insert(problem.begin(), problem.end());
        program_->say(to_text(std::move(message)));
    }

    void read(std::string_view expected, const std::function<void(const JsonView&)>& take) {
        try {
            const std::string line = program_->listen();
            try {
                const json::value answer = parse_json(line);
                take(JsonView{answer});
            } catch (const InputError& error) {
                throw program_->give_up(concat("expected ", expected, ", but it wrote '",
                                               detail::printable_end(line, 200), "': ", error.what()));
            }
        } catch (const Dialogue::Broken& error) {
            throw Dialogue::Broken{concat("the optimizer '", options_.command, "': ", error.what())};
        }
    }

    Batch batch_of(const JsonView& answer, Context& context) const {
        answer.only({"proposals", "done"});
        Batch batch;
        if (const auto done = answer.find("done"); done && done->boolean()) batch.state = Batch::State::done;
        for (const JsonView& proposal : answer["proposals"].items()) {
            proposal.only({"id", "design"});
            std::optional point = point_of(proposal["design"], context.schema());
            if (options_.repair) point = context.claim_near(*std::move(point));
            if (point) {
                batch.proposals.emplace_back(*std::move(point), proposal["id"].integer<std::uint64_t>());
            } else {
                batch.state = Batch::State::done;
            }
        }
        if (batch.proposals.empty() && batch.state == Batch::State::open && context.pending().empty())
            throw InputError{"it is not done and has had every result, but proposes nothing"};
        return batch;
    }

    static json::object design_by_path(const Schema& schema, const Point& point) {
        json::object design;
        for (const Slot& slot : schema) {
            if (is_active(point[slot.index])) design[slot.path] = to_json(slot.value(point[slot.index]));
        }
        return design;
    }

    static Point point_of(const JsonView& design, const Schema& schema) {
        for (const auto& member : design.object()) {
            if (!schema.find(member.key())) throw unknown("parameter", member.key(), schema, &Slot::path);
        }
        Encoder encoder{schema};
        for (const Slot& slot : schema) {
            const json::value* given = design.object().if_contains(slot.path);
            if (given && !given->is_null()) encoder.put(slot.index, to_value(*given).value_or("[...]"));
        }
        return std::move(encoder).finish();
    }

    Options options_;
    std::unique_ptr<Dialogue> program_;
    bool introduced_ = false;
};

inline void add_outside(Catalog& catalog) {
    using Options = Outside::Options;
    catalog.add(policy_entry<Outside>(
        "An optimizer in another program, in any language, over JSON lines",
        OptionTable<Options>{}
            .add("command", &Options::command, "the shell command that starts it, with no comma")
            .add("timeout_s", &Options::timeout_s, "the longest wait for an answer")
            .add("repair", &Options::repair, "replace a design that is illegal or was tried by a near one")));
}

}  // namespace dsekit
