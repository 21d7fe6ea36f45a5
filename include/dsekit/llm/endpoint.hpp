#pragma once

#include <dsekit/llm/conversation.hpp>

#include <array>
#include <functional>

namespace dsekit::llm {

enum class Api {
    chat,       ///< OpenAI's Chat Completions, which most other servers speak too.
    responses,  ///< OpenAI's Responses, which its newer models need for tools with reasoning.
    anthropic,  ///< Anthropic's Messages.
};
inline constexpr std::array<std::string_view, 3> api_names{"chat", "responses", "anthropic"};

inline std::string_view name_of(Api api) { return api_names.at(static_cast<std::size_t>(api)); }

/// How a server is asked to keep to a request's answer_schema.
enum class Structure {
    schema,  ///< It enforces the schema.
    object,  ///< It enforces JSON, and the schema is added to the prompt.
    prompt,  ///< The schema is only added to the prompt.
};
inline constexpr std::array<std::string_view, 3> structure_names{"schema", "object", "prompt"};

struct Provider {
    std::string_view name;
    std::string_view url;
    std::string_view key_variable;  ///< Empty if it needs no key.
    Api api = Api::chat;
    Structure structure = Structure::schema;
    std::string_view max_tokens_field = "max_tokens";  ///< In Chat Completions.
};

inline constexpr std::array<Provider, 7> providers{{
    {"openai", "https://api.openai.com/v1", "OPENAI_API_KEY", Api::responses, Structure::schema,
     "max_completion_tokens"},
    {"anthropic", "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY", Api::anthropic},
    {"deepseek", "https://api.deepseek.com/v1", "DEEPSEEK_API_KEY", Api::chat, Structure::object},
    {"gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"},
    {"qwen", "https://dashscope.aliyuncs.com/compatible-mode/v1", "DASHSCOPE_API_KEY", Api::chat,
     Structure::object},
    {"qwen-intl", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "DASHSCOPE_API_KEY", Api::chat,
     Structure::object},
    {"ollama", "http://localhost:11434/v1", ""},
}};

/// US dollars for a million tokens.
struct Prices {
    double input = 0;
    double output = 0;
    std::optional<double> cache_read{};     ///< As `input` if not given.
    std::optional<double> cache_written{};  ///< If not given, 1.25 times `input`, as Anthropic charges.

    double cost_usd(const Usage& usage) const {
        const auto tokens = [](std::uint64_t count) { return static_cast<double>(count); };
        const double plain = tokens(usage.input) - tokens(usage.cache_read + usage.cache_written);
        return (plain * input + tokens(usage.cache_read) * cache_read.value_or(input) +
                tokens(usage.cache_written) * cache_written.value_or(1.25 * input) +
                tokens(usage.output) * output) /
               1e6;
    }
};

/// A model, where it is served and how to call it. It holds no key, only the name of the variable that does.
struct Endpoint {
    std::string model{};
    /// A base URL such as http://localhost:8080/v1, or a provider's name. It may be left out with
    /// Api::responses or Api::anthropic, for their makers'.
    std::string url{};
    std::optional<Api> api{};  ///< By default what the URL's path or provider implies, or else Api::chat.
    /// The variable with the key for this URL. Without it, only a provider gets a key, and only its own.
    std::string key_env{};

    // Sent only if set, as each is refused by some model.
    std::optional<std::size_t> max_tokens{};  ///< Of a reply with its reasoning; 16,000 for Api::anthropic.
    std::optional<double> temperature{};
    std::string effort{};  ///< Of reasoning, in the model's words, such as "low".
    json::object extra{};  ///< Merged into every request's body (RFC 7396: null removes a member).

    bool stream = true;
    std::optional<Structure> structure{};  ///< By default the provider's, or else Structure::schema.
    std::size_t batch = 10;                ///< Texts in one request for embeddings.
    std::optional<Prices> prices{};

    std::size_t concurrency = 16;  ///< Calls in flight; more wait their turn.
    std::size_t retries = 4;
    double connect_timeout_s = 10;
    double idle_timeout_s = 600;  ///< With no byte from the server.
    double timeout_s = 1800;      ///< Of one attempt in all.

    std::string ca_file{};               ///< Certificates to trust instead of the system's.
    std::optional<std::string> proxy{};  ///< Empty for none. By default from https_proxy and the like.
    bool key_over_http = false;          ///< Lets a key travel unencrypted to another machine.

    /// Hears of retries and doubts, from the client's thread. It must not throw.
    std::function<void(const std::string&)> on_notice{};
};

}  // namespace dsekit::llm
