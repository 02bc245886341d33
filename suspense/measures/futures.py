"""What sampled futures say of the next scene, and how far the sample can be trusted."""

from dataclasses import dataclass

import numpy as np

from suspense.arrays import FloatArray
from suspense.measures.information import entropy


@dataclass(frozen=True, eq=False)
class Futures:
    """`now` is the scene's state, (K,); `states` those of two or more futures, (futures, K).

    Each error is a standard error.
    """

    now: FloatArray
    states: FloatArray

    @property
    def forecast(self) -> FloatArray:
        return np.asarray(self.states.mean(axis=0))

    @property
    def forecast_error(self) -> FloatArray:
        return _standard_error(self.states)

    @property
    def suspense_error(self) -> float:
        """Of the forecast's entropy, by the jackknife."""
        count = len(self.states)
        without_each = entropy((self.states.sum(axis=0) - self.states) / (count - 1))
        return float(np.sqrt((count - 1) * without_each.var()))

    @property
    def ely_suspense(self) -> float:
        """The expected squared change of state (Ely, Frankel and Kamenica 2015), from 0 to 2."""
        return float(self._squared_changes.mean())

    @property
    def ely_suspense_error(self) -> float:
        return float(_standard_error(self._squared_changes))

    @property
    def _squared_changes(self) -> FloatArray:
        return np.asarray(((self.states - self.now) ** 2).sum(axis=1))


def _standard_error(samples: FloatArray) -> FloatArray:
    return np.asarray(samples.std(axis=0, ddof=1) / np.sqrt(len(samples)))
