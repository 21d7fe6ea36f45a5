"""dsekit's protocol for outside optimizers, as the adapters beside this file use it."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

Message = dict[str, Any]


@dataclass
class Axis:
    """A parameter as a number from low to high. A listed value stands as its place in the list."""

    low: float
    high: float
    integer: bool
    log: bool = False
    ordered: bool = True
    values: list[Any] | range | None = None

    @staticmethod
    def of(declared: Message) -> "Axis":
        if "min" in declared and "step" not in declared:
            return Axis(declared["min"], declared["max"], "integer" in declared, "log" in declared)
        values = declared.get("values") or declared.get("choices")
        values = values or range(declared["min"], declared["max"] + 1, declared["step"])
        return Axis(0, len(values) - 1, True, ordered="choices" not in declared, values=values)

    def value(self, number: float) -> Any:
        number = min(max(number, self.low), self.high)
        if self.values:
            return self.values[round(number)]
        return round(number) if self.integer else float(number)

    def number(self, value: Any) -> Any:
        return self.values.index(value) if self.values else value


class Optimizer(Protocol):
    def ask(self) -> tuple[int, dict[str, float]] | None:
        """An id and a number for each axis, or None until more results have come."""

    def tell(self, result: Message, numbers: dict[str, float]) -> None:
        """`numbers` are those of the design that was evaluated, less any that do not apply."""


def serve(make: Callable[[Message, dict[str, Axis]], Optimizer]) -> None:
    """Answers dsekit until it ends the input. What a library prints goes to standard error."""
    answers, sys.stdout = sys.stdout, sys.stderr
    print(json.dumps({"protocol": 1}), file=answers, flush=True)
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "start":
            axes = {path: Axis.of(declared) for path, declared in message["parameters"].items()}
            optimizer = make(message, axes)
        elif message["type"] == "tell":
            optimizer.tell(message, {path: axes[path].number(v) for path, v in message["design"].items()})
        elif message["type"] == "ask":
            proposals: list[Message] = []
            while len(proposals) < message["count"] and (asked := optimizer.ask()):
                design = {path: axes[path].value(number) for path, number in asked[1].items()}
                proposals.append({"id": asked[0], "design": design})
            print(json.dumps({"proposals": proposals}), file=answers, flush=True)


def population_for(budget: int) -> int:
    """That of dsekit's nsga2. The libraries' own 50 or 100 would spend a small budget on random designs."""
    return min(max(budget // 10, 8), 100)
