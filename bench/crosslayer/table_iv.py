"""Sets the designs of CHICO-Agent's Table IV beside the optimum, under the published model."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

VALUES = Path(os.environ.get("DSEKIT_SHARED", "../shared")) / "reference/crosslayer-values.json"
PROFILES = ["automotive", "balance", "mobile", "wearables"]


def dsekit(*arguments: str, design: object = None) -> Any:
    command = ["dsekit", *arguments, "--set", "model=published", "--json"]
    done = subprocess.run(command, input=json.dumps(design), capture_output=True, text=True, check=True)
    return json.loads(done.stdout)


def design_of(record: dict[str, Any]) -> dict[str, Any]:
    order, dataflow, split_k = record["mapping"].split("-")
    keys = ["array", "node", "sram_kib"]
    chiplets = [dict(zip(keys, map(int, text.split("-")), strict=True)) for text in record["chiplets"]]
    package = {key: record[key] for key in ["style", "stack", "vertical", "lateral", "protocol", "memory"]}
    return {
        "chiplets": chiplets,
        "order": int(order),
        "dataflow": dataflow,
        "split_k": split_k == "1",
    } | package


def cell(problem: str, design: dict[str, Any], optimum: float | None = None) -> str:
    answer = dsekit("evaluate", problem, "--report", design=design)
    if answer["status"] != "ok":
        return "illegal | "
    score = answer["metrics"]["score"]
    notation = "; ".join(answer["report"]["design"].split(" | ")[:3])
    return f"{notation} | " + (f"{score / optimum:.2f}" if optimum else f"{score:.2f}")


def main() -> None:
    if not VALUES.exists():
        print(f"skipped: no {VALUES}")
        return
    papers = {
        (record["workload"], entry["profile"], entry["method"]): design_of(record)
        for record in json.loads(VALUES.read_text())["designs"]
        for entry in record.get("paper", [])
    }
    print("| Problem | Optimum | Score | Annealing | Ratio | Agent | Ratio |\n" + "| --- " * 7 + "|")
    for workload in range(1, 7):
        for profile in PROFILES:
            problem = f"crosslayer/wl{workload}-{profile}"
            with tempfile.TemporaryDirectory() as folder:
                [best] = dsekit("run", problem, "--policy", "exact", "--out", f"{folder}/run")["front"]
            optimum = best["metrics"]["score"]
            others = [cell(problem, papers[workload, profile, method], optimum) for method in ["SA", "agent"]]
            print(f"| wl{workload}-{profile} | {cell(problem, best['design'])} | {' | '.join(others)} |")


if __name__ == "__main__":
    main()
