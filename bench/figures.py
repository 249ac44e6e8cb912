"""The tables of docs/performance.md. Each follows the command that measures it."""

import re
from dataclasses import dataclass
from pathlib import Path

PAGE = Path(__file__).resolve().parents[1] / "docs" / "performance.md"
TOLERANCE = 1.25


@dataclass
class Figure:
    what: str
    value: float
    unit: str
    more_is_better: bool

    def row(self) -> str:
        digits = 0 if self.value >= 10 else 1 if self.value >= 2 else 2
        result = f"{self.value:,.{digits}f} {self.unit}".replace(" %", "%")
        return f"| {self.what} | {result} |\n"


def table_of(name: str) -> re.Match[str]:
    """Its first group is the rows."""
    table = re.search(rf"ONLY={name}`(?:.*\n)+?\|-.*\n((?:\|.*\n)*)", PAGE.read_text())
    if not table:
        raise SystemExit(f"{PAGE.name} has no table after `make bench ONLY={name}`")
    return table


def record(name: str, figures: list[Figure]) -> None:
    table = table_of(name)
    rows = "".join(figure.row() for figure in figures)
    PAGE.write_text(table.string[:table.start(1)] + rows + table.string[table.end(1):])


def worse_ratios(name: str, figures: list[Figure]) -> list[str]:
    stated = dict(re.findall(r"\| (.*) \| ([\d,.]+) times \|", table_of(name)[1]))
    lines = []
    for figure in figures:
        if figure.what not in stated:
            continue
        was, now = float(stated[figure.what].replace(",", "")), figure.value
        if was > TOLERANCE * now if figure.more_is_better else now > TOLERANCE * was:
            lines.append(f"{name}: {figure.what}: {now:.2f}, and the manual says {was:g}")
    return lines
