import pytest

import suspense

HOSTILE = (
    "<script>document.title='ran'</script>",
    "<img src=x onerror=document.title='ran'>",
    "</script><!--<b>$x^$ %{y} &amp; {{ 7*7 }}",
)


@pytest.fixture(scope="session")
def ferry(sample):
    return suspense.analyze(suspense.Story.from_file(sample))


@pytest.fixture(scope="session")
def hostile(ferry):
    """An analysis with markup wherever a user's words can go."""
    saved = ferry.to_dict()
    saved["title"] = HOSTILE[2]
    names = {state: f"<b>{state}</b>" for state in ferry.space.states}
    saved["space"] = {
        "name": HOSTILE[0],
        "states": list(names.values()),
        "turning": [names["reveal"]],
        "calm": None,
        "descriptions": dict.fromkeys(names.values(), HOSTILE[1]),
    }
    saved["signature"] = {**saved["signature"], "states": HOSTILE[0], "model": "/home/ann/models/m"}
    for chapter in saved["chapters"]:
        chapter["title"] = "1 <b>a</b>"
    for number, scene in enumerate(saved["scenes"]):
        scene["text"] = HOSTILE[number % 3]
        for group in ("state", "forecast"):
            scene[group] = {names[state]: share for state, share in scene[group].items()}
    return suspense.Analysis.from_dict(saved)
