"""The arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from suspense.analysis import Analysis
    from suspense.settings import Settings

StoryFile = Annotated[
    Path,
    typer.Argument(
        help="A manuscript, a folder of chapter files, a saved analysis, or - for standard input."
    ),
]
ChapterPattern = Annotated[
    str | None,
    typer.Option(
        metavar="REGEX", help="Lines that start with this head chapters, in place of detection."
    ),
]
Genre = Annotated[
    str | None,
    typer.Option(help="Compare with the reference books of one genre. See `suspense norms`."),
]
NormsFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Compare with norms made by `suspense norms build`."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]
Device = Annotated[str | None, typer.Option(help="cpu, cuda or mps.  [default: the fastest]")]
Precision = Annotated[
    str | None, typer.Option(help="int8, bfloat16 or float32.  [default: the fastest]")
]
OntologyFile = Annotated[
    Path | None, typer.Option(metavar="FILE.toml", help="Your own elements and their rules.")
]
StoryKind = Annotated[
    str | None,
    typer.Option(metavar="prose|synopsis", help="What to rank a story among.  [default: detected]"),
]
RunFolders = Annotated[
    list[Path], typer.Argument(help="One or more folders that `suspense batch` wrote.")
]
MetadataFile = Annotated[
    Path | None, typer.Option(metavar="TABLE", help="More columns, matched to stories by id.")
]
KeepNoise = Annotated[
    bool, typer.Option("--keep-noise", help="Count looping, salad and shuffled stories too.")
]
FromStates = Annotated[
    bool,
    typer.Option("--from-states", help="Read a table with a distribution for each step, not text."),
]
StateColumns = Annotated[
    str | None,
    typer.Option(metavar="A,B,...", help="With --from-states: the columns that are the states."),
]
Smoothing = Annotated[
    int | None,
    typer.Option(
        metavar="STEPS",
        help="With --from-states: the rolling mean's width.  [default: 20 for frames, else 1]",
    ),
]


def _settings(
    states: Annotated[
        str | None,
        typer.Option(
            metavar="SPACE", help="plot (the default), emotion or, with --model, a TOML file."
        ),
    ] = None,
    reader: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A reader saved by `suspense fit`.")
    ] = None,
    model_dir: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A folder that holds the reader's language model."),
    ] = None,
    embedder: Annotated[
        str | None,
        typer.Option(
            metavar="FILE|MODEL",
            help="For the path: a word2vec or GloVe file, or a sentence-embedding model.",
        ),
    ] = None,
    scene_words: Annotated[
        int | None, typer.Option(help="The usual length of a scene, in words.  [default: 120]")
    ] = None,
    window_words: Annotated[int, typer.Option(help="The length of a window of the path.")] = 250,
    pivot: Annotated[str, typer.Option(metavar="jsd|kl", help="The pivot's divergence.")] = "jsd",
    device: Device = None,
    precision: Precision = None,
    cache: Annotated[bool, typer.Option(help="Keep and reuse the model's work.")] = True,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME|DIR", help="Prompt this model, in place of a fitted reader."),
    ] = None,
    endpoint: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="Send the text to this OpenAI-compatible server. Its key is SUSPENSE_API_KEY.",
        ),
    ] = None,
    timeout: Annotated[float, typer.Option(help="Seconds to wait for a server's reply.")] = 120,
    rollouts: Annotated[
        int, typer.Option(metavar="K", help="Forecast from K futures that the model writes.")
    ] = 0,
    rollout_scenes: Annotated[
        str, typer.Option(metavar="endings|all|4,10-12", help="Where to write futures.")
    ] = "endings",
    rollout_seed: Annotated[int, typer.Option(help="Another seed writes other futures.")] = 0,
    measures: Annotated[
        str, typer.Option(metavar="A,B", help="Add surprisal, novelty, turning-points or all.")
    ] = "",
    novelty_scenes: Annotated[int, typer.Option(help="How far back novelty looks.")] = 5,
) -> "Settings":
    options = dict(locals())
    from suspense.settings import Settings

    return Settings(**options)


def takes_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command every option of `Settings`. It receives them as its `settings` argument."""
    shared = inspect.signature(_settings).parameters
    own = dict(inspect.signature(command).parameters)
    del own["settings"]

    @wraps(command, assigned=("__module__", "__name__", "__doc__"))
    def run(**given: Any) -> None:
        command(settings=_settings(**{name: given.pop(name) for name in shared}), **given)

    parameters = {
        name: parameter.replace(kind=parameter.KEYWORD_ONLY)
        for name, parameter in (own | shared).items()
    }
    run.__signature__ = inspect.Signature(list(parameters.values()))  # type: ignore[attr-defined]
    run.__annotations__ = {name: parameter.annotation for name, parameter in parameters.items()}
    return run


def table_options(
    from_states: bool, columns: str | None, smoothing: int | None, settings: "Settings"
) -> dict[str, Any] | None:
    """The keywords of `analyze_states`, or None for text. Refuses what would go unused."""
    from suspense import InputError, Settings

    if not from_states:
        if columns is not None or smoothing is not None:
            raise InputError("--state-columns and --smoothing are for tables. Add --from-states.")
        return None
    if settings != Settings(pivot=settings.pivot, cache=settings.cache):
        raise InputError("--from-states reads no text: it takes --pivot, but no reader option.")
    return {"columns": columns, "smoothing": smoothing, "pivot": settings.pivot}


def check_norms(file: Path, settings: "Settings", norms: Path | None, genre: str | None) -> None:
    """Refuse, before the model reads, norms that will not fit the story's analysis."""
    from suspense.norms import choose_norms

    if (norms or genre) and file.suffix.lower() != ".json":
        choose_norms(settings.signature(), norms, genre)


def analysis_of(file: Path, settings: "Settings", chapter_pattern: str | None = None) -> "Analysis":
    """A saved analysis as it stands, or a story's, with a progress bar while the model reads."""
    from suspense import Analysis, Settings, Story, analyze
    from suspense.errors import InputError
    from suspense.report.console import progress_bar

    if file.suffix.lower() == ".json":
        if settings != Settings(cache=settings.cache) or chapter_pattern:
            raise InputError(
                f"{file.name} is a saved analysis, and keeps the settings that it was made with. "
                "To change them, name the manuscript."
            )
        return Analysis.load(file)
    story = Story.from_file(file, chapter_pattern=chapter_pattern)
    with progress_bar(f"Reading {story.words:,} words") as progress:
        return analyze(story, settings, progress=progress)


def run_inputs(runs: list[Path], metadata: Path | None) -> list[Path | None]:
    """The files that a study reads. A report may be kept beside them, and written again."""
    patterns = ("run.json", "*.parquet", "*.sqlite")
    return [metadata, *(file for run in runs for kind in patterns for file in run.glob(kind))]
