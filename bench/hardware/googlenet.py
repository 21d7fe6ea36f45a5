"""GoogLeNet (Szegedy et al., "Going Deeper with Convolutions", 2015) as an ONNX file, with random weights."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

# Channels of each module: 1x1; 3x3, reduced and out; 5x5, reduced and out; after pooling.
MODULES = {
    "3a": (64, 96, 128, 16, 32, 32),
    "3b": (128, 128, 192, 32, 96, 64),
    "4a": (192, 96, 208, 16, 48, 64),
    "4b": (160, 112, 224, 24, 64, 64),
    "4c": (128, 128, 256, 24, 64, 64),
    "4d": (112, 144, 288, 32, 64, 64),
    "4e": (256, 160, 320, 32, 128, 128),
    "5a": (256, 160, 320, 32, 128, 128),
    "5b": (384, 192, 384, 48, 128, 128),
}


class Builder:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.weights: list[Any] = []
        self.channels = {"image": 3}
        self.random = np.random.default_rng(0)

    def add(self, kind: str, name: str, inputs: list[str], channels: int, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(kind, inputs, [name], name, **attributes))
        self.channels[name] = channels
        return name

    def conv(self, name: str, source: str, channels: int, size: int = 1, stride: int = 1) -> str:
        shape = (channels, self.channels[source], size, size)
        values = self.random.normal(0, (2 / np.prod(shape[1:])) ** 0.5, shape).astype(np.float32)
        self.weights.append(numpy_helper.from_array(values, f"{name}.weight"))
        inputs = [source, f"{name}.weight"]
        self.add("Conv", name, inputs, channels, pads=[size // 2] * 4, strides=[stride] * 2)
        return self.add("Relu", f"{name}.relu", [name], channels)

    def pool(self, name: str, source: str, stride: int) -> str:
        window = {"kernel_shape": [3, 3], "pads": [1] * 4, "strides": [stride] * 2}
        return self.add("MaxPool", name, [source], self.channels[source], **window)

    def module(self, name: str, source: str) -> str:
        one, to_three, three, to_five, five, pooled = MODULES[name]
        branches = [
            self.conv(f"{name}.1x1", source, one),
            self.conv(f"{name}.3x3", self.conv(f"{name}.to3x3", source, to_three), three, 3),
            self.conv(f"{name}.5x5", self.conv(f"{name}.to5x5", source, to_five), five, 5),
            self.conv(f"{name}.project", self.pool(f"{name}.pool", source, 1), pooled),
        ]
        return self.add("Concat", f"{name}.join", branches, one + three + five + pooled, axis=1)


def save(path: Path, side: int = 192) -> None:
    net = Builder()
    last = net.pool("pool1", net.conv("conv1", "image", 64, 7, 2), 2)
    last = net.conv("conv3", net.conv("conv2", last, 64), 192, 3)
    for name in MODULES:
        last = net.module(name, net.pool(f"{name}.shrink", last, 2) if name.endswith("a") else last)
    last = net.conv("classify", net.add("GlobalAveragePool", "average", [last], 1024), 1000)
    graph = helper.make_graph(
        net.nodes,
        "googlenet",
        [helper.make_tensor_value_info("image", TensorProto.FLOAT, ["batch", 3, side, side])],
        [helper.make_tensor_value_info(last, TensorProto.FLOAT, ["batch", 1000, 1, 1])],
        net.weights,
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path)
