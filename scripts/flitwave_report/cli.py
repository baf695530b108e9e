"""The command line."""
import argparse
import sys
from pathlib import Path

from .output import write_report
from .stored import ReportError, read_results


def parse_arguments(words: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="report",
                                     description="Draw the report of a sweep, a run or a comparison.")
    parser.add_argument("source", type=Path,
                        help="a sweep's folder, or the JSON of run or compare; - is standard input")
    parser.add_argument("--output", type=Path, metavar="FILE",
                        help="the page; by default report.html for a sweep, and NAME.html for NAME.json")
    parser.add_argument("--plots", type=Path, metavar="FOLDER",
                        help="where the SVGs go; by default, beside the page")
    return parser.parse_args(words)


def draw(source: Path, page: Path | None, plots: Path | None) -> Path:
    # Imported here, so that a missing matplotlib is an ordinary error.
    from .compare_page import compare_page
    from .run_page import run_page
    from .sweep_page import sweep_page

    if str(source) == "-" and page is None:
        raise ReportError("results from standard input need --output")
    if str(source) != "-" and source.is_dir():
        source /= "sweep.json"
    results = read_results(source)
    is_sweep = "points" in results
    if is_sweep and page is None:
        page, plots = source.with_name("report.html"), plots or source.with_name("plots")
    page = page or source.with_suffix(".html")
    if str(source) != "-" and page.exists() and page.samefile(source):
        raise ReportError(f"cannot write {page}: it is also the results")
    try:
        content = (sweep_page if is_sweep else compare_page if "metrics" in results else run_page)(results)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise ReportError(f"{source}: not the results of a sweep, a run or a comparison: "
                          f"{error!r}") from error
    write_report(content, page, plots or page.with_name(f"{page.stem}-plots"))
    return page


def main(words: list[str] | None = None) -> int:
    arguments = parse_arguments(words)
    try:
        page = draw(arguments.source, arguments.output, arguments.plots)
    except ImportError as error:
        print(f"{error}. Install python3-matplotlib", file=sys.stderr)
    except (ReportError, OSError) as error:
        print(error, file=sys.stderr)
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130
    else:
        sys.stdout.buffer.write(b"Wrote " + bytes(page) + b"\n")
        return 0
    return 2
