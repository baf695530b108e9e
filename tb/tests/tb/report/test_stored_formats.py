"""What the program of commit 1ad8a49 wrote, kept in released/, still opens and still repeats.

Never remake those files. They are from `run --json` and `sweep --vary traffic.load=0.1,0.3`, less the report.
"""
import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from reading import ROOT, Html, ReportTest, Svg

sys.path.insert(0, str(ROOT / "scripts"))
from flitwave_report.stored import flatten  # noqa: E402

PROGRAM = os.environ["FLITWAVE_PROGRAM"]
RELEASED = Path(__file__).with_name("released")


def read_json(path):
    return json.loads(path.read_text())


def read_rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


class StoredFormats(ReportTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(RELEASED, self.folder, dirs_exist_ok=True)
        self.results = read_json(RELEASED / "results.json")
        self.sweep = read_json(RELEASED / "sweep/sweep.json")

    def succeed(self, *command):
        run = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stderr)
        return run.stdout

    def assert_keeps(self, new, old):
        """Keys may be added, and only the version may change."""
        kept = {key: value for key, value in flatten(old).items() if key != "version"}
        self.assertEqual({key: value for key, value in flatten(new).items() if key in kept}, kept)

    def test_a_stored_scenario_gives_its_results_again(self):
        (self.folder / "s.json").write_text(json.dumps(self.results["scenario"]))
        again = json.loads(self.succeed(PROGRAM, "run", "s.json", "--json", "-"))
        self.assertEqual(again["fingerprint"], self.results["fingerprint"])
        self.assert_keeps(again, self.results)

    def test_a_stored_sweep_is_taken_up_and_gives_its_rows_again(self):
        (self.folder / "mesh.yaml").write_text(json.dumps(self.sweep["scenario"]))
        self.succeed(PROGRAM, *self.sweep["command"].split()[1:])
        again = read_json(self.folder / "sweep/sweep.json")
        for new, old in zip(again["points"], self.sweep["points"], strict=True):
            self.assert_keeps(new, old)
        self.assert_keeps(again | {"points": None}, self.sweep | {"points": None})
        for new, old in zip(*(read_rows(top / "sweep/results.csv") for top in (self.folder, RELEASED)),
                            strict=True):
            self.assert_keeps(new, old)
        for point in RELEASED.glob("sweep/points/*"):
            self.assertEqual((self.folder / point.relative_to(RELEASED)).read_bytes(), point.read_bytes())

    def test_stored_results_are_drawn(self):
        self.succeed(ROOT / "scripts/report", "results.json")
        page = Html(self.folder / "results.html")
        self.assertIn(["Longest latency (cycles)", str(self.results["latency"]["max"])], page.rows)
        plots = self.folder / "results-plots"
        self.assertCountEqual([plot.stem for plot in plots.iterdir()],
                              ["latency-distribution", "link-utilisation", "stalls", "stalls-by-router"])
        heights = Svg(plots / "latency-distribution.svg").outline("histogram", "y")
        self.assertEqual([round(y) for y in heights[1:-1:2]], self.results["latency_histogram"]["packets"])

    def test_the_reason_and_the_window_are_shown_where_results_have_them(self):
        self.results["scenario"]["run"] |= {"warmup": "auto", "measure": "auto"}
        (self.folder / "new.json").write_text(json.dumps(self.results | {
            "status": "unsettled", "reason": "flow <a> grows", "window": {"from": 4000, "to": 24000}}))
        self.succeed(ROOT / "scripts/report", "new.json")
        page = Html(self.folder / "new.html")
        for words in ("not to be trusted", "Reason: flow <a> grows.", "20,000 cycles, from cycle 4,000"):
            self.assertIn(words, page.text)
        self.assertIn(["run.measure", "auto"], page.rows)

    def test_a_stored_sweep_is_drawn(self):
        self.succeed(ROOT / "scripts/report", "sweep")
        self.assertIn(self.sweep["command"], Html(self.folder / "sweep/report.html").text)
        for plot, key in (("latency", "latency.mean"), ("tail-latency", "latency.p99")):
            self.assert_close(Svg(self.folder / f"sweep/plots/{plot}.svg").markers("series-0"),
                              [(point["traffic.load"], point[key]) for point in self.sweep["points"]])
