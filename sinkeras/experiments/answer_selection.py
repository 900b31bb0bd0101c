"""Table 2 of Liu et al. (2016): answer selection on WikiQA, and our ablations."""

from dataclasses import replace
from functools import partial
from itertools import pairwise
from pkgutil import resolve_name
from typing import Any

import sinkeras
from sinkeras.datasets.wikiqa import load_answer_phrases, load_wikiqa
from sinkeras.experiments.beyond import wikiqa_lessons
from sinkeras.experiments.plan import Claim, Experiment, System
from sinkeras.experiments.run import Outcome, Run, ranked

_SPLITS = ("train", "dev", "test")


def _train(task: str, model: str, settings: dict[str, Any], run: Run) -> Outcome:
    train, dev, test = map(load_wikiqa, _SPLITS)
    ranker = resolve_name(task)(model, "glove", "paper", run.seed, **settings)
    run.fit(ranker, train, dev)
    on_dev, on_test = (ranked(x, ranker.predict(x)["score"]) for x in (dev, test))
    return Outcome({"wikiqa": on_test}, on_dev, {"train": train}, ranker)


def _sin_with_flows(run: Run) -> Outcome:
    from sinkeras.experiments.flows import flow_record  # Loads Keras.

    answers = load_answer_phrases("test")
    outcome = _network("sin")(run)
    flows = flow_record(outcome.model, outcome.train["train"], answers)
    return replace(outcome, extra={"flows": flows})


def _train_plus(taught: bool, settings: dict[str, Any], run: Run) -> Outcome:
    train = load_wikiqa("train", answerable=True)
    dev, test = map(load_wikiqa, _SPLITS[1:])
    more = {"pretraining": wikiqa_lessons()} if taught else {}
    ranker = sinkeras.PairClassifier("sin-plus", "glove", seed=run.seed, **settings)
    run.fit(ranker, train, dev, **more)
    on_dev, on_test = (ranked(x, ranker.predict(x)["score"]) for x in (dev, test))
    return Outcome({"wikiqa": on_test}, on_dev, {"train": train, **more}, ranker)


def _cross_encoder(run: Run) -> Outcome:
    from sinkeras.teacher import CROSS_ENCODER, taught

    dev, test = (ranked(x, taught(x)["score"]) for x in map(load_wikiqa, _SPLITS[1:]))
    return Outcome({"wikiqa": test}, dev, {}, None, {"model": CROSS_ENCODER})


def _fit(name: str, vectors: str | None, run: Run) -> Outcome:
    train, dev, test = map(load_wikiqa, _SPLITS)
    fit = resolve_name("sinkeras.baselines.rankers:RANKERS")[name]
    score = fit(train, dev, run.seed)
    on_dev, on_test = (ranked(x, score(x.drop(columns="label"))) for x in (dev, test))
    settings = {"vectors": vectors}
    return Outcome({"wikiqa": on_test}, on_dev, {"train": train}, None, settings)


def _network(model: str, task: str = "sinkeras:PairClassifier", **settings: Any) -> Any:
    return partial(_train, task, model, settings)


def _ranker(name: str, vectors: str | None = None) -> Any:
    return partial(_fit, name, vectors)


def _paper(map: float, mrr: float) -> dict[str, dict[str, float]]:
    return {"wikiqa": {"map": map, "mrr": mrr}}


def _ablation(model: str, note: str, **settings: Any) -> System:
    return System(_network(model, **settings), seeds=3, note=note)


def _plus(note: str, taught: bool = False, **settings: Any) -> System:
    return System(
        partial(_train_plus, taught, {"epochs": 3} | settings), seeds=3, note=note
    )


_CNN = "sinkeras.baselines.cnn:CNNRanker"
_ABLATIONS = {
    "sin-no-peephole": _ablation("sin", "no peepholes", peephole=None),
    "sin-diagonal": _ablation("sin", "diagonal peepholes", peephole="diagonal"),
    "sin-no-gate": _ablation("sin", "no interaction gate", gate=False),
    "sin-mean": _ablation("sin", "mean of the flows", reduction="mean"),
    "sin-tuned": _ablation("sin", "tuned word vectors", tune_vectors=True),
    "sin-shuffled": _ablation("sin", "batches of mixed length", sort_batches=False),
}
_ROW_BY_ROW: Any = {"listwise": False, "batch_size": 100}
_PLUS = {  # Each adds one idea to the one before.
    "sin-plus-bare": _plus("no matches, no softmax", matching=False, **_ROW_BY_ROW),
    "sin-plus-pointwise": _plus("no softmax over the candidates", **_ROW_BY_ROW),
    "sin-plus": _plus(""),
    "sin-plus-taught": _plus("learned from the cross-encoder", True),
}
_claim = partial(Claim, "wikiqa", "map")

EXPERIMENT = Experiment(
    trainings=[["wikiqa"]],
    metrics=["map", "mrr"],
    systems={
        "random": System(_ranker("random"), seeds=5),
        "file-order": System(_ranker("file-order"), note="reads no text"),
        "word-overlap": System(_ranker("word-overlap")),
        "lclr": System(
            _ranker("lclr", "glove"),
            _paper(0.599, 0.609),
            note="other lexical resources",
        ),
        "pv": System(_ranker("pv"), _paper(0.511, 0.516), 5),
        "cnn": System(_network("cnn", _CNN), _paper(0.619, 0.628), 5),
        "abcnn": System(_network("abcnn", _CNN), _paper(0.660, 0.677), 5),
        "lstm": System(_network("lstm"), _paper(0.634, 0.648), 5),
        "sin": System(_sin_with_flows, _paper(0.657, 0.672), 5),
        "sin-conv": System(_network("sin-conv"), _paper(0.674, 0.693), 5),
        **_ABLATIONS,
        "sin-conv-window-3": _ablation("sin-conv", "three-word phrases", window=3),
        **_PLUS,
        "sin-plus-order": _plus("reads the candidates' order", candidate_order=True),
        "cross-encoder": System(_cross_encoder, note="MiniLM, trained on MS MARCO"),
    },
    headline=["file-order", "lstm", "sin", "sin-conv", "sin-plus", "sin-plus-taught"],
    claims=[  # Section 4.1.4.
        *(_claim("sin", other) for other in ("lstm", "pv", "cnn")),
        _claim("abcnn", "sin"),
        *(_claim("sin-conv", x) for x in ("sin", "lstm", "abcnn", "cnn", "pv", "lclr")),
        _claim(  # The paper counts 0.017, from SIN to SIN-CONV, as an improvement.
            "sin-conv",
            "sin-conv-window-3",
            by=-0.017,
            text="a window of 2 beats 3, or trails it by under 0.017",
        ),
        _claim(
            text="more convolution layers gain little",
            untestable="the paper gives neither that network nor its figures",
        ),
    ],
    checks=[
        *(_claim("sin-conv", other) for other in ("file-order", "word-overlap")),
        *(_claim("sin", other) for other in _ABLATIONS),
        *(_claim(better, worse) for worse, better in pairwise(_PLUS)),
        _claim("sin-plus-order", "sin-plus"),
        *(_claim(x, "sin-conv") for x in ("sin-plus", "sin-plus-taught")),
    ],
)
