"""The lint of includes reports each kind of breach, and nothing else."""
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts/check_includes.py"


def check(*includes):
    """Lints a tree that has only these (file, header) pairs, and returns the complaint."""
    with tempfile.TemporaryDirectory() as root:
        for file, header in includes:
            path = Path(root, file)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"#include {header}\n")
        result = subprocess.run([sys.executable, SCRIPT, root], capture_output=True, text=True)
    assert result.returncode == (1 if result.stderr else 0)
    return result.stderr


def ours(folder):
    return f'"flitwave/{folder}/x.hpp"'


class CheckIncludes(unittest.TestCase):
    def test_accepts_what_the_table_allows(self):
        self.assertEqual("", check(
            ("hw/tlm/a.cpp", ours("hw/alloc")), ("hw/link/a.hpp", "<systemc>"),
            ("hw/alloc/a.hpp", ours("models/core")), ("hw/fabric/switch_kinds.cpp", ours("hw/deflection")),
            ("tb/tests/hw/a.cpp", ours("hw/blocks")), ("tb/sim/a.cpp", ours("tb/io")),
            ("tb/io/sub/a.cpp", ours("tb/io"))))

    def test_refuses_each_breach(self):
        for file, header in [
            ("models/core/a.hpp", ours("hw/core")), ("hw/link/a.cpp", ours("tb/io")),
            ("hw/core/a.hpp", ours("hw/link")), ("hw/switch/a.hpp", ours("hw/blocks")),
            ("hw/switch/a.hpp", '"../blocks/x.hpp"'), ("hw/deflection/a.cpp", ours("hw/input_queued")),
            ("hw/core/a.hpp", "<systemc>"), ("hw/alloc/a.hpp", "<sysc/kernel/sc_time.h>"),
            ("hw/fabric/fabric.cpp", ours("hw/deflection")), ("hw/terminal/a.cpp", ours("hw/deflection")),
            ("hw/fabric/switch_kinds.cpp", ours("hw/blocks")), ("tb/sim/a.cpp", ours("hw/blocks")),
            ("tb/scenario/sub/a.cpp", "<flitwave/hw/input_queued/x.hpp>"),
        ]:
            self.assertIn(f"{file}: may not include", check((file, header)))

    def test_asks_for_the_row_of_a_new_folder(self):
        self.assertIn("hw/new needs a row", check(("hw/new/a.cpp", "<vector>")))

    def test_names_a_cycle_in_the_order_of_its_includes(self):
        found = check(*[(f"tb/{folder}/x.hpp", ours(f"tb/{other}")) for folder, other in ("ab", "bc", "ca")])
        self.assertIn("tb/a -> tb/b", found)
        self.assertIn("tb/c -> tb/a", found)


if __name__ == "__main__":
    unittest.main()
