#!/usr/bin/env python3
"""A small set-associative cache with LRU replacement, on made-up traces. Its costs are illustrative."""

import argparse
import json
import math
import random

LINE_BYTES = 64


def addresses(workload: str, seed: int) -> list[int]:
    if workload == "matrix":  # the columns of a 96 x 256 matrix of doubles
        return [8 * (256 * row + column) for column in range(256) for row in range(96)]
    draw = random.Random(seed)  # a hash table in which a few keys are hot
    return [LINE_BYTES * (int(4096 * draw.random() ** 4) * 40503 % 65536) for _ in range(25_000)]


def miss_rate(trace: list[int], kib: int, ways: int, degree: int) -> float:
    sets: list[dict[int, None]] = [{} for _ in range(kib * 1024 // LINE_BYTES // ways)]

    def touch(line: int) -> bool:
        held = sets[line % len(sets)]
        hit = line in held
        held.pop(line, None)
        held[line] = None
        if len(held) > ways:
            del held[next(iter(held))]
        return hit

    misses = 0
    for address in trace:
        if not touch(address // LINE_BYTES):
            misses += 1
            for ahead in range(degree):
                touch(address // LINE_BYTES + ahead + 1)
    return misses / len(trace)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kib", type=int, required=True)
    parser.add_argument("--ways", type=int, required=True)
    parser.add_argument("--degree", type=int, default=0, help="lines to prefetch after a miss")
    parser.add_argument("--workload", choices=["matrix", "lookup"], required=True)
    parser.add_argument("--seed", type=int, default=1)
    cache = parser.parse_args()

    missed = miss_rate(addresses(cache.workload, cache.seed), cache.kib, cache.ways, cache.degree)
    access_ns = 0.5 + 0.05 * math.sqrt(cache.kib) + 0.04 * cache.ways + 60 * missed
    area_mm2 = 0.004 * cache.kib * (1 + 0.03 * cache.ways) + 0.01 * cache.degree
    print(json.dumps({"access_ns": access_ns, "area_mm2": area_mm2}))


if __name__ == "__main__":
    main()
