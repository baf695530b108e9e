"""`flitwave run --report`, through the program that FLITWAVE_PROGRAM names."""
import base64
import io
import json
import os
import shutil
import signal
import subprocess
import sys
import time

from matplotlib import colormaps, colors
from matplotlib.image import imread

from reading import ROOT, Html, ReportTest, Svg

sys.path.insert(0, str(ROOT / "scripts"))
from flitwave_report import job_plots, run_page, run_plots  # noqa: E402

PROGRAM = os.environ["FLITWAVE_PROGRAM"]
MESH = "{topology: {kind: mesh, shape: [3, 3]}, traffic: {pattern: uniform, load: 0.4}, run: {measure: %d}}"


def shade(share):
    return colors.to_hex(colormaps["viridis"](share))


class RunReport(ReportTest):
    def start(self, scenario, report="r.html", program=PROGRAM, flags=(), **environment):
        (self.folder / "s.yaml").write_text(scenario)
        run = subprocess.Popen([program, "run", "s.yaml", "--json", "r.json", f"--report={report}", *flags],
                               cwd=self.folder, env=os.environ | environment, stdout=subprocess.DEVNULL,
                               stderr=subprocess.PIPE, text=True)
        self.enterContext(run)
        self.addCleanup(run.kill)
        return run

    def finish(self, run, code):
        errors = run.communicate()[1]
        self.assertEqual(run.returncode, code, errors)
        return errors

    def test_a_job_has_a_timeline_and_a_critical_path(self):
        (self.folder / "<j>.goal").write_text(
            "num_ranks 2\nrank 0 {a: calc 589\nb: send 3200b to 1\nb requires a}\n"
            "rank 1 {a: recv 3200b from 0\nb: calc 200\nb requires a}")
        self.finish(self.start("{topology: {kind: mesh, shape: [2]}, traffic: {job: <j>.goal}}"), 0)
        plots = self.folder / "r-plots"
        image = Svg(plots / "job-timeline.svg").root.find(".//{*}image")
        pixels = imread(io.BytesIO(base64.b64decode(image.get("{http://www.w3.org/1999/xlink}href")[22:])))
        # The job takes 589 + (11 + 200) + 200 cycles, in 200 columns of 5.
        rows = [pixels[len(pixels) // 4], pixels[3 * len(pixels) // 4]]
        shown = [[colors.to_hex(row[cycle // 5]) for cycle in (300, 700, 900)] for row in rows]
        computing, sending, waiting = job_plots.STATES.values()
        self.assertCountEqual(shown, [[computing, sending, "#ffffff"], [waiting, waiting, computing]])
        self.assert_close(Svg(plots / "job-timeline.svg").outline("critical-path", "x"), [0, 589, 800, 1000])
        self.assertLessEqual({"789 (78.9%)", "211 (21.1%)", "0 (0.0%)"},
                             set(Svg(plots / "critical-path.svg").texts()))
        self.assertIn(["0", "3", "send of 3,200 bytes to rank 1 with tag 0", "589", "211", "0", "3"],
                      Html(self.folder / "r.html").rows)

    def test_a_copied_program_plots_its_results(self):
        for decoy in ("json.py", "matplotlib.py", "python3"):
            (self.folder / decoy).write_text("raise SystemExit(9)")
            (self.folder / decoy).chmod(0o755)
        name = "-<a> $b"
        self.finish(self.start(MESH % 500, f"{name}.html", shutil.copy(PROGRAM, self.folder),
                               PATH=str(self.folder)), 0)
        results = json.loads((self.folder / "r.json").read_text())
        plots = self.folder / f"{name}-plots"

        heights = Svg(plots / "latency-distribution.svg").outline("histogram", "y")
        self.assertEqual([round(y) for y in heights[1:-1:2]], results["latency_histogram"]["packets"])

        links = results["links"]
        cells = sorted(zip(links["port"], links["from"], links["utilisation"]))
        fills = Svg(plots / "link-utilisation.svg").fills("links")
        self.assertEqual([fill for fill in fills if fill != "none"],
                         [shade(used / max(links["utilisation"])) for _, _, used in cells])

        stalls = Svg(plots / "stalls.svg")
        causes = {cause: count for cause, count in results["stalls"].items() if count}
        self.assertEqual({cause: round(max(stalls.outline(cause, "x"))) for cause in causes},
                         causes)
        self.assertLess({"no output VC", "no credit", "lost the switch"}, set(stalls.texts()))

        page = self.folder / f"{name}.html"
        self.assertIn(["Longest latency (cycles)", str(results["latency"]["max"])], Html(page).rows)
        subprocess.run([ROOT / "scripts/report", self.folder / "r.json"], check=True, capture_output=True)
        self.assertEqual((self.folder / "r.html").read_bytes(), page.read_bytes())

    def test_one_hot_link_shows_among_4096_routers(self):
        links = {"from": list(range(4096)), "port": [1] * 4096, "utilisation": [0.25] * 4096}
        links["utilisation"][1000] = 1.0
        (self.folder / "map.svg").write_bytes(run_plots.utilisation_plot(links, 4096).svg)
        self.assertEqual(Svg(self.folder / "map.svg").fills("links"),
                         [shade(1.0 if column == 1000 // 32 else 0.25) for column in range(128)])

    def test_a_long_tail_is_drawn_on_a_log_scale(self):
        for slowest, label in ((20, "Packets per 10 cycles"), (500, "Packets per 10 cycles (log scale)")):
            starts = list(range(10, slowest + 1, 10))
            (self.folder / "tail.svg").write_bytes(run_plots.latency_plot({
                "scenario": {}, "bounds": {"zero_load_latency": None},
                "latency": {"mean": 15, "p50": 10, "p99": slowest},
                "latency_histogram": {"from": starts, "packets": [1000] + [1] * len(starts[1:])}}).svg)
            self.assertIn(label, Svg(self.folder / "tail.svg").texts())

    def test_fabrics_are_named_in_words(self):
        for name, topology in {"8-cube": {"kind": "hypercube", "dimensions": 8},
                               "8-router torus": {"kind": "torus", "shape": [8]},
                               "4×2 HyperX": {"kind": "hyperx", "shape": [4, 2]},
                               "fat tree": {"kind": "fat_tree"}}.items():
            self.assertEqual(run_page.fabric_name({"topology": topology}), name)

    def test_a_deadlock_is_reported(self):
        self.finish(self.start((ROOT / "scenarios/torus_deadlock.yaml").read_text()), 0)
        page = Html(self.folder / "r.html")
        self.assertIn("Status: deadlock", page.text)
        for wait in json.loads((self.folder / "r.json").read_text())["deadlock"]["cycle"]:
            columns = ("router", "port", "vc", "packet", "waits_for", "output")
            self.assertIn([str(wait[key]) for key in columns], page.rows)

    def test_an_interrupted_run_of_one_router_is_reported(self):
        run = self.start("{topology: {kind: single_router, terminals_per_router: 4}, "
                         "traffic: {pattern: uniform, load: 0.4}, run: {measure: 1000000000}}",
                         flags=["--packets=p.csv"])
        while run.poll() is None and not any(log.stat().st_size for log in self.folder.glob(".p.csv.*")):
            time.sleep(0.01)
        run.send_signal(signal.SIGINT)
        self.finish(run, 130)
        text = Html(self.folder / "r.html").text
        self.assertIn("Status: interrupted", text)
        self.assertIn("no router-to-router links", text)

    def test_a_signal_ends_the_drawing_and_keeps_the_results(self):
        slow = self.folder / "slow"
        slow.write_text('#!/bin/sh\ncase "$3" in *flitwave_report*) touch drawing; sleep 600;; esac\n')
        slow.chmod(0o755)
        run = self.start(MESH % 500, FLITWAVE_PYTHON=str(slow))
        while run.poll() is None and not (self.folder / "drawing").exists():
            time.sleep(0.01)
        run.send_signal(signal.SIGINT)
        self.assertIn("interrupted before the report was drawn", self.finish(run, 130))
        self.assertCountEqual(os.listdir(self.folder), ["drawing", "r.json", "s.yaml", "slow"])

    def test_what_would_stop_the_report_is_found_before_the_run(self):
        bare = self.folder / "bare"
        bare.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')  # -S hides the installed packages
        bare.chmod(0o755)
        (self.folder / "taken-plots").touch()
        for report, python, cause in [
                ("r.html", str(bare), "Install python3-matplotlib"),
                ("r.html", str(self.folder / "absent"), "Install python3-matplotlib"),
                ("absent/r.html", "", "No such file"), ("taken.html", "", "not a writable folder"),
                ("-", "", "needs a file"), (".", "", "needs a file"), ("s.yaml", "", "also the scenario"),
                ("r.json", "", "also another output")]:
            with self.subTest(report=report, python=python):
                self.assertIn(cause, self.finish(self.start(MESH % 10**9, report, FLITWAVE_PYTHON=python), 2))
                self.assertCountEqual(os.listdir(self.folder), ["bare", "s.yaml", "taken-plots"])
