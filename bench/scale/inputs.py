"""Writes seeded inputs of any size into the working folder. Each function returns its file's name."""

import functools
import json
import random
from pathlib import Path


def written(name: str, content: object) -> str:
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content))
    return name


@functools.cache
def graph_study(size: int) -> str:
    """A SoC workload in which each node reads up to two of the twelve before it."""
    rng = random.Random(size)
    nodes = [
        {"name": f"n{i}", "macs": int(10 ** rng.uniform(6, 9)), "output_bytes": int(10 ** rng.uniform(3, 6))}
        for i in range(size)
    ]
    edges = [
        {"from": f"n{source}", "to": f"n{i}", "bytes": nodes[source]["output_bytes"]}
        for i in range(1, size)
        for source in {rng.randrange(max(0, i - 12), i) for _ in range(2)}
    ]
    workload = written(f"graph{size}.json", {"nodes": nodes, "edges": edges})
    return written(f"soc{size}.json", {"domain": "soc", "workload": workload})


@functools.cache
def table(rows: int) -> str:
    """A random part of a grid of 10^8 designs, so that a step from a row seldom lands on another."""
    rng = random.Random(rows)
    lines = ["a,b,c,d,e,f,g,h,time,area"]
    for number in rng.sample(range(10**8), rows):
        digits = [int(digit) for digit in f"{number:08}"]
        time = sum((digit - 3 - i % 4) ** 2 for i, digit in enumerate(digits)) + rng.random()
        lines.append(f"{','.join(map(str, digits))},{time:.4f},{sum(digits) + rng.random():.4f}")
    return written(f"table{rows}.csv", "\n".join(lines))


def table_study(rows: int) -> str:
    goal = {"time": "min", "area": "min"}
    study = {"parameters": list("abcdefgh"), "objectives": goal, "evaluator": {"table": table(rows)}}
    return written(f"table{rows}.json", study)


def function_study(function: str, **settings: int) -> str:
    name = f"{function}-{'-'.join(map(str, settings.values()))}.json"
    return written(name, {"domain": "synthetic", "function": function, **settings})


def layers(count: int) -> list[dict[str, int]]:
    rng = random.Random(count)
    return [{side: rng.randrange(32, 2048) for side in "mnk"} for _ in range(count)]


def package_study(count: int) -> str:
    return written(f"package{count}.json", {"domain": "crosslayer", "workload": layers(count)})


def topology(count: int) -> str:
    rows = [f"layer{i},{each['m']},{each['n']},{each['k']}," for i, each in enumerate(layers(count))]
    return written(f"topology{count}.csv", "\n".join(["Layer,M,N,K,", *rows]))


def batch_study() -> str:
    parameters = {f"x{i}": {"min": 0, "max": 1} for i in range(10)}
    return written("batch.json", {"parameters": parameters, "objectives": {"y": "min"}})
