"""NLTK's Punkt, set up with no downloaded data and without importing the rest of NLTK."""

from __future__ import annotations

import builtins
from functools import cache, lru_cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any

# Words such as "no", "sat" and "mar" are left out: in fiction they end sentences far more often.
_ABBREVIATIONS = (
    "mr mrs ms mx messrs mme mmes mlle mm dr drs prof rev revd fr st ste sr jr esq hon capt cpt "
    "col gen lt lieut maj sgt cpl pvt cmdr adm det insp supt gov pres sen mt ft ave blvd rd co "
    "inc ltd bros dept vol vols pp ch chap vs viz cf etc &c e.g i.e a.m p.m u.s u.s.a u.k b.c a.d "
    "m.d ph.d p.s n.b d.c l.a n.y jan feb apr aug sept oct nov dec lb lbs oz inst approx"
)
# With a capital, these begin a sentence even after an abbreviation or an initial.
_STARTERS = (
    "the he she it they we you there this that these those but and then when what why how "
    "his her my our their in on at as if for so now yet after"
)


@lru_cache(maxsize=65_536)
def ends_sentence(word: str, following: str) -> bool:
    """Whether the full stop after `word` ends a sentence, given the next word."""
    return _tokenizer().text_contains_sentbreak(f"{word}. {following}")


@cache
def _tokenizer() -> Any:
    punkt = _private_module("nltk.tokenize.punkt")
    parameters = punkt.PunktParameters()
    parameters.abbrev_types = set(_ABBREVIATIONS.split())
    for word in _STARTERS.split():
        parameters.add_ortho_context(word, punkt._ORTHO_MID_LC)
    return punkt.PunktSentenceTokenizer(parameters)


@cache
def _private_module(name: str) -> ModuleType:
    """One of NLTK's modules, loaded without running its packages' `__init__` files.

    Those import SciPy and scikit-learn, which takes longer than cutting a novel. The copy stays out
    of `sys.modules`, so a program's own `import nltk` is unaffected.
    """
    parent = name.rpartition(".")[0]
    spec = (
        PathFinder.find_spec(name, _private_module(parent).__path__) if parent else find_spec(name)
    )
    if spec is None or spec.loader is None:
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)
    module = module_from_spec(spec)
    if spec.submodule_search_locations is None:
        vars(module)["__builtins__"] = {**vars(builtins), "__import__": _import}
        spec.loader.exec_module(module)
    else:
        vars(module)["__getattr__"] = lambda child: _private_module(f"{name}.{child}")
    return module


def _import(name: str, *args: Any) -> ModuleType:
    return _private_module(name) if name.split(".")[0] == "nltk" else __import__(name, *args)
