"""The page of `flitwave compare`, held against its JSON."""
import json
import os
import subprocess

from reading import ROOT, Html, ReportTest, Svg

BASE = {"topology": {"kind": "mesh", "shape": [3, 3]}, "run": {"warmup": 200, "measure": 2000},
        "traffic": {"flows": [{"name": "<i>$x$", "load": 0.2}]}}


class CompareReport(ReportTest):
    def compare(self, changes):
        (self.folder / "old.yaml").write_text(json.dumps(BASE))
        (self.folder / "<b>new.yaml").write_text(json.dumps(BASE | changes))
        subprocess.run([os.environ["FLITWAVE_PROGRAM"], "compare", "old.yaml", "<b>new.yaml", "--seeds", "5",
                        "--json", "c.json", "--report", "page.html"], cwd=self.folder, capture_output=True)
        return json.loads((self.folder / "c.json").read_text()), Html(self.folder / "page.html")

    def test_the_verdict_comes_first_and_the_picture_holds_the_intervals(self):
        results, page = self.compare({"units": "real", "router": {"pipeline": {"route": 2}}})
        self.assertLess(page.text.index("<b>new is worse than old"), page.text.index("What changes"))
        self.assertFalse(page.tags & {"b", "i", "script"})
        self.assertIn(["router.pipeline.route", "1", "2"], page.rows)
        latency = results["metrics"]["physical.latency_ns.mean"]
        change, half = (100 * latency[key] / latency["a"] for key in ("difference", "ci95"))
        self.assertIn(["Mean latency (ns)", f"{latency['a']:.4g}", f"{latency['b']:.4g}", f"+{change:.1f}%",
                       f"+{change - half:.1f}% to +{change + half:.1f}%", "worse"], page.rows)
        plot = Svg(self.folder / "page-plots/change.svg")
        self.assert_close(plot.outline("interval-0", "x"), [change - half, change + half])
        self.assertIn("Mean latency of flow <i>$x$", plot.texts())
        self.assert_close(Svg(self.folder / "page-plots/seeds.svg").markers("series-1"),
                          list(enumerate(latency["by_seed"]["b"], 1)))
        subprocess.run([ROOT / "scripts/report", self.folder / "c.json"], check=True, capture_output=True)
        self.assertEqual((self.folder / "c.html").read_bytes(), (self.folder / "page.html").read_bytes())

    def test_a_saturated_design_has_no_mark_for_latency(self):
        _, page = self.compare({"router": {"vcs": 1, "buffer_flits": 1}})
        self.assertIn("<b>new cannot carry its load", page.text)
        plot = Svg(self.folder / "page-plots/change.svg")
        self.assertIsNone(plot.group("change-0"))
        self.assertIn("not compared: <b>new saturated", plot.texts())
