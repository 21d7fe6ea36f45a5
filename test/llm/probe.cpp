// Calls a model as the JSON on standard input says, and prints the answers and notices as JSON.
//
//   "llm" or "embed"  the endpoint's settings        "proxy"    a proxy, even for this machine
//   "requests"        sent at once                   "texts"    embedded
//   "give_up"         "stop" or "destroy", done once a second line is read

#include <dsekit/catalog/endpoints.hpp>
#include <dsekit/llm/http_model.hpp>

#include <iostream>
#include <latch>

namespace {

using namespace dsekit;
using namespace dsekit::llm;

template <std::movable Question, std::movable Value>
json::array answers(std::unique_ptr<Service<Question, Value>> service, const std::vector<Question>& questions,
                    const JsonView& orders) {
    json::array all(questions.size());
    std::latch answered{std::ssize(questions)};
    std::stop_source stop;
    for (std::size_t i = 0; i < questions.size(); ++i) {
        const auto keep = [&, i](const Answer<Value>& answer) {
            all[i] = std::visit([](const auto& value) { return to_json(value); }, answer);
            answered.count_down();
        };
        service->send(questions[i], keep, stop.get_token());
    }
    if (const auto how = orders.find("give_up")) {
        std::cin.get();
        if (how->text() == "stop") stop.request_stop();
        if (how->text() == "destroy") service.reset();
    }
    answered.wait();
    service.reset();
    return all;
}

json::object obey(const JsonView& orders) {
    const auto texts = orders.find("texts");
    Endpoint endpoint = *(texts ? embedding_endpoint(orders.object()) : chat_endpoint(orders.object()));
    json::array notices;
    endpoint.on_notice = [&](const std::string& notice) { notices.emplace_back(notice); };
    if (const auto proxy = orders.find("proxy")) endpoint.proxy = proxy->text();

    json::object result;
    if (texts) {
        std::vector<std::vector<std::string>> questions(1);
        for (const JsonView& text : texts->items()) questions.front().push_back(text.text());
        result["answers"] =
            answers(std::unique_ptr<Embedder>{std::make_unique<HttpEmbedder>(endpoint)}, questions, orders);
    } else {
        std::vector<Request> questions;
        for (const JsonView& request : orders["requests"].items())
            questions.push_back(request_from_json(request));
        result["answers"] =
            answers(std::unique_ptr<Model>{std::make_unique<HttpModel>(endpoint)}, questions, orders);
    }
    result["notices"] = std::move(notices);
    return result;
}

}  // namespace

int main() {
    std::string line;
    std::getline(std::cin, line);
    try {
        const json::value orders = parse_json(line);
        std::cout << to_text(obey(JsonView{orders})) << '\n';
    } catch (const InputError& error) {
        std::cout << to_text(json::object{{"refused", error.what()}}) << '\n';
    }
}
