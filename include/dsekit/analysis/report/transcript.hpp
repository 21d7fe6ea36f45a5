#pragma once

#include <dsekit/analysis/page.hpp>
#include <dsekit/analysis/report/options.hpp>
#include <dsekit/io/json_view.hpp>

#include <deque>
#include <map>

namespace dsekit::detail {

/// The model calls of a run: what each agent has cost, and the first and the last calls that there is room
/// for.
class Transcript {
public:
    /// `answer` is that of a journal's exchange. One that no agent made is passed over.
    void add(const JsonView& answer) {
        if (!answer.value().is_object() || !answer.find("agent")) return;
        const auto reply = answer.find("reply");
        Account& account = accounts_[{answer["agent"].text(), answer["model"].text()}];
        account.add(reply);
        if (reply && !reply->find("message")) return;  // embeddings

        json::object call{
            {"index", calls_++}, {"agent", answer["agent"].text()}, {"sent", brief(answer["sent"].value())}};
        call[reply ? "reply" : "failure"] = brief((reply ? (*reply)["message"] : answer["failure"]).value());
        const std::size_t bytes = embeddable(call).size();
        all_bytes_ += bytes;
        if (all_bytes_ <= ReportRoom::transcript / 2) {
            first_.push_back(std::move(call));
            return;
        }
        last_.emplace_back(std::move(call), bytes);
        for (last_bytes_ += bytes; last_bytes_ > ReportRoom::transcript / 2; last_.pop_front())
            last_bytes_ -= last_.front().second;
    }

    /// So far, without those for embeddings.
    std::size_t calls() const { return calls_; }

    /// `{"accounts", "calls", "count"}`.
    json::object to_json() const {
        json::array accounts;
        for (const auto& [who, account] : accounts_) {
            accounts.push_back(json::object{{"agent", who.first},
                                            {"model", who.second},
                                            {"calls", account.calls},
                                            {"failures", account.failures},
                                            {"input", account.input},
                                            {"output", account.output},
                                            {"cost_usd", account.cost_usd}});
        }
        json::array calls = first_;
        for (const auto& [call, bytes] : last_) calls.push_back(call);
        return {{"accounts", std::move(accounts)}, {"calls", std::move(calls)}, {"count", calls_}};
    }

private:
    struct Account {
        std::size_t calls = 0;
        std::size_t failures = 0;
        double input = 0;
        double output = 0;
        double cost_usd = 0;

        void add(const std::optional<JsonView>& reply) {
            ++calls;
            failures += reply ? 0 : 1;
            if (!reply) return;
            for (const auto& [name, sum] :
                 {std::pair{"input", &input}, {"output", &output}, {"cost_usd", &cost_usd}}) {
                if (const auto used = (*reply)["usage"].find(name)) *sum += used->number();
            }
        }
    };

    /// With long texts cut, and without what only a provider reads.
    static json::value brief(const json::value& value) {
        if (const auto* text = value.if_string()) return json::value(clipped(*text, 6000));
        if (const auto* items = value.if_array()) {
            json::array kept;
            for (const json::value& item : *items) kept.push_back(brief(item));
            return kept;
        }
        if (!value.is_object()) return value;
        json::object kept;
        for (const auto& [key, member] : value.get_object()) {
            if (key != "verbatim" && key != "tools" && key != "answer_schema" && key != "id" &&
                key != "call_id")
                kept[key] = brief(member);
        }
        return kept;
    }

    std::map<std::pair<std::string, std::string>, Account> accounts_;  ///< By agent and model.
    std::size_t calls_ = 0;
    json::array first_;
    std::size_t all_bytes_ = 0;
    std::deque<std::pair<json::object, std::size_t>> last_;  ///< Each with its bytes.
    std::size_t last_bytes_ = 0;
};

}  // namespace dsekit::detail
