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


def best_score(problem: str, notation: str) -> float | None:
    answers = dsekit("evaluate", problem, text="\n".join(map(json.dumps, readings(notation))))
    return min((answer["metrics"]["score"] for answer in answers if answer["status"] == "ok"), default=None)


def solve(problem: str) -> tuple[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        [result] = dsekit("run", problem, "--policy", "exact", "--out", f"{folder}/run")
    [best] = dsekit("evaluate", problem, "--report", text=json.dumps(result["front"][0]["design"]))
    parts = best["report"]["design"].split(" | ")
    return "; ".join(part for part in parts if not part.startswith("UC")), best["metrics"]["score"]


def main() -> None:
    print("| Problem | Optimum | Score | Paper's annealing | Ratio | Paper's agent | Ratio |")
    print("| --- " * 7 + "|")
    over_printed: dict[str, list[float]] = {"annealing": [], "agent": []}
    for row in csv.DictReader(Path(__file__).with_suffix(".csv").read_text().splitlines()[1:]):
        problem = f"crosslayer/{row['problem']}"
        notation, optimum = solve(problem)
        cells = [row["problem"], notation, f"{optimum:.2f}"]
        for method, ratios in over_printed.items():
            score = best_score(problem, row[method])
            cells += [row[method].replace(";", "; "), f"{score / optimum:.2f}" if score else "illegal"]
            if score:
                ratios.append(score / float(row[f"{method}_cost"]))
        print("|", " | ".join(cells), "|")
    for method, ratios in over_printed.items():
        print(f"{method}, score over Table III's cost:", *(f"{ratio:.1f}" for ratio in sorted(ratios)))


if __name__ == "__main__":
    main()
