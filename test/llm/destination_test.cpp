// Nothing here opens a connection.

#include <dsekit/catalog/endpoints.hpp>
#include <dsekit/llm/destination.hpp>

#include "helpers/errors.hpp"

namespace destination_test {

using namespace dsekit;
using namespace dsekit::llm;

/// Replaces the whole environment until the end of the scope.
class Environment {
public:
    Environment(std::initializer_list<const char*> variables) {
        for (const char* variable : variables) variables_.push_back(const_cast<char*>(variable));
        variables_.push_back(nullptr);
        environ = variables_.data();
    }
    Environment(const Environment&) = delete;
    Environment& operator=(const Environment&) = delete;
    ~Environment() { environ = earlier_; }

private:
    char** earlier_ = environ;
    std::vector<char*> variables_;
};

Destination at(std::string url, std::optional<Api> api = {}, std::string key_env = {}) {
    return Destination{{.model = "m", .url = std::move(url), .api = api, .key_env = std::move(key_env)}};
}

TEST_CASE("a URL is taken as people copy it") {
    const Environment environment{"GEMINI_API_KEY=g", "ANTHROPIC_API_KEY=a", "DEEPSEEK_API_KEY=d"};
    for (const char* url : {"http://localhost:8080", " HTTP://LocalHost:8080/v1/\n",
                            "http://localhost:8080/v1/chat/completions"})
        CHECK(at(url).description() == "m at http://localhost:8080/v1");
    CHECK(at("http://[::1]:8080/v1/messages").api == Api::anthropic);
    CHECK(at("http://[::1]").base.host_and_port() == "[::1]:80");
    CHECK(at("https://models.test/a?api-version=1").base.target() == "/a?api-version=1");
    CHECK(at("https://api.deepseek.com/anthropic", Api::anthropic).base.path == "/anthropic/v1");
    CHECK(at("gemini").base.path == "/v1beta/openai");
    CHECK(at("", Api::anthropic).description() == "m at https://api.anthropic.com/v1");

    CHECK_REFUSED(at(""), "say where the model is served");
    CHECK_REFUSED(at("localhost:8080"), "such as http://localhost:8080/v1, or one of openai, anthropic");
    CHECK_REFUSED(at("ftp://models.test"), "must start with http:// or https://");
    CHECK_REFUSED(at("http://models.test:65536"), "port must be from 1 to 65535");
    CHECK_REFUSED(at("http:///v1"), "needs a host");
    CHECK_REFUSED(at("http://models.test/a\r\nb"), "without spaces");
    CHECK_REFUSED(Destination{{.url = "ollama"}}, "no model is named");
}

TEST_CASE("a provider's key goes to that provider alone, and another only where it was named") {
    const Environment environment{"OPENAI_API_KEY=of-openai\n", "ANTHROPIC_API_KEY=of-anthropic",
                                  "LAB_KEY=of-the-lab"};
    CHECK(at("openai").key.reveal() == "of-openai");
    CHECK(at("https://API.openai.com:443/v1", Api::anthropic).key.reveal() == "of-openai");
    for (const char* url :
         {"http://api.openai.com/v1", "https://api.openai.com:8443/v1", "https://api.openai.com.models.test",
          "https://models.test/api.openai.com", "https://models.test#@api.openai.com", "ollama"})
        CHECK(at(url).key.empty());
    CHECK_REFUSED(at("deepseek"), "DEEPSEEK_API_KEY holds no key");

    CHECK_FALSE(is_secret("LAB_KEY"));
    CHECK(at("https://models.test", {}, "LAB_KEY").key.reveal() == "of-the-lab");
    CHECK(is_secret("LAB_KEY"));
    for (const Provider& provider : providers)
        CHECK(is_secret(provider.key_variable) == !provider.key_variable.empty());

    CHECK_REFUSED(at("http://models.test", {}, "LAB_KEY"), "would travel to models.test unencrypted");
    CHECK_REFUSED(at("http://127.0.0.1.models.test", {}, "LAB_KEY"), "unencrypted");
    CHECK_NOTHROW(Destination{
        {.model = "m", .url = "http://models.test", .key_env = "LAB_KEY", .key_over_http = true}});
}

TEST_CASE("a secret in the wrong place is refused without being quoted") {
    const Environment environment{"BROKEN_KEY=secret\r\nsecret"};
    const auto complaint = [](const std::string& url, const std::string& key_env) -> std::string {
        try {
            return at(url, {}, key_env).description();
        } catch (const InputError& error) {
            CHECK(std::string_view{error.what()}.find("secret") == std::string_view::npos);
            return error.what();
        }
    };
    CHECK(complaint("https://me:secret@models.test", "").find("may hold no password") != std::string::npos);
    CHECK(complaint("https://models.test?key=secret", "").find("no query but api-version") !=
          std::string::npos);
    CHECK(complaint("https://models.test", "sk-secret").find("give its name, not the key") !=
          std::string::npos);
    CHECK(complaint("https://models.test", "BROKEN_KEY").find("a character that no key has") !=
          std::string::npos);
}

TEST_CASE("the environment chooses the proxy") {
    const auto proxy_of = [](const char* url) { return at(url).proxy.value_or(Url{}).host; };
    const Environment environment{"HTTPS_PROXY=http://secure.test:3128/", "HTTP_PROXY=ignored.test",
                                  "all_proxy=any.test:8", "NO_PROXY=.lab.test, Exact.test:8443,10.1.0.0/16,"};
    CHECK(proxy_of("https://models.test") == "secure.test");
    CHECK(proxy_of("http://models.test") == "any.test");
    for (const char* url : {"https://lab.test", "https://gpu.lab.test", "https://exact.test:8443",
                            "http://10.1.2.3", "http://127.0.0.2"})
        CHECK(proxy_of(url).empty());
    for (const char* url : {"https://biglab.test", "https://exact.test", "https://10.2.0.1"})
        CHECK(proxy_of(url) == "secure.test");
    CHECK_REFUSED(parse_proxy("socks5://proxy.test"), "must start with http://");
}

json::object settings(std::string_view text) { return parse_json(text).as_object(); }

TEST_CASE("settings are checked") {
    CHECK_FALSE(chat_endpoint({}));
    CHECK_REFUSED(chat_endpoint(settings(R"({"llm": {"retrys": 1}})")), "did you mean 'retries'");
    CHECK_REFUSED(chat_endpoint(settings(R"({"llm": {"api": "soap"}})")),
                  "one of chat, responses, anthropic");
    CHECK_REFUSED(chat_endpoint(settings(R"({"llm": {"input_price": 1}})")),
                  "needs input_price and output_price");
    CHECK_REFUSED((Destination{{.model = "m", .url = "ollama", .concurrency = 0}}),
                  "concurrency must be 1 or more");
}

TEST_CASE("on resuming, a key stays with its URL and prices with their model") {
    const json::object stored =
        settings(R"({"llm": {"model": "a", "url": "https://a.test", "key_env": "A", "input_price": 1},
                                             "embed": {"model": "e", "key_env": "E"}})");
    const auto amended = [&](std::string_view given) { return amended_models(stored, settings(given)); };
    CHECK(amended(R"({"llm": {"url": "https://a.test"}})") == stored);
    CHECK(amended(R"({"llm": {"url": "https://b.test"}})") ==
          settings(
              R"({"llm": {"model": "a", "url": "https://b.test", "input_price": 1}, "embed": {"model": "e"},
                  "retired_keys": ["A", "E"]})"));
    CHECK(amended(R"({"llm": {"model": "b"}})").at("llm") ==
          parse_json(R"({"model": "b", "url": "https://a.test", "key_env": "A"})"));
}

}  // namespace destination_test
