#pragma once

// The environment variables that hold keys, which no program that a search starts may inherit.

#include <mutex>
#include <set>
#include <string>
#include <string_view>

namespace dsekit {

namespace detail {

/// There is one for the process, as there is one environment.
struct SecretVariables {
    std::mutex mutex;
    std::set<std::string, std::less<>> names{"ANTHROPIC_API_KEY", "DASHSCOPE_API_KEY", "DEEPSEEK_API_KEY",
                                             "GEMINI_API_KEY", "OPENAI_API_KEY"};
};

inline SecretVariables& secret_variables() {
    static SecretVariables variables;
    return variables;
}

}  // namespace detail

/// The model providers' own variables are secret from the start.
inline void declare_secret(std::string variable) {
    const std::scoped_lock lock{detail::secret_variables().mutex};
    detail::secret_variables().names.insert(std::move(variable));
}

inline bool is_secret(std::string_view variable) {
    const std::scoped_lock lock{detail::secret_variables().mutex};
    return detail::secret_variables().names.contains(variable);
}

}  // namespace dsekit
