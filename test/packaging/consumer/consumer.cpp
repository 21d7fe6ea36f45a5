#include <dsekit/io/json.hpp>

int main() { return dsekit::to_text(dsekit::parse_json("[64.0]")) == "[64]" ? 0 : 1; }
