"""Sets the designs of CHICO-Agent's Table IV beside the optimum, under the published model."""

import csv
import itertools
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def dsekit(*arguments: str, text: str = "") -> list[Any]:
    command = ["dsekit", *arguments, "--set", "model=published", "--json"]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def readings(notation: str) -> Iterator[dict[str, Any]]:
    """The design with each possible stack, which the table does not give."""
    kinds, mapping, package = notation.split(";")
    chiplets = []
    for kind in kinds.split(", "):
        sizes, _, count = kind.partition(" x")
        array, node, sram = map(int, sizes.split("-"))
        chiplets += [{"array": array, "node": node, "sram_kib": sram}] * int(count or 1)
    order, dataflow, split_k = mapping.split("-")
    style, links, memory = package.split("-")
    lateral = links.split("/")[-1]
    design = {"chiplets": chiplets, "order": int(order), "dataflow": dataflow, "split_k": split_k == "1"}
    design |= {"style": style, "memory": memory, "vertical": links.split("/")[0], "lateral": lateral}
    design["protocol"] = "UCS" if lateral == "RDL" else "UCA"
    for height in range(2, len(chiplets) + 1) if "3D" in style else [0]:
        for stack in itertools.permutations(range(len(chiplets)), height):
            yield design | {"stack": stack}


def cells(problem: str, notation: str, optimum: float) -> str:
    answers = dsekit("evaluate", problem, text="\n".join(map(json.dumps, readings(notation))))
    scores = [answer["metrics"]["score"] for answer in answers if answer["status"] == "ok"]
    return f"{notation.replace(';', '; ')} | " + (f"{min(scores) / optimum:.2f}" if scores else "illegal")


def main() -> None:
    print(
        "| Problem | Optimum | Score | Paper's annealing | Ratio | Paper's agent | Ratio |\n"
        + "| --- " * 7
        + "|"
    )
    for name, *designs in csv.reader(Path(__file__).with_suffix(".csv").read_text().splitlines()[2:]):
        problem = f"crosslayer/{name}"
        with tempfile.TemporaryDirectory() as folder:
            [result] = dsekit("run", problem, "--policy", "exact", "--out", f"{folder}/run")
        [best] = dsekit("evaluate", problem, "--report", text=json.dumps(result["front"][0]["design"]))
        optimum = best["metrics"]["score"]
        notation = "; ".join(part for part in best["report"]["design"].split(" | ") if part[:2] != "UC")
        print(
            f"| {name} | {notation} | {optimum:.2f} |",
            *(f"{cells(problem, each, optimum)} |" for each in designs),
        )


if __name__ == "__main__":
    main()
