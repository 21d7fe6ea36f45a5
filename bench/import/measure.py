"""Profiles each ONNX model in a folder with ONNX Runtime and with OpenVINO's benchmark_app, on one thread."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime as ort

LEVELS = {
    "ort": ort.GraphOptimizationLevel.ORT_ENABLE_ALL,
    "ort-unoptimised": ort.GraphOptimizationLevel.ORT_DISABLE_ALL,
}


def profile(model: Path) -> None:
    for name, level in LEVELS.items():
        options = ort.SessionOptions()
        options.enable_profiling = True
        options.profile_file_prefix = str(model.with_suffix(""))
        options.intra_op_num_threads = 1
        options.graph_optimization_level = level
        session = ort.InferenceSession(model, options)
        (features,) = session.get_inputs()
        shape = [1, *features.shape[1:]]
        for _ in range(4):
            session.run(None, {features.name: np.ones(shape, np.float32)})
        Path(session.end_profiling()).rename(model.with_suffix(f".{name}.json"))

    flags = "-hint none -nthreads 1 -nstreams 1 -api sync -niter 3 -report_type average_counters"
    subprocess.run(
        ["benchmark_app", "-m", model, "-shape", str(shape), "-report_folder", model.parent, *flags.split()],
        env=os.environ | {"CI": "true"},  # turns OpenVINO's usage reports off
        stdout=subprocess.DEVNULL,
        check=True,
    )
    (model.parent / "benchmark_average_counters_report.csv").rename(model.with_suffix(".openvino.csv"))


if __name__ == "__main__":
    ort.disable_telemetry_events()
    for count in sorted(Path(sys.argv[1]).glob("*.macs")):
        if not count.with_suffix(".openvino.csv").exists():
            profile(count.with_suffix(".onnx"))
