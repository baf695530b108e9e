"""Starts the copy of this package that is built into flitwave.

The first line of standard input is a JSON object that holds each module's source under its name.
"""
import importlib
import importlib.abc
import json
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

PACKAGE = "flitwave_report"


class BuiltInModules(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, sources: dict[str, str]) -> None:
        self.sources = {f"{PACKAGE}.{name}".removesuffix(".__init__"): text for name, text in sources.items()}

    def find_spec(self, fullname: str, path: object, target: object = None) -> ModuleSpec | None:
        if fullname not in self.sources:
            return None
        return ModuleSpec(fullname, self, is_package=fullname == PACKAGE)

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(self.sources[module.__name__], f"<{module.__name__}>", "exec"), vars(module))


if __name__ == "__main__":
    sys.meta_path.insert(0, BuiltInModules(json.loads(sys.stdin.buffer.readline())))
    sys.exit(importlib.import_module(f"{PACKAGE}.cli").main())
