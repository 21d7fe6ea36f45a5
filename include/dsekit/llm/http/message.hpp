#pragma once

#include <dsekit/llm/url.hpp>

#include <map>

namespace dsekit::llm::http {

/// A POST of JSON.
struct Post {
    Url url;
    std::map<std::string, std::string> headers;
    std::string body;
};

/// As much of a response as arrived.
struct Response {
    unsigned status = 0;                                        ///< 0 if none did.
    std::map<std::string, std::string, std::less<>> headers{};  ///< Names are in lower case.
    std::string body{};
    std::string fault{};    ///< Why it is incomplete, if it is.
    bool hopeless = false;  ///< Whether the fault would come again, as an untrusted certificate does.

    std::string_view header(std::string_view name) const {
        const auto found = headers.find(name);
        return found == headers.end() ? std::string_view{} : found->second;
    }
};

}  // namespace dsekit::llm::http
