"""Readers turn a story into states and forecasts. Torch is imported only when a model runs."""

from suspense.reading.reading import Progress, Reader, Reading
from suspense.reading.spaces import StateSpace

__all__ = ["Progress", "Reader", "Reading", "StateSpace"]
