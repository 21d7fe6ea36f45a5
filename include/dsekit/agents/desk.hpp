#pragma once

#include <dsekit/agents/mailbox.hpp>
#include <dsekit/agents/step.hpp>
#include <dsekit/llm/conversation_json.hpp>
#include <dsekit/llm/model.hpp>

#include <map>
#include <memory>
#include <string>

namespace dsekit::agents {

/// What every agent policy can be told.
struct AgentOptions {
    bool native_tools = true;  ///< Use the provider's tool calls. Otherwise tools are called in plain JSON.
    std::size_t steps = 15;    ///< The tool calls that an agent may make for one answer.
    std::size_t retries = 2;   ///< How often a faulty reply is sent back with its fault.
    std::string effort{};      ///< The model's reasoning effort, in the provider's words.
    /// The run stops, resumably, before a call once this many tokens or dollars are spent. 0 for no cap.
    std::uint64_t max_tokens = 0;
    double max_cost_usd = 0;
};

/// What one agent has cost, and how often its model made sense.
struct Account {
    std::size_t calls = 0;
    std::size_t unusable = 0;
    llm::Usage usage{};
};

/// Where the agents of one policy make their calls. It sends them as errands of the study, keeps the accounts
/// and applies the caps. It serves one study.
class Desk {
public:
    /// Throws InputError if there is no chat model, or a cap on cost without prices.
    explicit Desk(llm::Models models, AgentOptions options = {})
        : models_{std::move(models)}, options_{std::move(options)} {
        if (!models_.chat) throw InputError{"an agent needs a language model; name one with --llm-model"};
        require_between("max_cost", options_.max_cost_usd, 0, HUGE_VAL);
        if (options_.max_cost_usd > 0 && !models_.chat->priced())
            throw InputError{"a cap on cost needs the model's prices"};
    }

    const AgentOptions& options() const { return options_; }
    bool has_embedder() const { return models_.embedder != nullptr; }
    const std::map<std::string, Account>& accounts() const { return accounts_; }
    std::size_t stand_ins() const { return stand_ins_; }

    /// A failure that would befall any request ends the run instead. `fresh` is how many of the last messages
    /// the journal has not had yet.
    Step<llm::Answer<llm::Reply>> chat(Context& context, std::string agent, llm::Request request,
                                       std::size_t fresh) {
        request.effort = options_.effort;
        json::object record = llm::to_json(request);
        const std::string question = to_text(record);
        if (fresh < request.messages.size() || accounts_[agent].calls > 0) {
            json::array& messages = record["messages"].as_array();
            record =
                json::object{{"messages", json::array(messages.end() - static_cast<std::ptrdiff_t>(fresh),
                                                      messages.end())}};
        }
        const auto receipt = send(context, agent, question, *models_.chat, request, std::move(record));
        const json::value exchange = parse_json(co_await receipt);
        const JsonView stored{exchange};
        if (const auto failure = stored.find("failure")) {
            charge(context, agent, llm::Usage{});
            co_return llm::failure_from_json(*failure);
        }
        llm::Reply reply = llm::reply_from_json(stored["reply"]);
        charge(context, agent, reply.usage);
        co_return reply;
    }

    /// One vector for each text, from the embedding model. Any failure ends the run.
    Step<llm::Embeddings> embed(Context& context, std::vector<std::string> texts) {
        const std::string question = concat(models_.embedder->name(), listed(texts, {}, texts.size()));
        const auto receipt = send(context, "memory", question, *models_.embedder, texts, json::object{});
        const json::value exchange = parse_json(co_await receipt);
        llm::Embeddings embeddings = llm::embeddings_from_json(JsonView{exchange}["reply"]);
        charge(context, "memory", embeddings.usage);
        co_return embeddings;
    }

    void count_unusable(Context& context, const std::string& agent) {
        ++accounts_[agent].unusable;
        publish(context);
    }

    /// A random design, marked and counted, for when the model gave none. Nothing if the space is used up.
    std::optional<Proposal> stand_in(Context& context) {
        auto point = context.claim_random();
        if (!point) return std::nullopt;
        ++stand_ins_;
        publish(context);
        return Proposal{*std::move(point), Tag{}, "stand-in",
                        "the model gave no usable design, so this is a random one"};
    }

private:
    template <std::movable Question, std::movable Value>
    Mailbox::Receipt send(Context& context, const std::string& agent, std::string_view text,
                          llm::Service<Question, Value>& service, const Question& question,
                          json::object sent) {
        json::object record{{"agent", agent}, {"model", service.name()}, {"sent", std::move(sent)}};
        const auto finish = [record](const llm::Answer<Value>& answer) -> Mailbox::Answer {
            const auto* failure = std::get_if<llm::Failure>(&answer);
            if (failure && (failure->fatal() || failure->kind == llm::Failure::Kind::cancelled ||
                            !std::same_as<Value, llm::Reply>)) {
                return std::make_exception_ptr(llm::ModelError{*failure});
            }
            json::object whole = record;
            whole[failure ? "failure" : "reply"] =
                failure ? llm::to_json(*failure) : llm::to_json(std::get<Value>(answer));
            return to_text(std::move(whole));
        };
        return Mailbox::of(context).send(text, [=, this, &context, &service](const Mailbox::Post& post,
                                                                             std::stop_token stop) {
            if (!within_caps(context)) return false;
            service.send(
                question, [=](const llm::Answer<Value>& answer) { post(finish(answer)); }, std::move(stop));
            return true;
        });
    }

    bool within_caps(Context& context) const {
        const bool tokens = options_.max_tokens > 0 && total_.tokens() >= options_.max_tokens;
        const bool cost = options_.max_cost_usd > 0 && total_.cost_usd >= options_.max_cost_usd;
        if (tokens)
            context.note(concat("the cap of ", options_.max_tokens,
                                " tokens was reached; resume with a higher max_tokens"));
        if (cost)
            context.note(
                concat("the cap of $", options_.max_cost_usd, " was reached; resume with a higher max_cost"));
        return !tokens && !cost;
    }

    void charge(Context& context, const std::string& agent, const llm::Usage& usage) {
        ++accounts_[agent].calls;
        accounts_[agent].usage += usage;
        total_ += usage;
        publish(context);
    }

    /// Keeps the accounts in the study's notes.
    void publish(Context& context) {
        for (const std::string& note : std::exchange(notes_, {})) context.retract(note);
        for (const auto& [agent, account] : accounts_) {
            const auto& [calls, unusable, usage] = account;
            notes_.push_back(concat(agent, ": ", calls, " calls, ", unusable, " unusable; ", usage.input,
                                    " tokens in (", usage.cache_read, " cached), ", usage.output, " out",
                                    models_.chat->priced() ? "; $" + rounded(usage.cost_usd) : ""));
        }
        if (stand_ins_ > 0)
            notes_.push_back(
                concat(stand_ins_, " designs are random stand-ins, as the model gave no usable one"));
        for (const std::string& note : notes_) context.note(note);
    }

    llm::Models models_;
    AgentOptions options_;
    std::map<std::string, Account> accounts_;
    llm::Usage total_;
    std::size_t stand_ins_ = 0;
    std::vector<std::string> notes_;
};

}  // namespace dsekit::agents
