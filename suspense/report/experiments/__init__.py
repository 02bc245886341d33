"""An experiment on the screen, as a figure, and as a folder of files."""

from suspense.report.experiments.files import check_folder, experiment_json, save_experiment
from suspense.report.experiments.screen import show_experiment, show_replay

__all__ = ["check_folder", "experiment_json", "save_experiment", "show_experiment", "show_replay"]
