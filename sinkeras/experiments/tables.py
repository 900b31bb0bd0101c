"""The records as Markdown tables. Accuracy is in per cent, as in the papers."""

from collections.abc import Sequence
from statistics import mean, median, stdev

from sinkeras.experiments import experiment
from sinkeras.experiments.plan import Claim
from sinkeras.experiments.records import Folder, Record, read_records
from sinkeras.experiments.results import Estimate, interval, judge, recorded_tasks

Row = dict[str, str]
_NAMES = {"map": "MAP", "mrr": "MRR", "wikiqa": "WikiQA", "swda": "SwDA"}
_NAMES |= {"camrest": "CamRest"}


def label(name: str) -> str:
    """A metric's or data set's name in print."""
    return _NAMES.get(name, name.replace("_", ", ").capitalize())


def scale(metric: str) -> int:
    return 1 if metric in ("map", "mrr") else 100


def results_table(task: str, folder: Folder) -> str:
    """For each data set: every system's scores, seeds and figures in the paper."""
    plan, tables = experiment(task), []
    for dataset in plan.datasets:
        rows = []
        for model, system in plan.systems.items():
            records, main = read_records(task, dataset, model, folder), plan.metrics[0]
            row = {"System": f"`{model}`" + (system.note and f" ({system.note})")}
            for metric in (*plan.metrics, *plan.extra_metrics):
                row[label(metric)] = _mean(records, metric)
                paper = _number(plan.paper(model, dataset, metric), metric)
                row[f"{label(metric)} in the paper"] = paper
            seeds = (_number(record["test"][main], main) for record in records)
            row[f"{label(main)} by seed"] = ", ".join(seeds)
            rows.append(
                row | {f"{label(main)} on dev": _mean(records, main, "dev", "")}
            )
        title = f"**{label(dataset)}**\n\n" if len(plan.datasets) > 1 else ""
        tables.append(title + _markdown(rows))
    return "\n\n".join(tables)


def headline_table(folder: Folder) -> str:
    """The paper's metrics for the main systems of each task that has records."""
    rows, captions = [], []
    for task in recorded_tasks(folder):
        plan = experiment(task)
        metrics = " / ".join(map(label, plan.metrics))
        names = [training[0] for training in plan.trainings]
        for dataset in names:
            for k, model in enumerate(plan.headline):
                records = read_records(task, dataset, model, folder)
                ours = " / ".join(_mean(records, x) for x in plan.metrics)
                paper = (
                    _number(plan.paper(model, dataset, x), x) for x in plan.metrics
                )
                row = {"Test set": "" if k else f"{label(dataset)}, {metrics}"}
                row |= {"System": f"`{model}`", "Ours": ours if records else "not run"}
                row |= {"Runs": str(len(records))}
                rows.append(row | {"Paper": " / ".join(filter(None, paper))})
        if plan.caption:
            captions.append(f"{', '.join(map(label, names))}: {plan.caption}")
    return "\n\n".join([_markdown(rows), *captions])


def claims_table(task: str, claims: Sequence[Claim], folder: Folder) -> str:
    """Each claim's gap in the paper and here, and the verdict."""
    plan, rows = experiment(task), []
    for claim in claims:
        (verdict, gap), metric = judge(task, claim, folder), claim.metric
        text = claim.text or f"`{claim.better}` beats `{claim.worse}`"
        if len(plan.datasets) > 1:
            text = f"{label(claim.dataset)}: {text}"
        theirs = ours = fixed = drawn = test = ""
        pair = (claim.better, claim.worse)
        if claim.untestable:
            verdict += f": {claim.untestable}"
        else:
            first, second = (plan.paper(x, claim.dataset, metric) for x in pair)
            theirs = _number(first - second, metric, "+") if first and second else ""
        if gap:
            ours, drawn = _number(gap.value, metric, "+"), _bounds(gap, metric)
            fixed = _bounds(
                interval(task, claim.dataset, metric, *pair, folder), metric
            )
            test = _sign_tests(task, claim, folder) if claim.sign_test else ""
        row = {"Claim": text, "Metric": label(metric), "Paper's gap": theirs}
        row |= {"Our gap": ours, "95% interval": fixed, "With seeds drawn": drawn}
        rows.append(row | {"Sign test by seed": test, "Verdict": verdict})
    return _markdown(rows)


def runs_table(task: str, folder: Folder) -> str:
    """What each system's runs took, and on what."""
    plan, rows = experiment(task), []
    for model in plan.systems:
        by_set = (read_records(task, x[0], model, folder) for x in plan.trainings)
        if runs := [record for records in by_set for record in records]:
            row = {"System": f"`{model}`", "Runs": str(len(runs))}
            for name, clock in [("Median seconds", "wall"), ("CPU seconds", "cpu")]:
                row[name] = f"{median(x['seconds'][clock] for x in runs):,.0f}"
            machine = "{device}; {cpu}, {cores} cores".format_map
            vectors = {x["vectors"]["file"] for x in runs if x["vectors"]}
            row["Machine"] = " / ".join(sorted({machine(x["hardware"]) for x in runs}))
            rows.append(row | {"Word vectors": " / ".join(sorted(vectors))})
    return _markdown(rows)


def _sign_tests(task: str, claim: Claim, folder: Folder) -> str:
    from sinkeras.baselines.messages import sign_test

    better, worse = (
        [list(x["rows"]["right"]) for x in read_records(task, claim.dataset, m, folder)]
        for m in (claim.better, claim.worse)
    )
    texts = []
    for k in range(max(len(better), len(worse))):
        first, second = better[k % len(better)], worse[k % len(worse)]
        p = sign_test(first, second, ["1"] * len(first))
        against = " (against)" if first.count("1") < second.count("1") else ""
        texts.append(("p < 0.001" if p < 0.001 else f"p = {p:.3f}") + against)
    return ", ".join(texts)


def _number(value: float | None, metric: str, sign: str = "") -> str:
    digits = 3 if scale(metric) == 1 else 1
    return "" if value is None else f"{value * scale(metric):{sign}.{digits}f}"


def _bounds(gap: Estimate, metric: str) -> str:
    return f"{_number(gap.low, metric, '+')} to {_number(gap.high, metric, '+')}"


def _mean(
    records: list[Record], metric: str, split: str = "test", none: str = "not run"
) -> str:
    if not (values := [x[split][metric] for x in records if metric in x[split]]):
        return "" if records else none
    deviation = f" ± {_number(stdev(values), metric)}" if len(values) > 1 else ""
    return _number(mean(values), metric) + deviation


def _markdown(rows: list[Row]) -> str:
    """A table without its empty columns."""
    if not rows:
        return "Not run."
    names = [name for name in rows[0] if any(row[name] for row in rows)]
    lines = [names, ["---"] * len(names), *([row[x] for x in names] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
