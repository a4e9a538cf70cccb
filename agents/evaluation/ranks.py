"""Who is best, by how much, and whether that is more than noise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

from .intervals import Interval
from .results import Difference, Evaluation
from .tables import NOISE, Table, with_reach


class Lead(NamedTuple):
    """Over the next in rank."""

    size: float
    interval: Interval

    @property
    def is_clear(self) -> bool:
        return self.interval[0] > 0


@dataclass(frozen=True)
class Ranks:
    names: Sequence[str]
    """The best first."""
    leads: Sequence[Lead]
    measure: str
    best: str
    """The first one's figure."""
    evidence: str
    digits: int = 3

    @classmethod
    def by_return(cls, results: Mapping[str, Evaluation]) -> Self:
        """On the same episodes. Several runs stand at their interquartile mean."""
        names = sorted(results, key=lambda name: -results[name].iqm_return)
        gaps = (Difference.between(results[b], results[a], trimmed=True) for a, b in pairwise(names))
        best, leads = results[names[0]], [Lead(gap.mean_return, gap.mean_return_ci) for gap in gaps]
        evidence = "the runs and episodes" if any(results[name].runs for name in names[:2]) else "the episodes"
        return cls(names, leads, "mean return", with_reach(best.iqm_return, best.iqm_return_ci), evidence)

    @property
    def answer(self) -> str:
        if not self.leads:
            return f"{self.names[0]} has a {self.measure} of {self.best}."
        (first, second, *_), lead = self.names, self.leads[0]
        gap = f"its {self.measure} is {with_reach(*lead, digits=self.digits)} above that of {second}"
        if lead.is_clear:
            return f"{first} is best: {gap}, and {self.evidence} tell them apart."
        return f"{first} is first, but {self.evidence} cannot tell it from the runner-up: {gap}."

    @property
    def labels(self) -> list[str]:
        return ["1", *(str(i) if lead.is_clear else f"{i} {NOISE}" for i, lead in enumerate(self.leads, 2))]


def numbered(table: Table, labels: Sequence[str]) -> Table:
    notes = [f"{NOISE} Within noise of the row above."] if any(NOISE in each for each in labels) else []
    columns = {"Rank": labels, **table.columns}
    return replace(table, columns=columns, text_columns=table.text_columns + 1, notes=[*notes, *table.notes])
