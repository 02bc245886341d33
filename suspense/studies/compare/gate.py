"""Conditions on the difference from the baseline, for failing a build."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

from suspense.errors import InputError
from suspense.studies.compare.board import NO_OVERLAP
from suspense.studies.compare.comparison import Comparison
from suspense.studies.compare.sample import measure_called
from suspense.studies.compare.study import group_called

_FORM = re.compile(
    r"\s*(?:(?P<group>.+):)?\s*(?P<measure>[a-z][\w -]*?)(?:\.(?P<end>low|high))?"
    r"\s*(?P<side>[<>])\s*(?P<limit>[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Condition:
    """`[GROUP:]MEASURE[.low|.high] < NUMBER`, or `>`. With no end named, the whole interval."""

    text: str
    group: str | None
    measure: str
    end: str
    below: bool
    limit: float

    @classmethod
    def parse(cls, text: str) -> Condition:
        if not (found := _FORM.fullmatch(text.replace("−", "-"))):
            raise InputError(
                f"Cannot read the condition {text!r}. Write a measure, < or >, and a number, in "
                'quotes: "suspense < 0", "suspense.low < -0.05" or "my-model: pivot > 0.01".'
            )
        below = found["side"] == "<"
        end = (found["end"] or ("high" if below else "low")).lower()
        measure = measure_called(found["measure"])
        return cls(text.strip(), found["group"], measure, end, below, float(found["limit"]))

    def failures(self, comparison: Comparison) -> list[str]:
        """A sentence for each group that meets the condition, or that cannot be tested."""
        baseline, adjusted = comparison.baseline, comparison.adjusted
        if baseline is None:
            raise InputError("--fail-if tests the difference from a baseline. Add --baseline.")
        groups = [name for name in comparison.groups.index if name != baseline]
        if not groups:
            raise InputError(f"There is no group but {baseline!r} for --fail-if to test.")
        if self.group is not None:
            groups = [group_called(self.group, groups, comparison.by)]
        tests = comparison.against_baseline(self.measure, adjusted)
        withheld = comparison.mean(self.measure, adjusted)["withheld"].fillna("no story has it")
        found = []
        for group in groups:
            test = tests.loc[group]
            if math.isnan(bound := test[self.end]):
                reason = withheld[group] or withheld[baseline] or "too few prompts"
                advice = " Use --raw to test it unadjusted." * (reason == NO_OVERLAP)
                found.append(f"{self.text}: {group} cannot be tested ({reason}).{advice}")
            elif bound < self.limit if self.below else bound > self.limit:
                found.append(
                    f"{self.text}: {group} differs from {baseline} by {test['value']:+.3g} "
                    f"(95% interval {test['low']:+.3g} to {test['high']:+.3g})."
                )
        return found
