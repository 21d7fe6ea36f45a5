#pragma once

#include <dsekit/catalog/catalog.hpp>
#include <dsekit/catalog/endpoints.hpp>
#include <dsekit/llm/http_model.hpp>

namespace dsekit {

/// Lets the catalog reach the models that a run names. `on_notice` is that of every Endpoint.
inline void add_http_models(Catalog& catalog, const std::function<void(const std::string&)>& on_notice = {}) {
    catalog.set_model_maker([on_notice](const json::object& settings) {
        if (const json::value* retired = settings.if_contains(retired_keys)) {
            for (const JsonView& variable : JsonView{*retired}.items()) declare_secret(variable.text());
        }
        llm::Models models;
        within("the language model", [&] {
            if (auto endpoint = chat_endpoint(settings)) {
                endpoint->on_notice = on_notice;
                models.chat = std::make_shared<llm::HttpModel>(*std::move(endpoint));
            }
        });
        within("the embedding model", [&] {
            if (auto endpoint = embedding_endpoint(settings)) {
                endpoint->on_notice = on_notice;
                models.embedder = std::make_shared<llm::HttpEmbedder>(*std::move(endpoint));
            }
        });
        return models;
    });
}

}  // namespace dsekit
