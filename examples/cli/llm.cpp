// The one file of the command that compiles the HTTP client.

#include <dsekit/catalog/http_models.hpp>

#include "catalog.hpp"
#include "text_table.hpp"

#include <iostream>

namespace cli {

using namespace dsekit;

void add_models(Catalog& parts) {
    add_http_models(parts, [](const std::string& notice) { std::cerr << printable(notice) + '\n'; });
}

json::object models_of(const ModelArguments& arguments, json::object stored) {
    json::object given;
    const auto add = [&](std::string_view role, const EndpointArguments& endpoint) {
        json::object settings;
        for (const auto& [key, text] : {std::pair{"model", endpoint.model},
                                        {"url", endpoint.url},
                                        {"api", endpoint.api},
                                        {"key_env", endpoint.key_env}}) {
            if (text) settings[key] = *text;
        }
        for (const std::string& assignment : endpoint.settings) add_setting(settings, assignment);
        if (json::value* file = settings.if_contains("ca_file"))
            *file = std::filesystem::absolute(JsonView{*file, "ca_file"}.text()).string();
        if (!settings.empty()) given[role] = std::move(settings);
    };
    add("llm", arguments.llm);
    add("embed", arguments.embed);
    return amended_models(std::move(stored), given);
}

}  // namespace cli
