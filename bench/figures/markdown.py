"""Tables, numbers and a page's markers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

NOT_MEASURED = "Not measured."


def table(heads: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    rule = ["---" if i < text_columns else "--:" for i in range(len(heads))]
    body = list(rows)
    if not body:
        return NOT_MEASURED
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [heads, rule, *body])


def count(value: float) -> str:
    """To three digits: the rest is noise."""
    return f"{float(f'{value:.3g}'):,.0f}"


def in_u(value: float) -> str:
    return f"{value:.3f}" if value < 1 else f"{value:.2f}"


def gain(ratio: float) -> str:
    """A ratio of speeds."""
    return f"{ratio:.1f} times" if ratio >= 1.5 else percent(ratio)


def percent(ratio: float) -> str:
    return f"{round(100 * (ratio - 1)):+}%"


def fill(page: str, texts: Mapping[str, str | None]) -> str:
    """Replaces what stands between <!-- faceoff: NAME --> and <!-- end -->, unless it is None."""

    def replacement(match: re.Match[str]) -> str:
        if match[2] not in texts:
            raise ValueError(f"the page asks for {match[2]}, which is none of {', '.join(texts)}")
        text = texts[match[2]]
        return match[0] if text is None else f"{match[1]}\n\n{text}\n\n<!-- end -->"

    return re.sub(r"(<!-- faceoff: (\S+) -->).*?<!-- end -->", replacement, page, flags=re.S)
