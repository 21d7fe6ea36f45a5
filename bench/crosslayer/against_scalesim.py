"""Runs random layers through SCALE-Sim 2.0.2 and `dsekit systolic`, and compares counts and CPU time."""

import contextlib
import io
import json
import random
import resource
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from scalesim.scale_config import scale_config
from scalesim.single_layer_sim import single_layer_sim
from scalesim.topology_utils import topologies

ACCESSES = [
    f"{memory}_{what}"
    for memory in ["sram", "dram"]
    for what in ["ifmap_reads", "filter_reads", "ofmap_writes"]
]
HEADER = "Layer name, IFMAP Height, IFMAP Width, Filter Height, Filter Width, Channels, Num Filter, Strides,"


def config_text(rows: int, columns: int, kib: int, dataflow: str, bandwidth: int | None) -> str:
    buffers = "".join(
        f"{name}SramSzkB: {kib}\n{name}Offset: {10_000_000 * i}\n"
        for i, name in enumerate(["Ifmap", "Filter", "Ofmap"])
    )
    return (
        f"[general]\nrun_name = bench\n[architecture_presets]\nArrayHeight: {rows}\nArrayWidth: {columns}\n"
        f"{buffers}Dataflow: {dataflow}\nBandwidth: {bandwidth or 1}\n"
        f"[run_presets]\nInterfaceBandwidth: {'USER' if bandwidth else 'CALC'}\n"
    )


def scalesim_counts(topology: Path, config: Path) -> dict[str, int]:
    settings, layers, simulator = scale_config(), topologies(), single_layer_sim()
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        settings.read_conf_file(str(config))
        layers.load_arrays(topofile=str(topology))
        simulator.set_params(layer_id=0, config_obj=settings, topology_obj=layers, verbose=False)
        simulator.run()
    values = simulator.get_compute_report_items()[:2] + simulator.get_detail_report_items()[2::3]
    return dict(zip(["total_cycles", "stall_cycles", *ACCESSES], map(int, values), strict=True))


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compare(folder: Path, sizes: list[int], config: str) -> dict[str, Any]:
    topology, settings = folder / "net.csv", folder / "array.cfg"
    topology.write_text(f"{HEADER}\nlayer,{','.join(map(str, sizes))},\n")
    settings.write_text(config)
    start = time.process_time()
    theirs = scalesim_counts(topology, settings)
    their_seconds = time.process_time() - start
    start = children_seconds()
    output = subprocess.check_output(["dsekit", "systolic", topology, "--config", settings, "--json"])
    [ours] = json.loads(output)["layers"]
    differing = {key: (ours[key], value) for key, value in theirs.items() if ours[key] != value}
    if differing and ours["exact"]:
        print("differs:", sizes, config.split(), differing)
    return {
        "exact": ours["exact"],
        "equal": not differing,
        "theirs": their_seconds,
        "ours": children_seconds() - start,
    }


def random_case(rng: random.Random, is_product: bool) -> tuple[list[int], str]:
    m, k, n = (rng.randint(8, 120) for _ in range(3))
    window = rng.choice([1, 3, 5])
    image = [
        rng.randint(6, 18),
        rng.randint(6, 18),
        window,
        window,
        rng.randint(1, 10),
        rng.randint(4, 40),
        rng.choice([1, 1, 2, 3]),
    ]
    rows, columns = rng.choice([8, 12, 16, 32]), rng.choice([8, 12, 16, 32])
    memory = rng.choice([2, 8, 64]), rng.choice(["os", "ws", "is"]), rng.choice([None, rng.randint(2, 40)])
    return [m, k, 1, k, 1, n, 1] if is_product else image, config_text(rows, columns, *memory)


def main() -> None:
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for kind in ["products", "convolutions"]:
            runs = [compare(folder, *random_case(rng, kind == "products")) for _ in range(100)]
            exact = [run["equal"] for run in runs if run["exact"]]
            print(f"{kind}: {len(exact)} of {len(runs)} marked exact, {sum(exact)} of them equal")
        large = compare(folder, [197, 768, 1, 768, 1, 768, 1], config_text(64, 64, 256, "os", 51))
        print(
            f"197x768x768 on 64x64 with stalls: equal {large['equal']}, SCALE-Sim {large['theirs']:.2f} s, "
            f"dsekit {1000 * large['ours']:.1f} ms, {large['theirs'] / large['ours']:.0f} times less"
        )


if __name__ == "__main__":
    main()
