"""The runner and its records, on made-up systems."""

import json
import subprocess
import sys
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from filelock import FileLock
from scipy.stats import bootstrap

from sinkeras.cli import main
from sinkeras.experiments import TASKS, experiment
from sinkeras.experiments.plan import Claim, Experiment, System
from sinkeras.experiments.records import RECORDED, _thin, read_records, record_path
from sinkeras.experiments.report import refreshed, write_figures
from sinkeras.experiments.results import interval, judge, learning_curve, results
from sinkeras.experiments.run import Outcome, Run, classified, ranked
from sinkeras.experiments.runner import reproduce
from sinkeras.tasks import Settings

# 40 chats of 5 or 15 rows.
CHATS = np.repeat(np.arange(40), [5, 15] * 20)
TABLE = pd.DataFrame({"text": "a private sentence", "label": 1, "chat": CHATS})
claim = partial(Claim, "a", "accuracy")


def guesses(rate, seed):
    rng = np.random.default_rng([seed, int(100 * rate)])
    return (rng.random(len(TABLE)) < rate).astype(int)


@pytest.fixture
def toy(monkeypatch):
    """Registers the task "toy". `toy.calls` lists its trainings."""

    def guess(rate, run):
        module.calls.append((rate, run.seed, *run.datasets))
        scored = classified(TABLE, guesses(rate, run.seed), CHATS, early=CHATS < 10)
        return Outcome(dict.fromkeys(run.datasets, scored), scored, {"train": TABLE})

    plan = Experiment(
        trainings=[["a", "b"], ["c"]],
        metrics=["accuracy"],
        systems={
            "good": System(partial(guess, 0.8), {"a": {"accuracy": 0.75}}, seeds=3),
            "near": System(partial(guess, 0.79), seeds=2),
            "poor": System(partial(guess, 0.5), {"a": {"accuracy": 0.6}}, note="fixed"),
        },
        headline=["good", "near"],
        claims=[claim("good", "poor", sign_test=True), claim("good", "near")],
        checks=[claim(text="it scales", untestable="no data")],
        extra_metrics=["early"],
        caption="Made up.",
    )
    module = SimpleNamespace(EXPERIMENT=plan, calls=[])
    monkeypatch.setitem(sys.modules, "toy", module)
    monkeypatch.setitem(TASKS, "toy", "toy")
    return module


def test_ranked_keeps_each_answerable_question():
    table = pd.DataFrame({"group": [1, 1, 1, 2, 3, 3], "label": [1, 0, 1, 0, 0, 1]})
    scored = ranked(table, [3, 2, 1, 9, 5, 4])
    assert scored.units["map"]["sums"] == pytest.approx([(1 + 2 / 3) / 2, 1 / 2])
    assert scored.metrics == pytest.approx({"map": 2 / 3, "mrr": 3 / 4})


def test_classified_counts_by_unit_whatever_the_index():
    table = pd.DataFrame({"label": list("xyxx"), "unit": list("baba")}, [7, 7, 2, 0])
    late = pd.Series([False, False, True, True], table.index)
    scored = classified(table, list("xxxx"), table["unit"], late=late, no=[False] * 4)
    assert scored.rows == {"right": "1011"}
    assert scored.units["accuracy"] == {"sums": [1, 2], "counts": [2, 2]}
    assert scored.metrics == {"accuracy": 0.75, "late": 1.0}


def test_one_training_serves_two_data_sets_and_is_not_repeated(toy, tmp_path, capsys):
    reproduce("toy", tmp_path, ["good", "poor"], seeds=1)
    files = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.json")}
    assert (len(toy.calls), len(files)) == (4, 6)
    reproduce("toy", tmp_path, ["good", "poor"], seeds=2)
    assert toy.calls[4:] == [(0.8, 1, "a", "b"), (0.8, 1, "c")]
    assert "4 of 6 runs are finished. About 0:00:" in capsys.readouterr().out
    assert files == {path: path.stat().st_mtime_ns for path in files}


def test_a_run_that_another_process_holds_is_left_to_it(toy, tmp_path, capsys):
    (tmp_path / ".work").mkdir()
    with FileLock(tmp_path / ".work" / "a-poor-seed-0.lock"):
        reproduce("toy", tmp_path, ["poor"])
    assert toy.calls == [(0.5, 0, "c")]
    assert "1 of 2 runs are finished" in capsys.readouterr().out


