"""The choices that the SIN paper leaves open, on Switchboard's development set.

    python benchmarks/open_choices.py [CHOICE ...] [--model NAME] [--seed N]

Each choice is one training by the paper's recipe, but validated less often. The
score moves by a point between validations, so compare the best epoch's mean.
"""

import argparse

from speed import header, row

import sinkeras
from sinkeras.datasets.swda import load_swda

CHOICES = {
    "as-recorded": {},
    "half-rate": {"learning_rate": 0.5},
    "frozen-vectors": {"tune_vectors": False},
    "diagonal-peepholes": {"peephole": "diagonal"},
    "mean-loss": {"sum_loss": False},
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("choices", nargs="*", choices=CHOICES, help="default: all")
    parser.add_argument("--model", default="sin-ld")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    train, dev = load_swda("train"), load_swda("dev")
    header("Choice", "Best epoch", "Its mean", "Its deviation", "Best score")
    for name in args.choices or CHOICES:
        settings = {"patience": 5, "validate_every": 50, **CHOICES[name]}
        tagger = sinkeras.DialogueActTagger(
            args.model, "glove", "paper", args.seed, **settings
        )
        curve = tagger.fit(train, dev, verbose=False).history
        scores = 100 * curve.set_index("epoch")["val_accuracy"]
        epoch = scores.groupby("epoch").mean().idxmax()
        figures = scores[epoch].mean(), scores[epoch].std(), scores.max()
        row(
            f"`{name}`",
            f"{epoch} of {scores.index[-1]}",
            *(f"{x:.1f}" for x in figures),
        )
