#pragma once

// Models behind HTTP. This is the one header that brings in Asio, Beast and OpenSSL: include it in one file
// of a program, and hand the others a Model or an Embedder.

#include <dsekit/llm/http/client.hpp>
#include <dsekit/llm/protocol.hpp>

namespace dsekit::llm {

class HttpModel final : public Model {
public:
    /// Sends nothing. Throws InputError for a bad option or a missing key.
    explicit HttpModel(Endpoint endpoint) : client_{std::move(endpoint)} {}

    std::string name() const override { return client_.destination().endpoint.model; }
    bool priced() const override { return client_.destination().endpoint.prices.has_value(); }

    void send(const Request& request, Completion<Reply> done, std::stop_token stop) override {
        const auto reply = std::make_shared<Reply>();
        const auto accept = [this, reply, bytes = prompt_bytes(request)](const http::Response& response) {
            Attempt<Reply> attempt = reply_of(response, client_.destination(), bytes);
            if (auto* setback = std::get_if<http::Setback>(&attempt)) return std::optional{*setback};
            *reply = std::get<Reply>(std::move(attempt));
            doubt_if_cut(bytes, reply->usage);
            return std::optional<http::Setback>{};
        };
        const auto finish = [reply, done = std::move(done)](std::optional<Failure> failure) {
            done(failure ? Answer<Reply>{*std::move(failure)} : Answer<Reply>{std::move(*reply)});
        };
        client_.send({post_of(request, client_.destination()), accept, finish, std::move(stop)});
    }

private:
    /// Ollama drops what does not fit its context, and says nothing.
    void doubt_if_cut(std::size_t bytes, const Usage& usage) {
        if (bytes <= 2 * detail::bytes_per_token * usage.input || std::exchange(doubted_, true)) return;
        client_.notify(concat("it counted only ", usage.input, " tokens in a prompt of ", bytes,
                              " bytes, so it may have cut the prompt; give the server a longer context"));
    }

    bool doubted_ = false;
    http::Client client_;
};

class HttpEmbedder final : public Embedder {
public:
    /// Sends nothing. Throws InputError for a bad option or a missing key.
    explicit HttpEmbedder(Endpoint endpoint) : client_{std::move(endpoint)} {
        if (client_.destination().api == Api::anthropic)
            throw InputError{"Anthropic's API has no embeddings; name another server for them"};
    }

    std::string name() const override { return client_.destination().endpoint.model; }
    bool priced() const override { return client_.destination().endpoint.prices.has_value(); }

    void send(const std::vector<std::string>& texts, Completion<Embeddings> done,
              std::stop_token stop) override {
        send_rest(std::make_shared<Job>(Job{texts, std::move(done), std::move(stop)}));
    }

private:
    struct Job {
        std::vector<std::string> texts;
        Completion<Embeddings> done;
        std::stop_token stop;
        Embeddings so_far{};
    };

    /// One batch after another.
    void send_rest(const std::shared_ptr<Job>& job) {
        const auto rest = std::span<const std::string>{job->texts}.subspan(job->so_far.vectors.size());
        if (rest.empty()) {
            job->done(std::move(job->so_far));
            return;
        }
        const auto batch = rest.first(std::min(rest.size(), client_.destination().endpoint.batch));
        const auto accept = [this, job, batch](const http::Response& response) {
            const Attempt<Embeddings> attempt = embeddings_of(response, client_.destination(), batch);
            if (const auto* setback = std::get_if<http::Setback>(&attempt)) return std::optional{*setback};
            const auto& [vectors, usage] = std::get<Embeddings>(attempt);
            job->so_far.vectors.insert(job->so_far.vectors.end(), vectors.begin(), vectors.end());
            job->so_far.usage += usage;
            return std::optional<http::Setback>{};
        };
        const auto go_on = [this, job](std::optional<Failure> failure) {
            if (failure) {
                job->done(*std::move(failure));
            } else {
                send_rest(job);
            }
        };
        client_.send({post_of(batch, client_.destination()), accept, go_on, job->stop});
    }

    http::Client client_;
};

}  // namespace dsekit::llm
