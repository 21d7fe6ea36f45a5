#pragma once

#include <dsekit/domains/soc/import/operator_graph.hpp>
#include <dsekit/domains/soc/import/options.hpp>

#include <filesystem>

extern "C" void dsekit_read_operators(const std::filesystem::path&, const dsekit::soc::ImportOptions&,
                                      dsekit::soc::OperatorGraph& result);
