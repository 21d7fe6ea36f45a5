#!/usr/bin/env python3
"""The least that an outside optimizer does. It draws one parameter of the best design so far afresh."""

import json
import random
import sys
from typing import Any


def draw(declared: dict[str, Any]) -> Any:
    if "min" not in declared:
        return random.choice(declared.get("values") or declared["choices"])
    if declared.get("integer"):
        return random.randrange(declared["min"], declared["max"] + 1, declared.get("step", 1))
    return random.uniform(declared["min"], declared["max"])


print(json.dumps({"protocol": 1}), flush=True)
best: dict[str, Any] = {"design": {}, "costs": [float("inf")]}
for number, line in enumerate(sys.stdin):
    message = json.loads(line)
    if message["type"] == "start":
        random.seed(message["seed"])
        parameters = message["parameters"]
    elif message["type"] == "tell":
        if message["status"] == "ok" and message["costs"] < best["costs"]:
            best = message
    elif message["type"] == "ask":
        design = {path: draw(declared) for path, declared in parameters.items()} | best["design"]
        changed = random.choice(list(parameters))
        design[changed] = draw(parameters[changed])
        print(json.dumps({"proposals": [{"id": number, "design": design}]}), flush=True)
