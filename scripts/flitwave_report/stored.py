"""Reads stored results, and puts their values into words."""
import json
import math
import sys
from pathlib import Path
from typing import Any

Record = dict[str, Any]


class ReportError(Exception):
    """Bad input, or an output that cannot be written. The message names the place and the cause."""


def read_results(path: Path) -> Record:
    try:
        data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
        results = json.loads(data.decode(errors="replace"))
    except OSError as error:
        raise ReportError(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise ReportError(f"{path}: not JSON: {error}") from error
    if not isinstance(results, dict) or results.get("format") != 1:
        raise ReportError(f"{path}: expected Flitwave's results, in format 1")
    return results


def flatten(record: Record, prefix: str = "") -> Record:
    """The same values under dotted keys."""
    flat: Record = {}
    for key, value in record.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


def is_number(value: object) -> bool:
    return isinstance(value, (int, float)) and not isinstance(value, bool)


def as_text(value: object) -> str:
    """A setting in full. Characters that XML cannot hold are spelt out."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if isinstance(value, float):
        text = text.removesuffix(".0")
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def rounded(value: float | None) -> str:
    """A measurement, to four figures or a whole number."""
    if value is None:
        return "–"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def percent(share: float, sign: str = "") -> str:
    """With at least one decimal and two figures. `sign` is "+" to show that too."""
    if not share:
        return "0%"
    return f"{share:{sign}.{min(max(1 - math.floor(math.log10(100 * abs(share))), 1), 6)}%}"


def sentence_case(text: str) -> str:
    """Unlike `capitalize`, it leaves a flow's name as it is."""
    return as_text(text[:1].upper() + text[1:])
