"""What the fast choices cost in quality, on WikiQA's development set.

    python benchmarks/quality.py [--epochs N]

Each variant is trained with three seeds by the paper's recipe, but shorter.
"""

import argparse

import numpy as np
from speed import header, row

import sinkeras
from sinkeras.datasets.wikiqa import load_wikiqa

VARIANTS = {
    "Batches of similar length, frozen vectors": {},
    "Shuffled batches": {"sort_batches": False},
    "Tuned vectors": {"tune_vectors": True},
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--epochs", type=int, default=2)
    epochs = parser.parse_args().epochs
    train, dev = load_wikiqa("train"), load_wikiqa("dev")
    header("SIN", "Best MAP, seeds 0, 1, 2", "Mean", "Mean of the last epoch")
    for name, settings in VARIANTS.items():
        curves = [
            sinkeras.PairClassifier(
                "sin", "glove", "paper", seed, validate_every=50, **settings
            )
            .fit(train, dev, epochs, verbose=False)
            .history
            for seed in range(3)
        ]
        best = [curve["val_map"].max() for curve in curves]
        late = [curve["val_map"][curve["epoch"] == epochs].mean() for curve in curves]
        each = ", ".join(f"{score:.3f}" for score in best)
        row(name, each, f"{np.mean(best):.3f}", f"{np.mean(late):.3f}")
