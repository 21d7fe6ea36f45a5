#pragma once

#include <dsekit/search/optimizer.hpp>

#include <memory>
#include <string>

namespace dsekit {

/// Any optimizer, as one type. Whether the evaluator gives the report that it reads is not checked.
class AnyPolicy {
public:
    template <Optimizer Policy>
    AnyPolicy(std::string policy_name, Policy policy)
        : name{std::move(policy_name)}, policy_{std::make_unique<Model<Policy>>(std::move(policy))} {}

    Batch ask(Context& context, std::size_t count) { return policy_->ask(context, count); }
    void tell(Context& context, std::span<const Trial> trials) { policy_->tell(context, trials); }
    bool reads_reports() const { return policy_->reads_reports(); }

    std::string name;
    std::string why{};  ///< If `auto` chose it, the reason.

private:
    struct Interface {
        virtual ~Interface() = default;
        virtual Batch ask(Context&, std::size_t) = 0;
        virtual void tell(Context&, std::span<const Trial>) = 0;
        virtual bool reads_reports() const = 0;
    };

    template <Optimizer Policy>
    struct Model final : Interface {
        explicit Model(Policy wrapped) : policy{std::move(wrapped)} {}

        Batch ask(Context& context, std::size_t count) override { return policy.ask(context, count); }
        void tell(Context& context, std::span<const Trial> trials) override {
            dsekit::tell(policy, context, trials);
        }
        bool reads_reports() const override { return dsekit::reads_reports(policy); }

        Policy policy;
    };

    std::unique_ptr<Interface> policy_;
};

}  // namespace dsekit
