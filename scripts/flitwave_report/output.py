"""Puts a page and its plots on disk."""
import os
import re
import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .page import Page
from .stored import ReportError

PART_NAME_LETTERS = 50  # so that the name of a file being written stays within the limit on names


def signature(name: str) -> str:
    """Marks an SVG as ours. It holds the name, so that a user's renamed copy is theirs."""
    return f"flitwave-plot:{name}.svg"


def is_our_plot(path: Path) -> bool:
    if not path.is_file() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        return os.fsencode(signature(path.stem)) in file.read(4096)


@contextmanager
def signals_held() -> Iterator[None]:
    """Puts off a request to stop. A signal mask would not do, as it leaves numpy's threads open."""
    held: list[int] = []
    handlers = {each: signal.signal(each, lambda number, _: held.append(number))
                for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    try:
        yield
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
        for number in held:
            signal.raise_signal(number)


def remove_abandoned_parts(folder: Path, names: str) -> None:
    """Removes what a killed report was writing, for the files whose names match a regular expression."""
    for part in folder.glob(".*.part"):
        if match := re.fullmatch(rf"\.(?:{names})\.(\d{{1,9}})\.part", part.name):
            with suppress(OSError):
                try:
                    os.kill(int(match[1]), 0)
                except ProcessLookupError:
                    part.unlink()


def write_together(files: dict[Path, bytes]) -> None:
    """No file is replaced until all are written whole. A symbolic link is written through."""
    staged: dict[Path, Path] = {}
    try:
        for path, content in files.items():
            target = Path(os.path.realpath(path))
            if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
                raise ReportError(f"cannot write {path}: it is not a writable file")
            staged[target] = target.with_name(f".{target.name[:PART_NAME_LETTERS]}.{os.getpid()}.part")
            staged[target].write_bytes(content)
            if target.exists():
                shutil.copymode(target, staged[target])
        for path, part in staged.items():
            part.replace(path)
    except OSError as error:
        raise ReportError(f"cannot write {path}: {error.strerror}") from error
    finally:
        for part in filter(os.path.exists, staged.values()):
            part.unlink()


@signals_held()
def write_report(page: Page, path: Path, folder: Path) -> None:
    plots = {folder / f"{plot.name}.svg": plot.svg for plot in page.plots}
    is_new = not folder.exists()
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise ReportError(f"cannot make the folder {folder}: {error.strerror}") from error
    target = Path(os.path.realpath(path))
    remove_abandoned_parts(folder, r".*\.svg")
    remove_abandoned_parts(target.parent, re.escape(target.name[:PART_NAME_LETTERS]))
    try:
        write_together(plots | {path: page.html().encode()})
    except ReportError:
        if is_new:
            with suppress(OSError):
                folder.rmdir()
        raise
    for old in folder.glob("*.svg"):
        if old not in plots and is_our_plot(old):
            old.unlink()
