"""Input past the limits of docs/formats.md is refused, and input within them is taken, under a cap on memory
and time."""

import json
import resource

from harness import CommandTest


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


class Limits(CommandTest):
    def dsekit(self, *arguments, **options):
        done = super().dsekit(*arguments, preexec_fn=capped, **options)
        self.assertLess(len(done.stderr), 5000)
        return done

    def study(self, parameters, **keys):
        return self.write("study.json", {"parameters": parameters, **keys})

    def evaluated_by(self, command, **keys):
        study = self.study({"a": [1, 2]}, evaluator={"command": command, **keys})
        options = {"input": '{"a": 1}\n', "env": {"PATH": "/usr/bin:/bin", "TMPDIR": self.folder}}
        return json.loads(self.dsekit("evaluate", study, **options).stdout)

    def test_an_endless_file(self):
        for command in ("pareto", "describe"):
            self.assert_refused("/dev/zero has more than 256 MiB", command, "/dev/zero")

    def test_a_huge_file_is_refused_unread(self):
        with self.write("huge.csv", "a,b\n").open("a") as sparse:
            sparse.truncate(3 << 30)
        self.assert_refused("huge.csv has more than 2048 MiB", "pareto", "huge.csv")

    def test_an_endless_line(self):
        for command in ("evaluate", "mcp"):
            with open("/dev/zero") as zeros:
                self.assert_refused("line 1 is longer than 64 MiB", command, "synthetic/branin", stdin=zeros)

    def test_deep_nesting(self):
        self.assert_refused("nested more than 64 deep", "describe", self.write("deep.json", "[" * 10**6))
        for rule in ("(" * 10**6, "-" * 10**6, "not " * 10**6, "a" + "//1" * 10**6):
            self.assert_refused("nested more than 64 deep", "describe", self.study({"a": [1]}, rules=rule))

    def test_an_expression_that_multiplies(self):
        rule = "(" * 30 + "a" + " in [1, 2, 3, 4])" * 30
        self.assert_refused("too large", "describe", self.study({"a": [1]}, rules=rule))

    def test_huge_spaces_in_few_words(self):
        fine = {"min": 0, "max": 1, "step": 2e-5}
        many = {"each": [1, 2], "length": 60_000}
        for words, parameters in [
            ("more than 100000 values", {"a": {"min": 0, "max": 1, "step": 1e-12}}),
            ("more than 100000 parameters", {"a": {"each": [1, 2], "length": 2**63}}),
            ("more than 100000 parameters", {"a": {"each": many, "length": {"min": 1, "max": 60_000}}}),
            ("more than 100000 parameters", {f"a{i}": many for i in range(1000)}),
            ("more than 16 MiB", {"a": {"each": fine, "length": 50_000}}),
            ("more than 16 MiB", {f"a{i}": fine for i in range(3000)}),
            ("more than 16 MiB", {"a" * 100_000: many}),
        ]:
            self.assert_refused(words, "describe", self.study(parameters))

    def test_a_long_chain_of_conditions_is_taken(self):
        chain = {f"a{i}": {"values": [0, 1], "when": f"a{i + 1} == 1"} for i in range(50_000)}
        study = self.study({**chain, "a50000": [0, 1]})
        batch = self.dsekit("ask", study, "--policy", "random", "--count", 1, "--out", "run").stdout
        self.assertTrue(batch.startswith("trial,a50000,a49999,"))

    def test_long_words_are_not_quoted_whole(self):
        study = self.study({"a" * 100_000: [1]}, rules="b" * 100_000 + " > 1")
        self.assert_refused("unknown parameter", "describe", study)
        table = self.write("t.csv", "a,b\n1,2\n3,4\n5," + "x" * 10**6)
        self.assert_refused("t.csv: line 4: expected a number", "pareto", table)

    def test_wide_tables(self):
        def table(columns, rows):
            return self.write("t.csv", ",".join(f"c{i}" for i in range(columns)) + "\n" + "1\n" * rows)

        self.assert_refused("line 1: 20000 columns; a table has at most 16384", "pareto", table(20_000, 1))
        self.assert_refused("at most 250000000 cells", "pareto", table(10_000, 100_000))

    def test_huge_topologies(self):
        sizes = ["ArrayHeight", "ArrayWidth", "IfmapSramSz", "FilterSramSz", "OfmapSramSz", "Bandwidth"]
        config = self.write("a.cfg", "=4\n".join([*sizes, "Dataflow=ws\nInterfaceBandwidth=USER"]))
        for words, layers in [
            ("more than 1000000 layers", "DP,8,8,3,3,100000,1,1\n" * 1000),
            ("folds and refills", "big,200000,200000,200000\n"),
        ]:
            self.assert_refused(words, "systolic", self.write("t.csv", layers), "--config", config)

    def test_a_command_that_never_stops_printing(self):
        self.assertEqual(self.evaluated_by(["yes"], timeout_s=0.5)["status"], "timeout")
        [log] = self.folder.rglob("stdout.log")
        self.assertLessEqual(log.stat().st_size, 32 << 20)

    def test_a_command_that_prints_too_much(self):
        numbers = self.write("out.json", {f"m{i}": i for i in range(300_000)})
        self.assertIn("more than 10000 metrics", self.evaluated_by(["cat", str(numbers)])["reason"])
        picked = self.evaluated_by(["cat", str(numbers)], metrics={"last": {"key": "m299999"}})
        self.assertEqual(picked["metrics"], {"last": 299_999})
        deep = '{"t": 1, "report": ' + "[" * 63 + "]" * 63 + "}"
        answer = self.evaluated_by(["cat", str(self.write("out.json", deep))])
        self.assertIn("nested more than 24 deep", answer["reason"])
