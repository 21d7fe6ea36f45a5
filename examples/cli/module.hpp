#pragma once

// What needs OpenVINO is in a module, built from openvino/ and loaded on first use: linking the runtime would
// double the time that every command takes to start, and stop them all where it is missing.

#include <dsekit/support/error.hpp>

#include <dlfcn.h>

#include <filesystem>
#include <type_traits>

namespace cli {

/// The module's `extern "C"` function of this name. Throws InputError, with the remedy, if there is no
/// module.
template <class Function>
    requires std::is_function_v<Function>
Function& from_openvino(const char* name) {
    const auto prefix = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
    const auto path = prefix / "lib/dsekit/libdsekit_openvino.so";
    if (!exists(path)) {
        throw dsekit::InputError{
            "this needs OpenVINO, and this dsekit was built or installed without it. `./dev build` sets it "
            "up; or `pip install --no-deps --target DIR openvino` and configure with "
            "-DOpenVINO_DIR=DIR/openvino/cmake"};
    }
    void* module = dlopen(path.c_str(), RTLD_LAZY);
    void* function = module != nullptr ? dlsym(module, name) : nullptr;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message for each thread
    if (function == nullptr) throw std::runtime_error{dsekit::concat("cannot load OpenVINO: ", dlerror())};
    return *reinterpret_cast<Function*>(function);
}

}  // namespace cli
