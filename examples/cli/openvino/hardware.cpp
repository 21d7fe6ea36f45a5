#include "../hardware.hpp"

#include <dsekit/domains/soc/openvino/runtime.hpp>

using namespace dsekit::soc;

void dsekit_open_runtime(const ModelSource& source, std::shared_ptr<Runtime>& opened) {
    opened = std::make_shared<OpenVinoRuntime>(source);
}
