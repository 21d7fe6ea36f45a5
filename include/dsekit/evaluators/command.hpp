#pragma once

#include <dsekit/evaluators/command/runner.hpp>
#include <dsekit/space/flat_space.hpp>

#include <memory>

namespace dsekit {

/// Evaluates a design by running a program, with no shell, in a folder of its own where its logs stay. The
/// program gets the design as JSON on its standard input, and through placeholders in its arguments and
/// files. It prints its metrics as a JSON object on its last line, unless CommandOptions::metrics says where
/// they are.
template <DesignSpace Space>
class Command {
public:
    /// Throws InputError for a bad option, placeholder or pattern.
    Command(Space space, CommandOptions options)
        : space_{std::move(space)},
          runner_{std::make_shared<detail::CommandRunner>(space_.schema(), std::move(options))} {}

    Evaluation<json::value> operator()(const typename Space::Design& design, const Job& job = {}) const {
        return runner_->evaluate(space_.encode(design), job);
    }

    static bool external() { return true; }
    /// Throws InputError if this machine lacks the program, or one that the launcher needs.
    void check() const { runner_->check(); }
    /// Whether an argument, a variable or a template has this placeholder.
    bool uses(std::string_view placeholder) const { return runner_->invocation().uses(placeholder); }

private:
    Space space_;
    std::shared_ptr<const detail::CommandRunner> runner_;
};

}  // namespace dsekit
