#include "helpers/files.hpp"

#include <dsekit/domains/systolic/config_file.hpp>
#include <dsekit/domains/systolic/topology.hpp>

#include "helpers/errors.hpp"

#include <map>

namespace files_test {
namespace {

using namespace dsekit::systolic;

Topology topology(const std::string& text) { return parse_topology({text, "net.csv"}); }
Gemm only_gemm(const std::string& text) {
    const Topology read = topology(text);
    REQUIRE(read.layers.size() == 1);
    return read.layers[0].gemm;
}

const std::string convolution_header =
    "Layer name, IFMAP Height, IFMAP Width, Filter Height, Filter Width, Channels, Num Filter, Strides,";

TEST_CASE("a product's columns go by heading, or else in the order M, N, K") {
    const Gemm expected{.m = 2, .k = 5, .n = 3};
    CHECK(only_gemm("Layer,M,N,K,\nfc,2,3,5,\n") == expected);
    CHECK(only_gemm("My net\n\nk;m;n;name\r\n5;2;3;fc") == expected);
    CHECK(only_gemm("fc, 2, 3, 5") == expected);
    CHECK(only_gemm("L,M,N,K\nencoder,\n#old,1,1,1\nfc,2,3,5\nL,M,N,K\n") == expected);
}

TEST_CASE("a spreadsheet's row of sums is no layer, and padding inside quotes is ignored") {
    const Topology read = topology("Layer,M,N,K\na,\"2  \",3,5\nb,1,1,1\nTotal,3,4,6");
    CHECK(read.layers.size() == 2);
    CHECK(read.notes.at(0) == "net.csv: line 4: left out, as it holds the sums of the rows above");
    CHECK(topology("Layer,M,N,K\na,2,3,5\nb,1,1,1\nsum,3,4,7").layers.size() == 3);
}

TEST_CASE("a convolution is lowered as SCALE-Sim lowers it") {
    const Layer layer = topology(convolution_header + "\nc,224,224,7,7,3,64,2,#first\n").layers.at(0);
    CHECK(layer.gemm == Gemm{12100, 147, 64});
    CHECK(layer.input_words == 224 * 224 * 3);
    CHECK(only_gemm(
              "name,IFMAP Width,IFMAP Width,Filter Height,Filter Width,channel,x,Strides\nc,9,5,3,3,2,4,1") ==
          Gemm{21, 18, 4});
    CHECK(only_gemm(convolution_header + "Batch Size\nc,9,5,3,3,2,4,1,8") == Gemm{168, 18, 4});
    CHECK(only_gemm(convolution_header + "\nc,9,5,3,3,2,4,1,2,") == Gemm{14, 18, 4});
    const Topology depthwise = topology(convolution_header + "\nDP1,9,5,3,3,2,4,1,");
    CHECK(depthwise.layers.size() == 2);
    CHECK(depthwise.layers[1].gemm == Gemm{21, 9, 4});
}

TEST_CASE("overlapping windows are read from DRAM once, and an overflow is marked as not exact") {
    const Layer layer = convolution("c", {20, 3, 1}, {20, 3, 1}, 4, 8);
    CHECK(simulate_layer(layer, {}).dram_ifmap_reads == 1600);
    CHECK(is_exact(layer, {}));
    CHECK_FALSE(is_exact(layer, {.ifmap_words = 2048}));
    CHECK(convolution("c", {8, 1, 2}, {7, 1, 2}, 1, 1).input_words == 16);
}

TEST_CASE("a row that is no layer is reported by its line") {
    CHECK_REFUSED(topology("Layer,M,N,K\n\nfc,B,3,5"),
                  "net.csv: line 3: M: expected a whole number from 1 to 1e12, found 'B'");
    CHECK_REFUSED(topology("Layer,M,N,K\nfc,2,3"),
                  "line 2: K: expected a whole number from 1 to 1e12, found nothing");
    CHECK_REFUSED(topology("Layer,M,N,K\nfc,2,3,5,7"), "line 2: one number too many");
    CHECK_REFUSED(topology(convolution_header + "\na,9,9,3,3,2,4,1\nb,9,9,3,3,3,2,4,1"),
                  "line 3: one number too many");
    CHECK_REFUSED(topology(convolution_header + "\na,2,9,3,3,2,4,1"),
                  "the 3x3 filter is larger than the 2x9 input");
    CHECK_REFUSED(topology("Layer,M,N,K\nfc,1e9,1e9,1e9"), "line 2: the layer has 1e+27 multiplications");
    CHECK_REFUSED(topology("Layer,M,N,K\n"), "net.csv: no layers");
    CHECK(topology("Layer,M,N,K,Sparsity\nfc,2,3,5,2:4").notes.at(0) ==
          "net.csv: line 2: sparsity such as 2:4 is not modelled; layers count as dense");
}

TEST_CASE("the topologies that SCALE-Sim ships are read") {
    const auto folder = helpers::shared_file("samples/scalesim");
    if (!folder) return;
    const std::map<std::string, std::size_t> layers{{"GEMM_mnk-gpt2", 6},
                                                    {"sparsity-gemm", 2},
                                                    {"conv_nets-alexnet", 5},
                                                    {"conv_nets-mobilnet_paper", 28},
                                                    {"translation-gpt2", 6},
                                                    {"llama-llama3b", 51},
                                                    {"conv_nets-Resnet50", 54},
                                                    {"conv_nets-UNet_maestro", 23},
                                                    {"mlperf-NCF_recommendation_short", 6}};
    for (const auto& [name, count] : layers)
        CHECK(read_topology(*folder / (name + ".csv")).layers.size() == count);

    const auto by_name = [&](const char* file) {
        std::map<std::string, Gemm> gemms;
        for (const Layer& layer : read_topology(*folder / file).layers) gemms[layer.name] = layer.gemm;
        return gemms;
    };
    CHECK(by_name("GEMM_mnk-gpt2.csv") == by_name("translation-gpt2.csv"));

    const auto corrupt = *folder / "mlperf-Sentimental_seqLSTM.csv";
    CHECK_REFUSED(read_topology(corrupt), "line 29: filter width");
    const std::string text = dsekit::read_file(corrupt);
    CHECK(topology(text.substr(0, text.rfind("FC"))).layers.size() == 25);
}

const std::string array_keys =
    "[architecture_presets]\r\nArrayHeight:  8\r\narraywidth = 16 ; columns\r\nIfmapSramSzkB: "
    "1\r\nFilterSramSzkB:2\r\n"
    "OfmapSramSzkB: 3\r\nMemoryBanks: 1\r\nDataflow : WS\r\n";

TEST_CASE("a configuration is read in any spelling") {
    CHECK(parse_config("\xEF\xBB\xBF" + array_keys +
                       "Bandwidth: 10,20\n[run_presets]\nInterfaceBandwidth: USER") ==
          Config{8, 16, 1024, 2048, 3072, Dataflow::ws, 10});
    CHECK_FALSE(parse_config(array_keys + "Bandwidth: 10\nInterfaceBandwidth: CALC\nSparsitySupport: false")
                    .bandwidth);
    CHECK_FALSE(parse_config(array_keys).bandwidth);
}

TEST_CASE("a faulty configuration is reported by line or key") {
    CHECK_REFUSED(parse_config("ArrayWidth: 8"), "ArrayHeight is missing");
    CHECK_REFUSED(parse_config("\nArrayHeight: 1,024"),
                  "line 2: ArrayHeight: expected a whole number from 1 to 1e12, found '1,024'");
    CHECK_REFUSED(parse_config(array_keys + "Dataflow: os"), "lines 8 and 9 give Dataflow different values");
    CHECK_REFUSED(parse_config(array_keys + "InterfaceBandwidth: AUTO"),
                  "expected one of USER, CALC, found 'AUTO'");
    CHECK_REFUSED(parse_config(array_keys + "InterfaceBandwidth: USER"), "Bandwidth is missing");
    CHECK_REFUSED(parse_config(array_keys + "Bandwidth: 10"), "InterfaceBandwidth is missing");
    CHECK_REFUSED(parse_config(array_keys + "SparsitySupport: true"),
                  "line 9: SparsitySupport: expected false");
}

}  // namespace
}  // namespace files_test
