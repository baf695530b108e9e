"""Checks which folders include which. Usage: check_includes.py ROOT"""
import graphlib
import os
import re
import sys
from collections import defaultdict
from pathlib import Path

KINDS = ["hw/deflection", "hw/input_queued", "hw/output_queued", "hw/virtual_output"]

# A folder of hw/ may include models/, the folders named here, and whatever those may include.
MAY_INCLUDE: dict[str, list[str]] = {
    "hw/alloc": [],
    "hw/plugin": ["hw/alloc"],
    "hw/core": ["hw/alloc"],
    "hw/link": ["hw/core"],
    "hw/blocks": ["hw/link"],
    "hw/switch": ["hw/link"],
    **{kind: ["hw/switch", "hw/blocks"] for kind in KINDS},
    "hw/output_queued": ["hw/input_queued"],  # it is that core, with queues behind it
    "hw/fabric": ["hw/switch"],
    "hw/terminal": ["hw/fabric"],
    "hw/probe": ["hw/fabric"],
    "hw/pins": ["hw/terminal"],
    "hw/tlm": ["hw/terminal"],
}


def reachable(folder: str) -> set[str]:
    return {folder}.union(*map(reachable, MAY_INCLUDE[folder]))


def folder_of(path: str) -> str:
    return "/".join(path.split("/")[:2])


def is_allowed(file: str, header: str) -> bool:
    folder, included = folder_of(file), folder_of(header)
    if re.match(r"systemc|sysc/|tlm", header):
        return not folder.startswith(("models/", "hw/alloc", "hw/plugin", "hw/core"))
    if not header.startswith(("hw/", "tb/")):
        return True
    if folder.startswith("tb/"):
        return included not in ["hw/blocks", "tb/tests", *KINDS]
    if file == "hw/fabric/switch_kinds.cpp" and included in KINDS:
        return True
    return folder in MAY_INCLUDE and included in reachable(folder)


def find_breaches(root: Path) -> list[str]:
    breaches = []
    included_by: dict[str, set[str]] = defaultdict(set)
    paths = [path for layer in ("models", "hw", "tb") for path in root.glob(f"{layer}/**/*.[ch]pp")]
    for path in sorted(paths):
        file = path.relative_to(root).as_posix()
        folder = folder_of(file)
        if folder == "tb/tests":
            continue
        if file.startswith("hw/") and folder not in MAY_INCLUDE:
            breaches.append(f"{file}: {folder} needs a row in scripts/check_includes.py")
            continue
        for name in re.findall(r'(?m)^\s*#\s*include\s*["<]([^">]+)', path.read_text(encoding="utf-8")):
            header = os.path.normpath(f"{file}/../{name}" if name[0] == "." else name)
            header = header.removeprefix("flitwave/")
            if not is_allowed(file, header):
                breaches.append(f"{file}: may not include {header}")
            elif header.startswith("tb/") and folder_of(header) != folder:
                included_by[folder_of(header)].add(folder)
    try:
        graphlib.TopologicalSorter(included_by).prepare()
    except graphlib.CycleError as cycle:
        breaches.append("includes form a cycle: " + " -> ".join(cycle.args[1]))
    return breaches


if __name__ == "__main__":
    sys.exit("\n".join(find_breaches(Path(sys.argv[1]))) or None)
