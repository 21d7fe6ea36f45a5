#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace cli {

struct ImportArguments {
    std::string model;
    std::vector<std::string> profiles;    ///< UNIT=FILE, or FILE.
    std::vector<std::string> dimensions;  ///< NAME=SIZE.
    std::vector<std::string> shapes;      ///< INPUT=AxBxC.
    std::optional<std::size_t> blocks;
    std::optional<std::string> unit;
};

void import_model(const ImportArguments&);

}  // namespace cli
