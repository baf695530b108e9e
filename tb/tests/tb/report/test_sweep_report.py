"""The report of a sweep, drawn by scripts/report from points made up here."""
import contextlib
import io
import json
import os
import shutil
import signal
import subprocess
import sys
from unittest import mock

from reading import ROOT, Html, ReportTest, Svg

sys.path.insert(0, str(ROOT / "scripts"))
from flitwave_report import cli  # noqa: E402
from flitwave_report.figure import GREY  # noqa: E402

LOAD, ROUTING = "traffic.load", "routing.algorithm"


def point(settings, latency, status="ok", **more):
    return settings | {"status": status, "latency.mean": latency} | {
        key.replace("__", "."): value for key, value in more.items()}


class SweepReport(ReportTest):
    def store(self, varied, points, name="a.yaml"):
        (self.folder / "sweep.json").write_text(json.dumps({
            "format": 1, "version": "1.2", "name": name, "command": f"flitwave sweep {name}",
            "varied": varied, "saturation": False, "scenario": {"name": name}, "points": points}))

    def draw(self, *sweep):
        self.store(*sweep)
        return Html(cli.draw(self.folder, None, None))

    def plot(self, name):
        return Svg(self.folder / "plots" / f"{name}.svg")

    def plot_names(self):
        return sorted(path.stem for path in (self.folder / "plots").iterdir())

    def script(self, *arguments):
        return subprocess.run([ROOT / "scripts/report", *arguments], capture_output=True, text=True)

    def test_steps_are_averaged_over_seeds_and_drawn_against_size(self):
        for key, label, position in (("topology.dimensions", int, int),
                                     ("topology.shape", "[{0}, {0}]".format, lambda size: size * size)):
            self.draw([key, "run.seed"], [
                {key: label(size), "run.seed": seed, "status": "ok", "steps": 2 * size + seed,
                 "terminals": size * size} for size in (4, 6) for seed in (1, 2)])
            self.assert_close(self.plot("steps").markers("series-0"),
                              [(position(size), 2 * size + 1.5) for size in (4, 6)])

    def test_curves_hold_the_points_and_bounds(self):
        loads = [0.3, 0.1, 0.2]
        page = self.draw([ROUTING, LOAD], [
            point({ROUTING: routing, LOAD: load}, base + 100 * load, latency__p99=2 * base + load,
                  throughput__offered=load, throughput__accepted=load - 0.01, detours__fraction=load / 2,
                  bounds__zero_load_latency=base, bounds__ideal_throughput=0.5)
            for routing, base in (("a", 20), ("b", 30)) for load in loads])
        for name, formula in {"latency": lambda x: 30 + 100 * x, "tail-latency": lambda x: 60 + x,
                              "throughput": lambda x: x - 0.01, "detours": lambda x: x / 2}.items():
            self.assert_close(self.plot(name).markers("series-1"), [(x, formula(x)) for x in sorted(loads)])
        latency = self.plot("latency")
        self.assert_close(latency.outline("bounds.zero_load_latency-1", "y"), [30, 30])
        self.assert_close(latency.outline("bounds.ideal_load-0", "x"), [0.5, 0.5])
        self.assertLess({"Offered load (flits/terminal/cycle)", "Mean latency (cycles)"},
                        set(latency.texts()))
        self.assertCountEqual(page.images, [path.read_bytes() for path in (self.folder / "plots").iterdir()])
        self.assertIn(["b", "0.2", "50", "60.2", "0.19", "0.1", "1 ok"], page.rows)

    def test_each_flow_of_each_design_has_a_curve_with_its_own_interval(self):
        page = self.draw(["design", LOAD], [
            point({"design": design, LOAD: load}, 30, latency__ci95=9, bounds__zero_load_latency=5,
                  flows__x__latency__mean=base + 10 * load, flows__x__latency__ci95=1,
                  flows__y__latency__mean=40 if design == "ring" else None)
            for design, base in (("mesh", 20), ("ring", 10)) for load in (0.1, 0.2)])
        self.assertLess({"mesh", "ring"}, set(self.plot("latency").texts("legend")))
        plot = self.plot("flow-latency")
        self.assertEqual(plot.texts("legend"), ["mesh, flow = x", "ring, flow = x", "ring, flow = y"])
        self.assert_close(plot.markers("series-1"), [(0.1, 11), (0.2, 12)])
        self.assertEqual({round(y, 3) for y in plot.outline("band-1", "y")}, {10, 11, 12, 13})
        self.assertIn(["ring", "x", "0.2", "12", "11 to 13", "1 ok"], page.rows)

    def test_the_ideal_load_allows_for_replies(self):
        self.draw([LOAD], [point({LOAD: load}, 20, throughput__offered=5 * load, bounds__ideal_throughput=1)
                           for load in (0.1, 0.19)])
        self.assert_close(self.plot("latency").outline("bounds.ideal_load-0", "x"), [0.2, 0.2])

    def test_seeds_pool_and_saturation_does_not_set_the_scale(self):
        points = [point({LOAD: load, "run.seed": seed}, 100 * load + seed, latency__ci95=1)
                  for load in (0.2, 0.3) for seed in (2, 4)]
        points += [point({LOAD: 0.3, "run.seed": 5}, 999, "deadlock", reason="stuck"),
                   point({LOAD: 0.4, "run.seed": 2}, 9000, "saturated")]
        page = self.draw([LOAD, "run.seed"], points)
        plot = self.plot("latency")
        self.assert_close(plot.markers("series-0"), [(0.2, 23), (0.3, 33)])
        self.assertEqual({round(y, 3) for y in plot.outline("band-0", "y")}, {21, 25, 31, 35})
        self.assertLess(max(plot.outline("plot-area", "y")), 100)
        self.assert_close([x for x, _ in plot.markers("above-0")], [0.4])
        self.assert_close(plot.outline("faint-0", "x"), [0.2, 0.3, 0.4])
        self.assertLess(max(plot.outline("faint-0", "y")), 100)
        self.assertIn(["0.3", "5", "deadlock", "stuck"], page.rows)

    def test_unsettled_points_are_marked_and_listed(self):
        page = self.draw([LOAD], [point({LOAD: 0.1}, 20, latency__ci95=1),
                                  point({LOAD: 0.2}, 30, latency__ci95=1),
                                  point({LOAD: 0.3}, 50, "unsettled", latency__ci95=2, reason="link <3>"),
                                  point({LOAD: 0.4}, 9000, "unsettled", reason="flow a")])
        plot = self.plot("latency")
        self.assert_close(plot.markers("series-0"), [(0.1, 20), (0.2, 30)])
        self.assert_close(plot.markers("unsettled-0"), [(0.3, 50)])
        self.assert_close([max(plot.outline("band-0", "y"))], [31])
        self.assertLess(max(plot.outline("plot-area", "y")), 100)
        self.assertIn("unsettled", plot.texts("legend"))
        self.assertIn(["0.3", "unsettled", "link <3>"], page.rows)
        self.assertNotIn("without a result", page.text)

        self.draw(["run.measure"], [point({"run.measure": 100}, 20, "unsettled"),
                                    point({"run.measure": "auto"}, 30)])
        self.assertLess({"20 (unsettled)", "30"}, set(self.plot("latency").texts()))

    def test_only_a_killed_reports_part_files_are_removed(self):
        gone = int(subprocess.check_output(["sh", "-c", "echo $$"]))
        abandoned = [f".report.html.{gone}.part", f"plots/.tail-latency.svg.{gone}.part"]
        others = [f".report.html.{os.getppid()}.part", f".notes.{gone}.part"]
        (self.folder / "plots").mkdir()
        for name in abandoned + others:
            (self.folder / name).touch()
        self.draw([], [point({}, 20)])
        self.assertCountEqual([part.name for part in self.folder.rglob("*.part")], others)

    def test_saturation_by_configuration_and_storage(self):
        self.draw(["router.vcs", "router.buffer_flits"], [
            point({"router.vcs": vcs, "router.buffer_flits": depth}, None, buffer_bits=100 * vcs * depth,
                  saturation=vcs / 10 + depth / 100) for vcs in (2, 4) for depth in (8, 4)])
        bars = self.plot("saturation")
        self.assert_close([max(bars.outline(f"bar-{row}", "x")) for row in range(4)], [.28, .24, .48, .44])
        self.assert_close(self.plot("saturation-storage").markers("series-1"), [(1600, 0.44), (3200, 0.48)])

    def test_another_numeric_key_becomes_the_axis(self):
        self.draw(["routing.bias"], [point({"routing.bias": bias, LOAD: 0.2}, 30 + bias)
                                     for bias in (0, 4, 8)])
        self.assert_close(self.plot("latency").markers("series-0"), [(0, 30), (4, 34), (8, 38)])
        self.assertIn("routing.bias (cycles)", self.plot("latency").texts())

    def test_values_that_multiply_from_zero_are_spread_evenly_over_a_shared_bound(self):
        biases = (0, 8, 32, 128)
        self.draw([ROUTING, "routing.bias"], [
            point({ROUTING: routing, "routing.bias": bias}, 30, bounds__zero_load_latency=20)
            for routing in "ab" for bias in biases])
        plot = self.plot("latency")
        self.assertEqual(plot.texts("matplotlib.axis_1")[:-1], [str(bias) for bias in biases])
        self.assert_close([x for x, _ in plot.markers("series-0")], [128 * place / 3 for place in range(4)])
        self.assertIn(f"stroke: {GREY}", plot.group("bound-0")[0].get("style"))
        self.assertIsNone(plot.group("bound-1"))

    def test_a_router_that_never_saturated_may_carry_more(self):
        self.draw(["design"], [
            point({"design": design}, 30, status, throughput__accepted=0.5, cost__area_um2__total=area,
                  cost__period_ns=2, cost__link_gbps=8)
            for design, status, area in (("a", "saturated", 1e6), ("b", "ok", 2e6))])
        plot = self.plot("throughput-area")
        self.assert_close(plot.markers("series-0"), [(1, 4), (2, 4)])
        self.assertLess({"a", "b (not saturated)"}, set(plot.texts()))

    def test_one_point_of_a_finite_workload_is_a_bar(self):
        self.draw([], [point({}, None, makespan=1234)])
        self.assertEqual(self.plot_names(), ["makespan"])
        self.assert_close([max(self.plot("makespan").outline("bar-0", "x"))], [1234])

    def test_dozens_of_series_are_split_into_panels(self):
        self.draw([ROUTING, "router.vcs", LOAD], [
            point({ROUTING: routing, "router.vcs": vcs, LOAD: load}, 20 + vcs)
            for routing in "ab" for vcs in range(12) for load in (0.1, 0.2)])
        panels = [self.plot(name) for name in self.plot_names()]
        self.assertEqual([len(panel.texts("legend")) for panel in panels], [8, 4, 8, 4])
        self.assertIn("routing.algorithm = b", panels[3].texts())
        self.assertEqual(len({round(max(panel.outline("plot-area", "y"))) for panel in panels}), 1)

    def test_names_stay_text(self):
        names = ["<script>&amp;", "\"a\" 'b'", r"$\bad{$", "=1+1", "日本"]
        for loads in ([0.1, 0.2], [0.1]):
            page = self.draw(["_key", LOAD], [point({"_key": name, LOAD: load}, 20)
                                              for name in [*names, "\x01"] for load in loads], "<b> &lt;")
            prefix = "_key = " if len(loads) > 1 else ""
            self.assertLess({prefix + name for name in [*names, r"\x01"]}, set(self.plot("latency").texts()))
            self.assertLess(set(names), {row[0] for row in page.rows})
            self.assertIn("flitwave sweep <b> &lt;", page.text)
            self.assertFalse(page.tags & {"script", "b", "link"})

    def test_redrawing_is_exact_and_removes_only_our_stale_plots(self):
        self.draw([LOAD], [point({LOAD: load}, 20) for load in (0.1, 0.2)])
        first = (self.folder / "report.html").read_bytes()
        self.assertEqual(self.script(self.folder).returncode, 0)
        self.assertEqual((self.folder / "report.html").read_bytes(), first)

        (self.folder / "plots/kept.svg").write_bytes((self.folder / "plots/latency.svg").read_bytes())
        page = self.draw([LOAD], [point({LOAD: 0.1}, 20, "invalid", reason="too <few> VCs")])
        self.assertEqual(self.plot_names(), ["kept"])
        self.assertIn(["0.1", "invalid", "too <few> VCs"], page.rows)
        self.assertIn("Points: none", self.draw([], []).text)

    def test_a_signal_waits_until_the_files_are_in_place(self):
        (self.folder / "report.html").write_text("old")
        self.store([], [point({}, 20)])
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            self.addCleanup(signal.signal, number, signal.signal(number, signal.default_int_handler))
            with (mock.patch.object(shutil, "copymode", lambda *_: signal.raise_signal(number)),
                  contextlib.redirect_stderr(io.StringIO())):
                self.assertEqual(cli.main([str(self.folder)]), 130)
            self.assertIn("</html>", (self.folder / "report.html").read_text())
            (self.folder / "report.html").write_text("old")

    def test_a_failure_leaves_no_new_folder(self):
        (self.folder / "report.html").mkdir()
        with self.assertRaises(cli.ReportError):
            self.draw([], [point({}, 20)])
        self.assertFalse((self.folder / "plots").exists())

    def test_a_failure_names_its_cause_and_keeps_the_old_report(self):
        (self.folder / "report.html").write_text("old")
        (self.folder / "plots/latency.svg").mkdir(parents=True)
        self.store([], [point({}, 20, makespan=30)])
        stored = self.folder / "sweep.json"
        for text, cause in [(stored.read_text(), "latency.svg: it is not a writable file"), ("{", "not JSON"),
                            ("[]", "format 1"), ('{"format": 1, "points": 3}', "not the results of")]:
            stored.write_text(text)
            with contextlib.redirect_stderr(io.StringIO()) as errors:
                self.assertEqual(cli.main([str(self.folder)]), 2)
            self.assertIn(cause, errors.getvalue())
            self.assertEqual((self.folder / "report.html").read_text(), "old")
            self.assertEqual(self.plot_names(), ["latency"])
