"""dsekit pareto."""

import json

from harness import CommandTest

RESULTS = "design,latency,ipc\na,1,2\nb,2,4\nc,2,3\nd,,9\ne,1,2\n"


class Pareto(CommandTest):
    def test_ranks_and_hypervolume_with_a_maximised_column(self):
        table = self.write("results.csv", RESULTS)
        done = self.dsekit("pareto", table, "--max", "IPC", "--reference", "3,-1", "--json")
        result = json.loads(done.stdout)
        self.assertEqual(result["ranks"], [0, 0, 1, None, 0])
        self.assertEqual(result["hypervolume"], 8)
        self.assertIn("1 of 5 rows have no rank", done.stderr)
        self.assertIn("line 5", done.stderr)

    def test_columns_choose_the_objectives_and_their_order(self):
        table = self.write("results.csv", "seed;a;b\n1;0,5;10\n2;1,5;0\n")
        result = self.json("pareto", table, "--columns", "b,a")
        self.assertEqual(
            [(o["column"], o["reference"]) for o in result["objectives"]], [("b", 11), ("a", 1.6)]
        )
        self.assertIn("2 of 2 rows are on the front", self.dsekit("pareto", table, "--columns", "b,a").stdout)

    def test_bad_input_is_refused(self):
        table = self.write("results.csv", RESULTS)
        self.assert_refused("did you mean 'ipc'?", "pareto", table, "--max", "ipx")
        self.assert_refused("2 objectives (latency, ipc)", "pareto", table, "--reference", "1")
        self.assert_refused("must be finite", "pareto", table, "--reference", "nan,1")
        self.assert_refused("is not an objective", "pareto", table, "--max", "design")
        self.assert_refused("line 3: expected a number", "pareto", self.write("t.csv", "a,b\n1,2\n3,4x\n"))
        self.assert_refused("no row has a number", "pareto", self.write("t.csv", "a,b\n1,\n,2\n"))
        self.assert_refused("cannot read", "pareto", "absent.csv")

    def test_the_reference_values(self):
        for case in json.loads(self.shared("reference/hypervolume-values.json").read_text())["cases"]:
            with self.subTest(case["name"]):
                rows = [[f"f{k}" for k in range(case["objectives"])], *case["points"]]
                table = self.write("points.csv", "".join(",".join(map(str, row)) + "\n" for row in rows))
                result = self.json("pareto", table, "--reference", ",".join(map(str, case["reference"])))
                self.assertEqual(result["ranks"], case["ranks"])
                self.assertAlmostEqual(
                    result["hypervolume"], case["hypervolume"], delta=1e-10 * case["hypervolume"]
                )
