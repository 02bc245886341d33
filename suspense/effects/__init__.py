"""Narrative effects: a story's elements, catalogues of them, and recommendation."""

from suspense.effects.elements import Element, StoryElements, find_elements
from suspense.effects.ontology import load_ontology

__all__ = ["Element", "StoryElements", "find_elements", "load_ontology"]
