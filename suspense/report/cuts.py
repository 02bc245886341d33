"""A story's cuts into episodes, in the terminal."""

from __future__ import annotations

from rich.console import Group, RenderableType
from rich.text import Text

from suspense.manuscript.serial import Cuts, Episode
from suspense.manuscript.wording import counted
from suspense.report.terminal_layout import VERDICT_STYLES, Page, hanging, text
from suspense.story.prose import opening


def show_cuts(cuts: Cuts) -> None:
    page, episodes = Page(), cuts.best.episodes
    page.show(text(cuts.title or "Untitled", "bold"))
    page.show(
        f"{len(episodes):,} episodes of {cuts.min_words:,} to {cuts.max_words:,} words, chosen "
        f"among {counted(cuts.breaks, 'paragraph break')}"
    )
    digits = len(str(len(episodes)))
    for number, (episode, even) in enumerate(zip(episodes, cuts.even.episodes, strict=True), 1):
        lines = [Text(f"{counted(episode.words, 'word')}, to the story's end")]
        if number < len(episodes):
            lines = _cut(episode, even, episodes[number], page.width - digits - 2)
        page.show("")
        page.show(hanging([(Text(f"{number:>{digits}}", "bold"), Group(*lines))]))
    page.heading("Mean cliffhanger")
    rows: list[tuple[RenderableType, RenderableType]] = [
        (label, f"{each.cliffhanger:.2f} bits" + (f", {each.rank}" if each.rank else ""))
        for label, each in (("These cuts", cuts.best), ("Even cuts", cuts.even))
    ]
    page.show(hanging(rows))
    for note in cuts.notes:
        page.show(text(note, "dim"))


def _cut(episode: Episode, even: Episode, following: Episode, width: int) -> list[Text]:
    where = "the end" if episode.ends_chapter else f"paragraph {episode.paragraph + 1:,}"
    score = Text(f"{episode.cliffhanger:.2f} bits")
    if episode.rank:
        style = VERDICT_STYLES.get(episode.verdict or "", "")
        score.append(f", {episode.verdict}", style).append(f": {episode.rank}")
    score.append(f" (even cut: {even.cliffhanger:.2f})", "dim")
    return [
        Text.assemble(
            f"{counted(episode.words, 'word')}, to {where} of ", text(episode.place, "cyan")
        ),
        score,
        text(episode.quotation, "italic"),
        text(f"Next: {opening(following.opening, width - 7)}", "dim"),
    ]