def test_a_record_has_provenance_but_no_text_or_path(toy, tmp_path):
    reproduce("toy", tmp_path, ["poor"])
    text = record_path(tmp_path, "toy", "b", "poor", 0).read_text()
    record = json.loads(text)
    assert "private" not in text and str(tmp_path) not in text
    assert record["versions"]["numpy"] == np.__version__
    assert record["hardware"]["cpu"] and set(record["data"]) == {"train", "dev", "test"}
    assert record["rows"]["right"] == "".join(map(str, guesses(0.5, 0)))


@pytest.mark.slow
def test_keeping_models_passes_over_a_baseline(toy, tmp_path):
    from sinkeras.baselines.cnn import CNNRanker

    def train(run):
        scored = classified(TABLE, guesses(0.5, 0), CHATS)
        model = CNNRanker()
        model._history = [{"step": 1}]
        return Outcome({"a": scored}, scored, {}, model)

    toy.EXPERIMENT = Experiment([["a"]], ["accuracy"], {"cnn": System(train)})
    reproduce("toy", tmp_path, keep_models=True)
    assert read_records("toy", "a", "cnn", tmp_path)[0]["settings"]["model"] == "cnn"


def test_a_thinned_curve_keeps_the_last_and_the_kept_validation():
    history = pd.DataFrame({"step": range(680), "val_map": 0.5, "val_loss": 1.0})
    history.loc[[3, 4, 5], ["val_map", "val_loss"]] = [[0.7, 2], [0.7, 1], [0.7, 3]]
    curve = pd.DataFrame(_thin(history))
    assert len(curve) <= 101 and curve["step"].iloc[-1] == 679
    assert curve.query("best == 1")["step"].tolist() == [4]


def test_commands(toy, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["reproduce", "toy", "--model", "good", "poor"]) == 0
    assert main(["reproduce", "toy", "--model", "near", "--seeds", "1"]) == 0
    assert main(["results", "--json", "--from", "sinkeras-results"]) == 0
    good, near, poor = json.loads(capsys.readouterr().out)[:3]
    scores = [guesses(0.8, seed).mean() for seed in range(3)]
    assert good == pytest.approx(
        {"task": "toy", "dataset": "a", "model": "good", "metric": "accuracy"}
        | {"mean": np.mean(scores), "std": np.std(scores, ddof=1)}
        | {"runs": 3, "paper": 0.75},
        abs=1e-6,
    )
    assert (near["std"], near["paper"], poor["std"]) == (None, None, 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("reproduce toy --model good best", "one of 'good', 'near', 'poor'"),
        ("reproduce toy --seeds 0", "`seeds` must be an integer >= 1"),
        ("results --from nowhere", "nowhere has no results"),
    ],
)
def test_bad_arguments(toy, tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert main(arguments.split()) == 1
    assert message in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_the_interval_is_scipys_paired_bootstrap(toy, tmp_path):
    reproduce("toy", tmp_path)
    good, near = (
        np.mean([np.bincount(CHATS, guesses(rate, k)) for k in range(seeds)], axis=0)
        for rate, seeds in [(0.8, 3), (0.79, 2)]
    )
    expected = bootstrap(
        (good, near, np.bincount(CHATS)),
        lambda a, b, n, axis: (a.sum(axis) - b.sum(axis)) / n.sum(axis),
        paired=True,
        method="percentile",
        random_state=1,
    ).confidence_interval
    gap = interval("toy", "a", "accuracy", "good", "near", tmp_path)
    assert gap.value == pytest.approx((good - near).sum() / len(CHATS))
    assert gap[1:] == pytest.approx(tuple(expected), abs=0.002)
    assert interval("toy", "a", "accuracy", "good", "good", tmp_path) == (0, 0, 0)

    path = record_path(tmp_path, "toy", "a", "near", 1)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"data": {"test": "x"}}))
    with pytest.raises(ValueError, match="differ in their test data"):
        interval("toy", "a", "accuracy", "good", "near", tmp_path)


