#pragma once

#include <dsekit/search/metrics.hpp>
#include <dsekit/support/names.hpp>

#include <any>
#include <array>
#include <concepts>
#include <memory>
#include <optional>
#include <string>

namespace dsekit {

enum class Status {
    ok,
    infeasible,  ///< Evaluated, but it breaks a limit or the evaluator rejected it.
    failed,      ///< The evaluator threw, crashed, or gave a metric that is not finite.
    timeout,
    illegal,  ///< It breaks a rule, so it was neither evaluated nor charged.
    pending,
};

inline constexpr std::array<std::string_view, 6> status_names{"ok",      "infeasible", "failed",
                                                              "timeout", "illegal",    "pending"};

inline std::string_view name_of(Status status) { return status_names.at(static_cast<std::size_t>(status)); }

/// Throws InputError that suggests the nearest name.
inline Status status_named(std::string_view name) { return enumerator<Status>("status", name, status_names); }

/// The report of an evaluator that has none, and what a policy that needs none asks for.
struct NoReport {};

/// All that an evaluator can say about a design. One with only numbers to give can return Metrics or a
/// double.
template <std::copy_constructible Report = NoReport>
struct Evaluation {
    Metrics metrics{};
    std::optional<Report> report{};
    Status status = Status::ok;
    std::string reason{};  ///< Why the status is not ok.

    static Evaluation infeasible(const std::string& why) {
        return {.status = Status::infeasible, .reason = why};
    }
    static Evaluation failed(const std::string& why) { return {.status = Status::failed, .reason = why}; }
    static Evaluation timeout(const std::string& why) { return {.status = Status::timeout, .reason = why}; }
};

/// Keeps a report of any type with its trial. Copies share it.
class StoredReport {
public:
    StoredReport() = default;
    template <std::copy_constructible Report>
    StoredReport(std::in_place_t, Report report)
        : report_{std::make_shared<const std::any>(std::move(report))} {}

    explicit operator bool() const { return report_ != nullptr; }

    /// Null if there is none, or it has another type.
    template <std::copy_constructible Report>
    const Report* as() const {
        return std::any_cast<Report>(report_.get());
    }

private:
    std::shared_ptr<const std::any> report_;
};

/// An evaluation as a study stores it.
struct Outcome {
    Metrics metrics{};
    StoredReport report{};
    Status status = Status::ok;
    std::string reason{};

    static Outcome failed(std::string why) { return {.status = Status::failed, .reason = std::move(why)}; }
};

inline Outcome outcome_of(Outcome outcome) { return outcome; }
inline Outcome outcome_of(Metrics metrics) { return {std::move(metrics)}; }

/// A lone number is the metric "value".
template <Number T>
Outcome outcome_of(T value) {
    return {{{"value", static_cast<double>(value)}}};
}

template <std::copy_constructible Report>
Outcome outcome_of(Evaluation<Report> evaluation) {
    return {std::move(evaluation.metrics),
            evaluation.report ? StoredReport{std::in_place, *std::move(evaluation.report)} : StoredReport{},
            evaluation.status, std::move(evaluation.reason)};
}

/// What an evaluator may return: a number, Metrics, an Evaluation or an Outcome.
template <class T>
concept EvaluatorResult = requires(T result) {
    { outcome_of(std::move(result)) } -> std::same_as<Outcome>;
};

/// Whether a result of type T carries the report that a policy needs. An Outcome may carry any.
template <class T, class Report>
concept Carries =
    std::same_as<Report, NoReport> || std::same_as<T, Evaluation<Report>> || std::same_as<T, Outcome>;

}  // namespace dsekit
