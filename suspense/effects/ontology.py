"""The narrative elements that a story can have, read from a TOML file."""

from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from statistics import NormalDist
from typing import Any

from suspense.effects.reference import shipped_reference
from suspense.effects.titles import near, suggestion
from suspense.effects.traits import trait
from suspense.errors import InputError
from suspense.output import StrPath
from suspense.shipped import MODELS
from suspense.story import decode

SHIPPED = MODELS / "ontology.toml"
_CONDITION = re.compile(r"\s*(\w+)\s*\(\s*(\w+)\s*\)\s*([<>])\s*(0?[1-9]|[1-9]\d)\s*%?\s*")


@dataclass(frozen=True)
class Condition:
    """`sign` is 1 if the trait must be above `cut`, a standard score, and -1 if below."""

    statistic: str
    column: str
    sign: int
    cut: float

    @cached_property
    def trait(self) -> str:
        return trait(self.statistic, self.column)


@dataclass(frozen=True)
class Definition:
    name: str
    dimension: str
    meaning: str
    rule: str
    spoiler: bool
    conditions: tuple[Condition, ...]


Ontology = tuple[Definition, ...]


def load_ontology(source: Ontology | StrPath | None = None) -> Ontology:
    """The shipped ontology, or the one in a file like it."""
    if source is None:
        return _shipped()
    if isinstance(source, tuple):
        return source
    ontology = _read(Path(source))
    # The shipped rules may name an effect that the default reader has dropped.
    known = {*shipped_reference().usual, *(c.trait for e in _shipped() for c in e.conditions)}
    for each in ontology:
        for name in {condition.trait for condition in each.conditions} - known:
            raise InputError(
                f"The rule of {each.name!r} in {source} has {name}, which is not measured."
                + suggestion(near(name, known)[:1])
            )
    return ontology


def _read(path: Path) -> Ontology:
    try:
        dimensions = tomllib.loads(decode(path.read_bytes()))
        ontology = tuple(
            _definition(name, dimension, fields)
            for dimension, elements in dimensions.items()
            for name, fields in _entries(dimension, elements)
        )
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror or error}.") from error
    except ValueError as error:
        raise InputError(f"{path.name} is not an ontology: {error}. See {SHIPPED}.") from error
    if not ontology or len({each.name.casefold() for each in ontology}) < len(ontology):
        raise InputError(f"{path.name} needs at least one element, and no name twice.")
    return ontology


def define(name: str, dimension: str, meaning: str, rule: str, spoiler: bool = False) -> Definition:
    conditions = tuple(_condition(name, part) for part in re.split(r"\band\b", rule))
    return Definition(name, dimension, meaning, rule, spoiler, conditions)


@cache
def _shipped() -> Ontology:
    return _read(SHIPPED)


def _entries(dimension: str, elements: Any) -> list[tuple[str, dict[str, Any]]]:
    if not isinstance(elements, dict) or not all(isinstance(e, dict) for e in elements.values()):
        raise ValueError(f"{dimension!r} is not a [dimension] with an element on each line")
    return list(elements.items())


def _definition(name: str, dimension: str, fields: dict[str, Any]) -> Definition:
    kinds = {key: type(value) for key, value in ({"spoiler": False} | fields).items()}
    if kinds != {"meaning": str, "rule": str, "spoiler": bool}:
        raise ValueError(f"{name!r} takes a meaning, a rule and perhaps spoiler = true")
    return define(name, dimension, **fields)


def _condition(name: str, text: str) -> Condition:
    if not (parts := _CONDITION.fullmatch(text)):
        raise InputError(f"the rule of {name!r} needs conditions like mean(suspense) > 70")
    statistic, column, side, percentile = parts.groups()
    cut = NormalDist().inv_cdf(int(percentile) / 100)
    return Condition(statistic, column, 1 if side == ">" else -1, cut)
