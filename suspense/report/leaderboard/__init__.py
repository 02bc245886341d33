"""A comparison in the terminal, as Markdown and as a page."""

from suspense.report.leaderboard.page import comparison_page
from suspense.report.leaderboard.text import comparison_markdown, show_comparison

__all__ = ["comparison_markdown", "comparison_page", "show_comparison"]
