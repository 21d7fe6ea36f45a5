"""Imports each exported model with its profiles, and then long synthetic ones, and prints what came of it."""

import json
import resource
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper

PROFILES = ["ort.json", "ort-unoptimised.json", "openvino.csv"]


def imported(*arguments: str | Path) -> tuple[dict[str, Any], float]:
    """The workload, and the CPU seconds that it took."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    text = subprocess.run(["dsekit", "import", *arguments], capture_output=True, check=True).stdout
    return json.loads(text), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def operators(workload: dict[str, Any]) -> int:
    return sum(len(node["operators"]) for node in workload["nodes"])


def check(model: Path) -> None:
    profiles = [f"--profile={kind}={model.with_suffix(f'.{kind}')}" for kind in PROFILES]
    workload, seconds = imported(model, "--dim", "batch=1", *profiles)
    macs = sum(node["macs"] for node in workload["nodes"])
    counted = int(model.with_suffix(".macs").read_text())
    print(f"{model.stem}: {operators(workload)} operators in {seconds:.2f} s")
    print(f"  {macs:,.0f} MACs; PyTorch counts {counted:,}")
    for kind in PROFILES:
        unmatched = workload.get("unmatched_ms", {}).get(kind, 0)
        matched = sum(node["latency_ms"][kind] for node in workload["nodes"])
        print(f"  {kind}: {unmatched / (matched + unmatched):.2%} unmatched")


def write_tangle(path: Path, size: int, reach: int) -> None:
    """Each operator multiplies the results of two of the `reach` before it. The unused ones are outputs."""
    random = np.random.default_rng(0)
    reads = [[f"t{random.integers(max(0, step - reach), step)}" for _ in "ab"] for step in range(1, size + 1)]
    nodes = [helper.make_node("MatMul", inputs, [f"t{step}"]) for step, inputs in enumerate(reads, 1)]
    names = ["t0", *sorted({node.output[0] for node in nodes}.difference(*reads))]
    first, *ends = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [64, 64]) for name in names)
    graph = helper.make_graph(nodes, "tangle", [first], ends)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)]), path)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    for count in sorted(folder.glob("*.macs")):
        check(count.with_suffix(".onnx"))
    for size, reach in [(5000, 4), (5000, 100), (20000, 4)]:
        write_tangle(folder / "tangle.onnx", size, reach)
        workload, seconds = imported(folder / "tangle.onnx")
        print(
            f"{size} nodes that read up to {reach} back: {operators(workload)} operators in {seconds:.2f} s"
        )