def write_runs(folder, model, runs):
    for seed, sums in enumerate(runs):
        path = record_path(folder, "toy", "a", model, seed)
        path.parent.mkdir(parents=True, exist_ok=True)
        units = {"accuracy": {"sums": list(sums), "counts": [1] * len(sums)}}
        path.write_text(
            json.dumps({"seed": seed, "data": {"test": ""}, "units": units})
        )


def test_the_interval_with_seeds_drawn_matches_a_loop(toy, tmp_path):
    rng = np.random.default_rng(2)
    shared = rng.random(30)
    a, b = (
        shared + 0.1 * rng.random((k, 1)) + 0.1 * rng.random((k, 30)) for k in (5, 3)
    )
    write_runs(tmp_path, "good", a)
    write_runs(tmp_path, "near", b)
    gaps = []
    for _ in range(10_000):
        units = rng.integers(30, size=30)
        first, second = (rng.choice(x, len(x))[:, units].mean() for x in (a, b))
        gaps.append(first - second)
    gap = interval("toy", "a", "accuracy", "good", "near", tmp_path, draw_seeds=True)
    assert gap.value == pytest.approx(a.mean() - b.mean())
    assert gap[1:] == pytest.approx(np.percentile(gaps, [2.5, 97.5]), abs=0.002)


def test_one_lucky_seed_makes_no_claim_hold(toy, tmp_path):
    write_runs(tmp_path, "good", [[0.9] * 20, [0.4] * 20, [0.4] * 20])
    write_runs(tmp_path, "near", [[0.5] * 20])
    assert interval("toy", "a", "accuracy", "good", "near", tmp_path).low > 0
    verdict, gap = judge("toy", claim("good", "near"), tmp_path)
    assert verdict == "within noise" and gap.low == pytest.approx(-0.1)


def test_verdicts(toy, tmp_path):
    assert judge("toy", claim("good", "poor"), tmp_path) == ("not run yet", None)
    reproduce("toy", tmp_path)
    for verdict, claimed in [
        ("holds", claim("good", "poor")),
        ("does not hold", claim("poor", "good")),
        ("within noise", claim("good", "near")),
        ("holds", claim("near", "good", by=-0.2)),
        ("cannot be tested here", claim(untestable="no data")),
    ]:
        assert judge("toy", claimed, tmp_path)[0] == verdict


def test_the_report_fills_marked_places_from_the_records(toy, tmp_path):
    reproduce("toy", tmp_path, ["good", "poor"])
    markers = ["results: toy", "claims: toy", "checks: toy", "runs: toy", "headline"]
    page = "".join(f"Prose.\n<!-- {x} -->\nold\n<!-- end -->\n" for x in markers)
    new = refreshed(page, tmp_path)
    scores = [guesses(0.8, seed).mean() for seed in range(3)]
    assert f"{100 * np.mean(scores):.1f} ± {100 * np.std(scores, ddof=1):.1f}" in new
    assert ", ".join(f"{100 * score:.1f}" for score in scores) in new
    for part in (
        "| not run |",
        "| +15.0 |",
        "| holds",
        "| not run yet",
        "p <",
        "no data",
    ):
        assert part in new
    assert new.count("Prose.") == new.count("Made up.") == 5 and "\nold" not in new
    assert refreshed(new, tmp_path) == new
    record_path(tmp_path, "toy", "a", "good", 2).unlink()
    assert refreshed(new, tmp_path) != new
    with pytest.raises(ValueError, match="<!-- end -->"):
        refreshed("<!-- claims: toy -->\nProse.\n" + page, tmp_path)


def test_the_headline_has_mrr_beside_map(tmp_path):
    for seed, (map_, mrr) in enumerate([(0.5, 0.7), (0.6, 0.7)]):
        path = record_path(tmp_path, "answer-selection", "wikiqa", "sin", seed)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"seed": seed, "test": {"map": map_, "mrr": mrr}}))
    table = refreshed("<!-- headline -->\n<!-- end -->", tmp_path)
    assert "| WikiQA, MAP / MRR | `file-order` | not run | 0 |  |" in table
    assert "| `sin` | 0.550 ± 0.071 / 0.700 ± 0.000 | 2 | 0.657 / 0.672 |" in table


