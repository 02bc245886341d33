"""Groups of stories side by side: a leaderboard whose statistics allow for prompts and length."""

from suspense.studies.compare.comparison import Comparison
from suspense.studies.compare.gate import Condition
from suspense.studies.compare.sample import MEASURES
from suspense.studies.compare.study import compare

__all__ = ["MEASURES", "Comparison", "Condition", "compare"]
