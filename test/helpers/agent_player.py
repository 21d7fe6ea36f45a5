"""A script for LlmServer that plays every agent. It knows nothing of hardware: it calls tools in turn,
and answers with random edits. Its replies depend only on the request."""

import json
import random
import re

from llm_server import Say


class Player:
    def __init__(self, parameters, tool_calls=lambda agent: 2):
        """`parameters` are those of `dsekit describe --json`."""
        self.parameters = {path: slot for path, slot in parameters.items() if "when" not in slot}
        self.tool_calls = tool_calls

    def __call__(self, call):
        rng = random.Random(call.turns[0]["text"] + str(len(call.turns)))
        made = sum(len(turn["calls"]) for turn in call.turns)
        trial = re.search(r"trial (\d+)", call.turns[0]["text"])
        filler = Filler(self.parameters, rng, int(trial[1]) if trial else -1, call.text)
        if "evaluate" in call.tools and made < 2:
            return Say(calls=[("evaluate", filler.fill(call.tools["evaluate"]))])
        tools = [name for name in call.tools if name not in ("evaluate", "select_analysis_base")]
        closed = "No more tool calls" in call.turns[-1]["text"]
        if tools and trial and not closed and made < self.tool_calls(call.system):
            name = sorted(tools, reverse=True)[made % len(tools)]
            arguments = filler.fill(call.tools[name])
            if "trial" in call.tools[name]["properties"] and made >= len(tools):
                arguments["trial"] = (made // len(tools) - 1) % (int(trial[1]) + 1)
            return Say(calls=[(name, arguments)])
        return Say(filler.fill(json.loads(call.system.rpartition("this schema:\n")[2])))


class Filler:
    """Makes up a value for a JSON Schema."""

    def __init__(self, parameters, rng, trial, heard):
        self.parameters, self.rng, self.trial, self.heard = parameters, rng, trial, heard

    def edit(self):
        path, slot = self.rng.choice(list(self.parameters.items()))
        if "min" not in slot:
            return {"path": path, "value": self.rng.choice(slot.get("values") or slot["choices"])}
        draw = self.rng.randint if slot.get("integer") else self.rng.uniform
        return {"path": path, "value": draw(slot["min"], slot["max"])}

    def fill(self, schema, name=""):
        if name in ("edits", "actions"):
            return [self.edit(), self.edit()]
        if name in ("base", "trial", "analysis_base"):
            return self.trial
        if name == "restrict":
            return []
        if name == "path":
            return self.edit()["path"]
        if name == "node":
            return self.rng.choice([path for path in self.parameters if "mapping." in path]).partition(".")[2]
        if name == "layer":
            return self.rng.choice(re.findall(r"\bffn\w*\.\d+", self.heard) or ["ffn1.0"])
        if name == "changes":
            return [{"parameter": "dram_gbps", "value": self.rng.choice([16, 32, 64])}]
        if "enum" in schema:
            return self.rng.choice(schema["enum"])
        if schema["type"] == "object":
            return {key: self.fill(schema["properties"][key], key) for key in schema["required"]}
        if schema["type"] == "array":
            return [self.fill(schema["items"]) for _ in range(3)]
        return (
            f"some words on the {name}, as many as a model might write" if schema["type"] == "string" else 1
        )
