"""Types the commands of the tutorial and the README into a shell, and holds the pages to what is printed."""
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
TUTORIAL = (ROOT / "docs/tutorial.md").read_text()
PROSE = " ".join(TUTORIAL.split())
BREAK = "-- next block --"
SYNTHESIS_SPREAD = 0.05  # another build of Yosys may map the same RTL a little differently


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def type_in(commands, checkout):
    """What each block prints, in one shell. A command that fails adds a line with its exit code."""
    (checkout / "build").mkdir()
    (checkout / "build/flitwave").symlink_to(Path(os.environ["FLITWAVE_PROGRAM"]).resolve())
    script = "trap 'echo exit code $?' ERR\n" + f"echo {BREAK}\n".join(commands)
    shell = subprocess.run(["bash", "-c", script], cwd=checkout, text=True, stdin=subprocess.DEVNULL,
                           stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return shell.stdout.split(f"{BREAK}\n")


def numbers(pattern, text):
    return [float(found.replace(",", "")) for found in re.findall(pattern, text, re.MULTILINE)]


class Tutorial(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="flitwave tutorial ")
        cls.addClassCleanup(scratch.cleanup)
        cls.checkout = Path(scratch.name)
        commands = blocks(TUTORIAL, "sh")
        cls.outputs = dict(zip(commands, type_in(commands, cls.checkout), strict=True))

    def printed(self, command):
        return next(output for block, output in self.outputs.items() if f"flitwave {command}" in block)

    def saturations(self):
        return numbers(r"^(?:deep|split|shallow) +([\d.]+)$", self.printed("sweep"))

    def says(self, words):
        self.assertTrue(words in PROSE, f"the tutorial should say: {words}")

    def test_only_the_last_command_fails(self):
        *others, last = self.outputs.values()
        for output in others:
            self.assertNotIn("exit code", output)
        self.assertEqual(numbers(r"^exit code (\d+)", last), [1])

    def test_quoted_lines_are_printed_by_the_block_before_them(self):
        quotes = re.findall(r"```sh\n([^`]*)```[^`]*```text\n([^`]*)```", TUTORIAL)
        self.assertEqual(len(quotes), len(blocks(TUTORIAL, "text")))
        for block, quote in quotes:
            for line in quote.splitlines():
                self.assertIn(line, self.outputs[block].splitlines())

    def test_files_to_open_are_written_under_build(self):
        self.assertEqual(os.listdir(self.checkout), ["build"])
        for name in ("study/report.html", "slow.vcd", "slow.gtkw"):
            self.says(name)
            self.assertTrue((self.checkout / "build/tutorial" / name).is_file(), name)

    def test_figures_in_sentences_follow_from_the_output(self):
        mean, empty = numbers(r"(?:^Latency +mean|zero-load latency) ([\d.]+)", self.printed("run deep"))
        self.says(f"takes {mean:.0f} cycles, where an empty mesh would take {empty:g}.")
        deep, split, shallow = self.saturations()
        self.says(f"Two VCs carry {split / deep - 1:.0%} more than one")
        self.assertLessEqual(shallow, deep)
        warnings = re.findall(r"buffers of (\d) flits .* loop of (\d) cycles.* capped at ([\d.]+)",
                              self.printed("sweep"))
        (least, loop, low), (most, _, high) = sorted(warnings)
        self.says(f"takes {loop} cycles to be reused, so a VC of {least} slots sends only {float(low):.0%} "
                  f"of the time. With {most} slots, the limit is a milder {float(high):.0%}.")

    def test_the_choice_follows_from_the_costs(self):
        areas = [um2 / 1e6 for um2 in numbers(r"^Area +([\d,]+) um2", self.printed("cost"))]
        periods = numbers(r"^Period +([\d.]+) ns", self.printed("cost"))
        rates = []
        for design, saturation, area, period in zip(("deep", "split"), self.saturations(), areas, periods):
            row = numbers(r"[\d.]+", re.search(rf"^\| `{design}` \|.*", TUTORIAL, re.MULTILINE)[0])
            self.assertAlmostEqual(row[0], area, delta=SYNTHESIS_SPREAD * area)
            self.assertAlmostEqual(row[1], period, delta=SYNTHESIS_SPREAD * period)
            self.assertEqual(row[2], round(saturation * 16 / row[1], 2))
            rates.append(row[2])
        deep, split, _ = self.saturations()
        self.says(f"cuts the gain from {split / deep - 1:.0%} to {rates[1] / rates[0] - 1:.0%}.")
        self.assertGreater(split / periods[1], deep / periods[0])
        self.assertLess(areas[1], *numbers(r"at most ([\d.]+) mm²", PROSE))


class Readme(unittest.TestCase):
    def test_its_scenario_runs_under_its_commands(self):
        page = (ROOT / "README.md").read_text()
        checkout = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (checkout / "design.yaml").write_text(*blocks(page, "yaml"))
        output, = type_in([block for block in blocks(page, "sh") if "design.yaml" in block], checkout)
        self.assertNotIn("exit code", output)
        self.assertLess({"report.html", "slow.vcd"}, set(os.listdir(checkout)))


if __name__ == "__main__":
    unittest.main()
