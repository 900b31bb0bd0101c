"""What the records say. Nothing here needs Keras or a corpus."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sinkeras.arguments import check_choice
from sinkeras.experiments import TASKS, experiment
from sinkeras.experiments.plan import Claim
from sinkeras.experiments.records import RECORDED, Folder, Record, read_records

_COLUMNS = ["task", "dataset", "model", "metric", "mean", "std", "runs", "paper"]
_RESAMPLES, _AT_ONCE = 10_000, 100


class Estimate(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float


def recorded_tasks(folder: Folder = RECORDED) -> list[str]:
    """The tasks that have records in `folder`."""
    return [task for task in TASKS if Path(folder, task).expanduser().is_dir()]


def results(folder: Folder = RECORDED) -> pd.DataFrame:
    """A row for each system that has run and each of its paper's test metrics.

    `mean` and `std` are over the `runs` seeds. `std` is the sample deviation: 0 for
    a system without randomness, and missing for a single run of any other.
    """
    rows = []
    for task in recorded_tasks(folder):
        plan = experiment(task)
        for dataset in plan.datasets:
            for model, system in plan.systems.items():
                records = read_records(task, dataset, model, folder)
                for metric in plan.metrics if records else ():
                    x = pd.Series([record["test"][metric] for record in records])
                    figures = (x.mean(), x.std() if system.seeds else 0.0, len(x))
                    paper = plan.paper(model, dataset, metric)
                    rows.append((task, dataset, model, metric, *figures, paper))
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"paper": float})


def learning_curve(
    task: str, dataset: str, model: str, seed: int = 0, folder: Folder = RECORDED
) -> pd.DataFrame:
    """About 100 of a run's validations. `best` is 1 where its weights were kept."""
    by_seed = {x["seed"]: x for x in _records(task, dataset, model, folder)}
    return pd.DataFrame(by_seed[check_choice("seed", seed, by_seed)]["curve"])


def interval(
    task: str,
    dataset: str,
    metric: str,
    model: str,
    minus: str | None = None,
    folder: Folder = RECORDED,
    draw_seeds: bool = False,
) -> Estimate:
    """A system's test score, or its gap to the system `minus`, with an interval.

    The interval is a percentile bootstrap over the test set's questions, dialogues
    or chats, paired for a gap. Each is first averaged over the recorded seeds, so
    the interval tells what another test set might give. With `draw_seeds`, every
    draw also resamples each system's seeds, to tell what other seeds might give too.
    """
    systems = [_records(task, dataset, x, folder) for x in (model, minus) if x]
    if len({record["data"]["test"] for records in systems for record in records}) > 1:
        raise ValueError(f"The runs of {model} and {minus} differ in their test data.")
    units = systems[0][0]["units"]
    counts = units[check_choice("metric", metric, units)]["counts"]
    terms = [
        sign * np.array([record["units"][metric]["sums"] for record in records])
        for sign, records in zip((1, -1), systems, strict=False)
    ]
    if draw_seeds:
        return _bootstrap(terms, counts)
    return bootstrap(sum(term.mean(axis=0) for term in terms), counts)


def bootstrap(sums: ArrayLike, counts: ArrayLike = 1) -> Estimate:
    """The units' total `sums` over their total `counts`, with a percentile interval.

    Example:
        >>> bootstrap([0, 1])
        Estimate(value=0.5, low=0.0, high=1.0)
    """
    return _bootstrap([np.atleast_2d(sums)], counts)


def _bootstrap(terms: list[np.ndarray], counts: ArrayLike) -> Estimate:
    """For a sum of terms (seeds, units), which share their units but no seeds."""
    n = terms[0].shape[1]
    counts, values = np.broadcast_to(counts, n), []
    units, seeds = map(np.random.default_rng, (0, 1))
    for _ in range(_RESAMPLES // _AT_ONCE):
        draws = units.integers(n, size=(_AT_ONCE, n))
        times = np.array([np.bincount(draw, minlength=n) for draw in draws], float)
        total = np.zeros(_AT_ONCE)
        for term in terms:
            by_seed = np.einsum("su,du->sd", term, times)
            drawn = seeds.integers(len(term), size=by_seed.shape)
            total += np.take_along_axis(by_seed, drawn, axis=0).mean(axis=0)
        values.append(total / (times * counts).sum(axis=1))
    value = sum(term.mean(axis=0).sum() for term in terms) / counts.sum()
    return Estimate(float(value), *np.percentile(values, [2.5, 97.5]).tolist())


def judge(
    task: str, claim: Claim, folder: Folder = RECORDED
) -> tuple[str, Estimate | None]:
    """The verdict on a claim, and the gap that it rests on, with the seeds drawn."""
    pair = (claim.better, claim.worse)
    if claim.untestable:
        return "cannot be tested here", None
    if not all(read_records(task, claim.dataset, model, folder) for model in pair):
        return "not run yet", None
    gap = interval(task, claim.dataset, claim.metric, *pair, folder, draw_seeds=True)
    return verdict(gap, claim.by), gap


def verdict(gap: Estimate, by: float = 0.0) -> str:
    """On the claim that a gap is more than `by`."""
    if gap.low <= by <= gap.high:
        return "within noise"
    return "holds" if gap.low > by else "does not hold"


def _records(task: str, dataset: str, model: str, folder: Folder) -> list[Record]:
    plan = experiment(task)
    check_choice("dataset", dataset, plan.datasets)
    check_choice("model", model, plan.systems)
    if records := read_records(task, dataset, model, folder):
        return records
    raise FileNotFoundError(
        f"{folder} has no run of {model} on {dataset}. Make one with "
        f"`sinkeras reproduce {task} --model {model}`."
    )
