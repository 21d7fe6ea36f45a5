"""dsekit import on ONNX models."""

import json

import numpy as np
import onnx
from harness import ROOT, CommandTest
from onnx import TensorProto, helper, numpy_helper
from onnx.helper import make_node as node

FORKJOIN = ROOT / "test/domains/soc/openvino/forkjoin.onnx"


def tensor(name, shape=None, kind=TensorProto.FLOAT):
    return helper.make_tensor_value_info(name, kind, shape)


def weights(*shape):
    return np.ones(shape, np.float32)


def edges(workload):
    return [(edge["from"], edge["to"], edge["bytes"]) for edge in workload["edges"]]


class ImportTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.need_openvino()

    def model(self, nodes, inputs, constants=None, outputs=("y",), opset=21, **saving):
        graph = helper.make_graph(
            nodes,
            "test",
            [tensor(name, shape) for name, shape in inputs.items()],
            [tensor(name) for name in outputs],
            [numpy_helper.from_array(np.array(value), name) for name, value in (constants or {}).items()],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)])
        onnx.save(model, self.folder / "model.onnx", **saving)
        return "model.onnx"

    def macs(self, *arguments):
        return sum(item["macs"] for item in self.json("import", *arguments)["nodes"])

    def test_forkjoin_keeps_its_nodes_edges_and_macs(self):
        done = self.dsekit("import", FORKJOIN)
        self.assertEqual(done.stderr, "19 nodes, 21 edges, 85701248 MACs\n")
        workload = json.loads(done.stdout)
        graph = onnx.load(FORKJOIN).graph
        self.assertEqual([item["name"] for item in workload["nodes"]], [item.name for item in graph.node])
        self.assertEqual(
            {edge[:2] for edge in edges(workload)},
            {(a.name, b.name) for a in graph.node for b in graph.node if a.output[0] in b.input},
        )
        self.assertIn(("stem", "stem_relu", 16 * 112 * 112 * 4), edges(workload))
        self.assertEqual(workload["nodes"][-1], {"name": "fc", "macs": 640, "output_bytes": 40})

    def test_six_blocks_are_the_stem_the_four_branches_and_the_head(self):
        workload = self.json("import", FORKJOIN, "--blocks", 6)
        self.assertEqual(
            [{name.split("_")[0] for name in item["operators"]} for item in workload["nodes"]],
            [{"stem"}, {"b1"}, {"b2"}, {"b3"}, {"b4"}, {"join", "gap", "flat", "fc"}],
        )
        self.assertEqual(len(workload["edges"]), 8)

    def test_macs_of_each_kind_of_layer(self):
        body = helper.make_graph(
            [node("Identity", ["go"], ["on"]), node("MatMul", ["state", "w"], ["next"])],
            "body",
            [tensor("i", [], TensorProto.INT64), tensor("go", [], TensorProto.BOOL), tensor("state", [2, 8])],
            [tensor("on", [], TensorProto.BOOL), tensor("next", [2, 8])],
        )
        for kind, shape, constants, attributes, expected in [
            ("Conv", [2, 8, 9, 9], [weights(6, 4, 3, 3)], {"group": 2}, 2 * 6 * 7 * 7 * 4 * 9),
            ("ConvTranspose", [1, 8, 5, 5], [weights(8, 3, 2, 2)], {"strides": [2, 2]}, 8 * 25 * 3 * 4),
            ("ConvTranspose", [1, 8, 5, 5], [weights(8, 3, 2, 2)], {"group": 4}, 8 * 25 * 3 * 4),
            ("Gemm", [8, 3], [weights(5, 8)], {"transA": 1, "transB": 1}, 3 * 8 * 5),
            ("MatMul", [4, 1, 3, 8], [weights(2, 8, 5)], {}, 4 * 2 * 3 * 8 * 5),
            ("MatMul", [8], [weights(8, 5)], {}, 40),
            ("Einsum", [2, 4, 3, 8], [weights(8, 5)], {"equation": "...ij,jk->...ik"}, 2 * 4 * 3 * 8 * 5),
            ("LSTM", [7, 2, 8], [weights(1, 20, 8), weights(1, 20, 5)], {"hidden_size": 5}, 14 * 20 * 13),
            ("GRU", [7, 2, 8], [weights(1, 15, 8), weights(1, 15, 5)], {"hidden_size": 5}, 14 * 15 * 13),
        ]:
            with self.subTest(kind, **attributes):
                named = {f"w{index}": value for index, value in enumerate(constants)}
                model = self.model([node(kind, ["x", *named], ["y"], **attributes)], {"x": shape}, named)
                self.assertEqual(self.macs(model), expected)
        attention = [node("Attention", ["q", "k", "v"], ["y"])]
        shapes = {"q": [1, 2, 6, 8], "k": [1, 2, 10, 8], "v": [1, 2, 10, 4]}
        self.assertEqual(self.macs(self.model(attention, shapes, opset=23)), 2 * 6 * 10 * (8 + 4))
        loop = [node("Loop", ["trips", "", "x"], ["y"], body=body)]
        self.assertEqual(self.macs(self.model(loop, {"x": [2, 8]}, {"trips": 5, "w": weights(8, 8)})), 640)

    def test_constants_and_shape_arithmetic_are_neither_nodes_nor_dependencies(self):
        nodes = [
            node("Transpose", ["w"], ["shared"]),
            node("MatMul", ["x", "shared"], ["a"], "left"),
            node("MatMul", ["z", "shared"], ["b"], "right"),
            node("Shape", ["a"], ["shape"]),
            node("Cast", ["shape"], ["real"], to=TensorProto.FLOAT),
            node("Mul", ["real", "real"], ["squared"]),
            node("Sqrt", ["squared"], ["root"]),
            node("Cast", ["root"], ["whole"], to=TensorProto.INT64),
            node("Reshape", ["b", "whole"], ["c"], "reshape"),
            node("Add", ["a", "c"], ["y"], "join"),
        ]
        model = self.model(nodes, {"x": ["batch", 8], "z": ["batch", 8]}, {"w": weights(4, 8)})
        self.assertEqual(
            edges(self.json("import", model, "--dim", "batch=3")),
            [("left", "join", 48), ("right", "reshape", 48), ("reshape", "join", 48)],
        )

    def test_dynamic_dimensions_are_named_and_fixed(self):
        nodes = [node("MatMul", ["x", "z"], ["y"])]
        model = self.model(nodes, {"x": ["batch", "tokens", 8], "z": [8, None]})
        self.assert_refused("--dim batch=N --dim tokens=N --shape z=8xN", "import", model)
        fixed = [model, "--dim", "batch=2", "--dim", "tokens=3", "--shape"]
        self.assertEqual(self.macs(*fixed, "z=8x5"), 240)
        self.assertEqual(self.macs(*fixed, "z=[8, 5]", "--shape", "x=1,1,8"), 40)
        for words, *arguments in [
            ("did you mean 'batch'", model, "--dim", "bach=1"),
            ("expected --dim NAME=SIZE, found 'batch=two'", model, "--dim", "batch=two"),
            ("must be 0 or more", model, "--dim", "batch=-1"),
            ("unknown input 'image'", *fixed, "image=1"),
            ("input 'z' has 2 axes, not 1", *fixed, "z=8"),
            ("cannot take these shapes", *fixed, "z=7x5"),
            ("blocks must be 1 or more", *fixed, "z=8x5", "--blocks", 0),
        ]:
            with self.subTest(words):
                self.assert_refused(words, "import", *arguments)

    def test_a_size_that_depends_on_the_data_counts_as_its_bound(self):
        nodes = [node("NonZero", ["x"], ["at"], "find"), node("Cast", ["at"], ["y"], to=TensorProto.FLOAT)]
        done = self.dsekit("import", self.model(nodes, {"x": [10]}))
        self.assertIn("depend on the data", done.stderr)
        self.assertEqual(edges(json.loads(done.stdout)), [("find", "Cast_1", 80)])

    def test_five_thousand_operators_become_32_blocks(self):
        nodes = []
        for layer in range(1000):
            x, a, b, c, d = (f"{name}{layer}" for name in "xabcd")
            nodes += [node("MatMul", [x, "w"], [a]), node("MatMul", [x, "w"], [b]), node("Relu", [a], [c])]
            nodes += [node("Mul", [b, c], [d]), node("Add", [x, d], [f"x{layer + 1}"])]
        model = self.model(nodes, {"x0": [4, 64]}, {"w": weights(64, 64)}, outputs=["x1000"])
        blocks = self.json("import", model)["nodes"]
        self.assertEqual((len(blocks), sum(len(block["operators"]) for block in blocks)), (32, 5000))
        self.assertLess(max(block["macs"] for block in blocks), 2 * 2000 * 4 * 64 * 64 / 32)

    def test_a_truncated_or_wrong_file_names_its_cause(self):
        whole = FORKJOIN.read_bytes()
        for words, contents in [
            *(("cut short or damaged", whole[:size]) for size in (2, 100, 20000, len(whole) - 6)),
            ("is empty", b""),
            ("not an ONNX model", b"<!DOCTYPE html><title>Sign in</title>"),
            ("not an ONNX model", b"PK\x03\x04" + whole),
            ("Git LFS pointer", b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"),
        ]:
            with self.subTest(words, size=len(contents)):
                (self.folder / "bad.onnx").write_bytes(contents)
                self.assert_refused(words, "import", "bad.onnx")
        self.assert_refused("cannot read absent.onnx", "import", "absent.onnx")
        self.assert_refused("expected a .onnx file", "import", self.write("model.pt", "PK"))
        self.assert_refused("Warp", "import", self.model([node("Warp", ["x"], ["y"])], {"x": [1]}))

    def test_external_weights_are_read_and_their_loss_is_named(self):
        nodes = [node("MatMul", ["x", "w"], ["y"])]
        saving = {"save_as_external_data": True, "location": "model.onnx.data"}
        model = self.model(nodes, {"x": [1, 64]}, {"w": weights(64, 64)}, **saving)
        self.assertEqual(self.macs(model), 4096)
        self.write("model.onnx.data", "short")
        self.assert_refused("model.onnx.data is cut short", "import", model)
        (self.folder / "model.onnx.data").unlink()
        self.assert_refused("model.onnx.data, which is missing", "import", model)

    def test_three_profiles_attach_and_the_workload_searches(self):
        done = self.dsekit(
            "import",
            FORKJOIN,
            *("--profile", f"cpu={FORKJOIN.with_name('forkjoin-ort-unoptimised.json')}"),
            *("--profile", f"gpu={FORKJOIN.with_name('forkjoin-ort-optimised.json')}"),
            *("--profile", f"npu={FORKJOIN.with_name('forkjoin-openvino-counters.csv')}"),
        )
        workload = json.loads(done.stdout)
        times = {item["name"]: item["latency_ms"] for item in workload["nodes"]}
        self.assertEqual(times["stem"], {"cpu": 0.3885, "gpu": 0.1625, "npu": 0.301})
        self.assertEqual(times["stem_relu"], {"cpu": 0.028, "gpu": 0, "npu": 0})
        self.assertEqual(times["fc"]["npu"], 0.225)
        self.assertEqual(workload["unmatched_ms"], {"gpu": 0.0025, "npu": 0.051})
        self.assertEqual(done.stderr.count("on 19 of 19 nodes"), 3)
        self.assertIn("unmatched: 0.051 ms (1.6%)", done.stderr)
        self.assertIn("ReorderOutput", done.stderr)

        study = self.write("study.json", {"domain": "soc", "workload": workload})
        front = self.json("run", study, "--budget", 12, "--out", "run")["front"]
        self.assertAlmostEqual(self.trials("run")[2]["metrics"]["latency_ms"], 3.260)
        self.assertLess(min(trial["metrics"]["latency_ms"] for trial in front), 3)

    def test_a_table_may_name_operators_blocks_and_fused_kernels(self):
        rows = ["node,time_ms", "stem + stem_relu,2", "block3_b3_5x5,7", "b2_3x3,4", "b1_1x1_act_nchwc,1"]
        table = self.write("dsp.csv", "\n".join(rows))
        done = self.dsekit("import", FORKJOIN, "--blocks", 6, "--profile", f"dsp={table}")
        times = [item.get("latency_ms", {}).get("dsp") for item in json.loads(done.stdout)["nodes"]]
        self.assertEqual(times, [2, 1, None, 7, None, None])
        self.assertIn("not measured: block2_b2_3x3, block4_b4_1x1, block5_fc", done.stderr)
        self.assertIn("not counted: 4 ms", done.stderr)

    def test_a_profile_of_other_shapes_is_refused(self):
        profile = f"cpu={FORKJOIN.with_name('forkjoin-ort-optimised.json')}"
        arguments = ["import", FORKJOIN, "--shape", "image=2x3x224x224", "--profile", profile]
        self.assert_refused("measured with other shapes", *arguments)

    def test_kernels_with_made_up_names_are_placed_by_their_neighbours(self):
        nodes = [
            node("MatMul", ["x", "w"], ["a"], "up"),
            node("Add", ["a", "bias"], ["b"], "shift"),
            node("Gelu", ["b"], ["c"], "gelu"),
            node("LayerNormalization", ["c", "bias"], ["d"], "norm"),
            node("MatMul", ["d", "w"], ["e"], "down"),
            node("Add", ["e", "bias"], ["y"], "end"),
        ]
        model = self.model(nodes, {"x": [1, 8]}, {"w": weights(8, 8), "bias": weights(8)})
        kernels = [("up", "MatMul"), ("BiasGelu_token_3", "BiasGelu"), ("MVN_1685", "MVN")]
        kernels += [("norm", "Subgraph"), ("y", "FullyConnected")]
        rows = [f"{name};EXECUTED;{kind};jit;{2**index};0;" for index, (name, kind) in enumerate(kernels)]
        header = "layerName;execStatus;layerType;execType;realTime (ms);cpuTime (ms);"
        report = self.write("counters.csv", "\n".join([header, *rows, "Total;;;;31;0;"]))
        workload = self.json("import", model, "--profile", f"cpu={report}")
        self.assertEqual([item["latency_ms"]["cpu"] for item in workload["nodes"]], [1, 0, 2, 12, 16, 0])