def test_figures(toy, tmp_path):
    reproduce("toy", tmp_path, ["good", "poor"])
    write_figures(tmp_path / "figures", tmp_path)
    assert (tmp_path / "figures" / "toy.png").read_bytes().startswith(b"\x89PNG")


def test_the_docs_agree_with_the_records(request):
    root = request.config.rootpath
    for path in [root / "README.md", *root.glob("docs/*.md")]:
        text = path.read_text("utf-8")
        assert text == refreshed(text), f"{path.name} is stale: run `make figures`"


@pytest.mark.parametrize("task", TASKS)
def test_claims_and_records_name_known_systems(task):
    plan = experiment(task)
    assert set(plan.headline) <= set(plan.systems)
    for x in (*plan.claims, *plan.checks):
        assert x.untestable or {x.better, x.worse} <= set(plan.systems)
        assert x.dataset in plan.datasets
    rows = results().query("task == @task and metric == @plan.metrics[0]")
    assert rows["runs"].sum() == len(list((RECORDED / task).rglob("*.json")))


@pytest.mark.parametrize("task", ["answer-selection", "dialogue-acts"])
def test_the_recorded_runs_of_a_system_differ_only_in_their_seed(task):
    defaults = vars(Settings("any"))  # For settings that are newer than a record.
    for folder in RECORDED.glob(f"{task}/*/*"):
        first, *others = (
            (defaults | x["settings"] | {"seed": None}, x["data"], x["vectors"])
            for x in read_records(task, *folder.parts[-2:])
        )
        assert others == [first] * len(others), folder.name


@pytest.mark.slow
def test_results_loads_no_keras():
    code = "import sys, sinkeras.cli as c; sys.exit(c.main(['results']) or %s)"
    subprocess.run([sys.executable, "-c", code % "'keras' in sys.modules"], check=True)


@pytest.mark.slow
def test_a_resumed_run_equals_an_uninterrupted_one(toy, tmp_path, monkeypatch, capsys):
    import sinkeras
    from sinkeras.tasks.callbacks import KeepBest

    table = pd.read_csv(RECORDED.parent / "pairs.csv").head(24)
    table["group"] = table["sentence1"]
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("the 1 0 2\na 0 1 -1\nis 2 1 0\nwhat -1 1 1\n")

    def train(run):
        settings = {"units": 3, "epochs": 3, "batch_size": 6, "validate_every": 2}
        model = sinkeras.PairClassifier("lstm", vectors, "paper", run.seed, **settings)
        scored = ranked(table, run.fit(model, table, table).predict(table)["score"])
        return Outcome({"a": scored}, scored, {"train": table}, model)

    def interrupt(self, batch, logs=None):
        if self.epochs_done == 2:
            raise KeyboardInterrupt

    toy.EXPERIMENT = Experiment([["a"]], ["map"], {"net": System(train, seeds=1)})
    reproduce("toy", tmp_path / "whole", keep_models=True)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(KeepBest, "on_train_batch_begin", interrupt)
        patch.setattr(Run, "seconds", {"wall": 1000.0, "cpu": 2000.0})
        reproduce("toy", tmp_path / "parts")
    capsys.readouterr()
    reproduce("toy", tmp_path / "parts")
    output = capsys.readouterr().out
    assert "Epoch 3/3" in output and "Epoch 2/3" not in output

    (whole,), (parts,) = (
        read_records("toy", "a", "net", tmp_path / x) for x in ("whole", "parts")
    )
    assert parts["seconds"]["wall"] > 1000 and parts["seconds"]["cpu"] > 2000
    for record in (whole, parts):
        del record["seconds"], record["curve"]["seconds"]
    assert whole == parts and str(tmp_path) not in json.dumps(whole)
    assert whole["vectors"]["file"] == "vectors.txt"
    best = learning_curve("toy", "a", "net", 0, tmp_path / "whole").query("best == 1")
    assert best["val_map"].item() == pytest.approx(whole["dev"]["map"], abs=1e-4)
    kept = sinkeras.load(tmp_path / "whole" / "models" / "a-net-seed-0.keras")
    assert kept.evaluate(table)["map"] == pytest.approx(whole["test"]["map"], abs=1e-5)
