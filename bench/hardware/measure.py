"""Searches mappings of GoogLeNet onto two pinned cores, and measures the winners again."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

import googlenet

UNITS = {"core0": {"device": "CPU", "core": 0}, "core1": {"device": "CPU", "core": 1}}
ROUNDS = 3


def dsekit(*arguments: object, designs: list[Any] | None = None) -> list[Any]:
    lines = "".join(json.dumps(design) + "\n" for design in designs or [])
    done = subprocess.run(["dsekit", *map(str, arguments)], input=lines, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return [json.loads(line) for line in done.stdout.splitlines()]


def latency(result: Any) -> float:
    return float(result["metrics"]["latency_ms"])


def evaluate(folder: Path, study: dict[str, Any], designs: list[Any], rounds: int = 1) -> list[float]:
    """Each design's median over rounds that go through them all."""
    (folder / "evaluate.json").write_text(json.dumps(study))
    results = dsekit("evaluate", folder / "evaluate.json", designs=designs * rounds)
    return [median(map(latency, results[i :: len(designs)])) for i in range(len(designs))]


def search(folder: Path, study: dict[str, Any], policy: str, budget: int, seed: int) -> list[Any]:
    run = folder / f"{policy.split(':')[0]}-{seed}"
    (folder / "study.json").write_text(json.dumps(study))
    options = ["--policy", policy, "--budget", budget, "--seed", seed, "--out", run, "--json"]
    dsekit("run", folder / "study.json", *options)
    study.setdefault("profile", run.name)  # every search has the priors of the first
    return dsekit("export", run, "--format", "jsonl")


def simulation(run: Path) -> dict[str, Any]:
    """A simulated study that knows the priors alone: no contention and no transfer delays."""
    header = json.loads((run / "journal.jsonl").read_text().partition("\n")[0])
    profile = header["host"]["settings"]["profile"]
    for block, node in enumerate(profile["workload"]["nodes"]):
        node["latency_ms"] = {name: unit["latency_ms"][block] for name, unit in profile["units"].items()}
    platform = {"units": [{"name": name, "power_w": 1} for name in UNITS]}
    return {"domain": "soc", "workload": profile["workload"], "platform": platform}


def unsplit(folder: Path, study: dict[str, Any]) -> list[float]:
    """The model as one block, on one thread and on two."""
    units = {"cpu": {"device": "CPU", "settings": [{"cores": 2}, {"cores": 1}]}}
    whole = {key: value for key, value in study.items() if key != "profile"} | {"blocks": 1, "units": units}
    (folder / "whole.json").write_text(json.dumps(whole))
    [run] = dsekit("run", folder / "whole.json", "--budget", 1, "--out", folder / "whole", "--json")
    designs = [run["front"][0]["design"] | {"settings": {"cpu": {"cores": cores}}} for cores in (1, 2)]
    return evaluate(folder, whole | {"profile": "whole"}, designs, ROUNDS)


def measure(folder: Path, options: argparse.Namespace) -> None:
    googlenet.save(folder / "googlenet.onnx")
    study: dict[str, Any] = {"domain": "soc-hardware", "model": "googlenet.onnx", "units": UNITS}
    study |= {"dimensions": {"batch": 1}, "blocks": options.blocks, "runs": options.runs, "energy": False}
    budget = options.budget
    winners: dict[str, list[Any]] = {}
    every_trial = []
    for seed in range(1, options.seeds + 1):
        guided = search(folder, study, "guided", budget, seed)
        nsga2 = search(folder, study, "nsga2:population=8", 2 * budget, seed)
        every_trial += guided + nsga2
        if seed == 1:
            winners = {f"all on {name}": [trial] for name, trial in zip(UNITS, guided, strict=False)}
        for policy, trials in ("guided", guided), ("nsga2", nsga2[:budget]), ("nsga2", nsga2):
            winners.setdefault(f"{policy}, {len(trials)} evaluations", []).append(min(trials, key=latency))

    simulated = simulation(folder / study["profile"])
    designs = [trial["design"] for trials in winners.values() for trial in trials]
    afresh = iter(evaluate(folder, study, designs, ROUNDS))
    predicted = iter(evaluate(folder, simulated, designs))
    print(f"GoogLeNet in {len(designs[0]['mapping'])} blocks; latency in ms, for each seed")
    print(f"{'':26}{'in the search':22}{'measured again':22}simulated")
    for name, trials in winners.items():
        figures = [[latency(t) for t in trials], *([next(f) for _ in trials] for f in (afresh, predicted))]
        print(f"{name:26}" + "".join(f"{' '.join(f'{ms:.2f}' for ms in each):22}" for each in figures))
    print("unsplit, on one thread and on two: {:.2f} {:.2f}".format(*unsplit(folder, study)))

    predictions = evaluate(folder, simulated, [trial["design"] for trial in every_trial])
    errors = sorted(ms / latency(trial) - 1 for ms, trial in zip(predictions, every_trial, strict=True))
    spread = f"{errors[0]:+.1%} to {errors[-1]:+.1%}"
    print(f"simulated over measured, in {len(errors)} trials: median {median(errors):+.1%}, from {spread}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option, default in {"seeds": 3, "budget": 12, "blocks": 46, "runs": 50}.items():
        parser.add_argument(f"--{option}", type=int, default=default)
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), parser.parse_args())
