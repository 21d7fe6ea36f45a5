#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace dsekit::soc {

/// A step of a model that depends on the values of its inputs. Weights and shape arithmetic are not.
struct Operator {
    std::string name;  ///< Unique.
    std::string type{};
    double macs = 0;
    std::vector<std::size_t> inputs{};   ///< Positions of tensors.
    std::vector<std::string> aliases{};  ///< Other names that a runtime may give to it or to its parts.
    std::vector<std::string> parts{};    ///< The types of the steps that OpenVINO makes of it.
    std::optional<double> elements{};    ///< Of its first output.
};

struct Tensor {
    std::optional<std::size_t> producer;  ///< None for an input of the model.
    double bytes = 0;
    bool is_output = false;  ///< Of the model.
};

/// A model before its operators are grouped, in no runtime's terms.
struct OperatorGraph {
    std::vector<Operator> operators;  ///< Each after those that it reads from.
    std::vector<Tensor> tensors;
    std::vector<std::string> notes{};  ///< What the reader had to assume.
};

}  // namespace dsekit::soc
