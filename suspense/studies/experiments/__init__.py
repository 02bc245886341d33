"""Four experiments on stories. Each gives an `Experiment`, whose manifest `replay` runs again."""

from suspense.studies.experiments.ablation import ablate
from suspense.studies.experiments.agreement import ratings
from suspense.studies.experiments.chapter_endings import endings
from suspense.studies.experiments.replaying import Replay, replay
from suspense.studies.experiments.result import Experiment
from suspense.studies.experiments.shuffling import shuffle

__all__ = ["Experiment", "Replay", "ablate", "endings", "ratings", "replay", "shuffle"]
