"""Write examples/faces.csv: simulated face emotions, in the columns that DeepFace gives."""

from pathlib import Path

import numpy as np
import pandas as pd

from suspense.reading.table.columns import FACES

MOODS = ("neutral", "happy", "neutral", "fear", "angry", "sad")
FRAMES_IN_A_MOOD = 30


def main() -> None:
    random = np.random.default_rng(0)
    rows = []
    for frame, mood in enumerate(np.repeat(MOODS, FRAMES_IN_A_MOOD)):
        place = {"frame": frame, "seconds": 5 * frame}
        shares = 0.3 + 3.0 * (np.array(FACES.states) == mood)
        faces = 100 * random.dirichlet(shares, random.choice(3, p=[0.2, 0.55, 0.25]))
        rows += [place | dict(zip(FACES.states, face, strict=True)) for face in faces] or [place]
    target = Path(__file__).parent.parent / "examples" / "faces.csv"
    pd.DataFrame(rows).round(2).to_csv(target, index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
