"""Which measures of a story go with its success (Toubia, Berger and Eliashberg 2021)."""

from suspense.studies.regress.study import Regression, regress

__all__ = ["Regression", "regress"]
