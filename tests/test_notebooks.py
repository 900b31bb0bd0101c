"""The notebooks as files, and the course's helpers. nbval runs the notebooks."""

import base64
import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path
from unittest import mock

import matplotlib.pyplot as plt
import nbformat
import pytest
from IPython.core.inputtransformer2 import TransformerManager

from sinkeras import course
from sinkeras.datasets.download import MissingDataError

FOLDER = Path(__file__).parents[1] / "notebooks"
NAMES = sorted({x.name for x in [*FOLDER.glob("*.ipynb"), *FOLDER.glob("s*/*.ipynb")]})
BUILD = runpy.run_path(str(FOLDER / "build.py"))
is_exercise = BUILD["is_exercise"]
each_notebook = pytest.mark.parametrize("name", NAMES)


def solved(name, folder=FOLDER):
    return nbformat.read(folder / "solutions" / name, as_version=4).cells


def unsolved(name, folder=FOLDER):
    return nbformat.read(folder / name, as_version=4).cells


def printed(cell):
    return "".join(output.get("text", "") for output in cell.outputs)


@each_notebook
def test_the_two_forms_differ_only_in_the_exercises(name):
    number = 0
    for answer, blank in zip(solved(name), unsolved(name), strict=True):
        if not is_exercise(answer):
            assert blank == answer, "Run notebooks/build.py."
            assert "SOLUTION" not in blank.source
            continue
        number += 1
        assert blank.source == BUILD["without_solution"](answer).source
        assert printed(blank) == f"Exercise {number}: not solved yet.\n"
        assert printed(answer) == f"Exercise {number}: correct.\n"
        assert not answer.metadata.get("tags"), "nbval must compare this output."
    assert number >= 3


@each_notebook
def test_the_opening(name):
    opening, setup, switch, imports, *_ = solved(name)
    assert opening.source.startswith(f"# {int(name[:2])}. ")
    assert "You will be able to" in opening.source and "Running time" in opening.source
    assert setup.source == solved(NAMES[0])[1].source
    assert switch.source.startswith("FULL_TRAINING = False")
    assert re.fullmatch(r"Computing on the [CG]PU with \w+\.\n", printed(imports))


@each_notebook
@pytest.mark.parametrize("form", [solved, unsolved])
def test_sinkeras_is_imported_before_keras(name, form):
    """Else its settings come too late: on Intel, TensorFlow is slow and noisy."""
    code = "\n".join(cell.source for cell in form(name) if cell.cell_type == "code")
    order = re.findall(r"^(?:from|import) (sinkeras|keras)\b", code, re.MULTILINE)
    assert order[0] == "sinkeras"


@each_notebook
def test_links_lead_to_notebooks(name):
    text = "".join(x.source for x in solved(name) if x.cell_type == "markdown")
    assert set(re.findall(r"\]\((\w+\.ipynb)\)", text)) <= set(NAMES)


@each_notebook
def test_outputs_are_of_one_clean_run(name):
    cells = [cell for cell in solved(name) if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    for output in (output for cell in cells for output in cell.outputs):
        assert output.output_type != "error" and output.get("name") != "stderr"
        data = dict(output.get("data", {}))
        if data.pop("image/png", None):
            assert output.metadata["image/png"]["alt"]
        data.pop("application/vnd.jupyter.widget-view+json", None)
        text = output.get("text", "") + "".join(data.values())
        assert not re.search(r"\r|\x1b|%\||Warning|Going on with", text)
        assert not re.search(r"(?<![\w/<:])/[\w.-]+/|[A-Z]:\\", text), "a local path"


def run_setup(installed, url=""):
    """The commands that the setup cell would run."""
    source = solved(NAMES[0])[1].source.replace('GIT_URL = ""', f"GIT_URL = {url!r}")
    shell = mock.Mock()
    names = {"get_ipython": lambda: shell}
    with mock.patch("importlib.metadata.distributions", return_value=[1] * installed):
        exec(TransformerManager().transform_cell(source), names)
    calls = shell.run_line_magic.call_args_list
    return [" ".join(call.args).format_map(names) for call in calls]


def test_setup_installs_only_from_a_url_or_a_wheel(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    url = "https://example.org/fork"
    pip = 'pip install --quiet "sinkeras[tensorflow,chitchat] @'
    assert run_setup(installed=True, url=url) == []
    with pytest.raises(ModuleNotFoundError, match="GIT_URL or upload a wheel"):
        run_setup(installed=False)
    assert run_setup(installed=False, url=url) == [f'{pip} git+{url}"']
    wheel = tmp_path / "sinkeras-0.1.0-py3-none-any.whl"
    wheel.touch()
    assert run_setup(installed=False) == [f'{pip} {wheel.as_uri()}"']


@pytest.mark.slow
def test_nbval_runs_only_the_solved_form_and_cannot_download(tmp_path):
    (tmp_path / "solutions").mkdir()
    (tmp_path / "conftest.py").write_text((FOLDER / "conftest.py").read_text())
    sources = {
        "solutions/a.ipynb": "import pooch\nassert pooch.retrieve.side_effect",
        "a.ipynb": "assert False",
    }
    for name, source in sources.items():
        cells = [nbformat.v4.new_code_cell(source)]
        nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / name)
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env"]
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONSTARTUP"}
    run = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0 and "1 passed" in run.stdout, run.stdout


def test_a_missing_corpus_is_a_notice_unless_it_is_required(monkeypatch, capsys):
    missing = mock.Mock(side_effect=MissingDataError("No corpus."))
    monkeypatch.delenv("SINKERAS_REQUIRE_DATA", raising=False)
    assert course.load(lambda: [1], instead="a toy") == [1]
    assert course.load(missing, instead="a toy") is None
    assert capsys.readouterr().out == "No corpus.\nGoing on with a toy instead.\n"
    with pytest.raises(ValueError, match="damaged"):
        course.load(mock.Mock(side_effect=ValueError("damaged")), instead="a toy")
    monkeypatch.setenv("SINKERAS_REQUIRE_DATA", "1")
    with pytest.raises(MissingDataError):
        course.load(missing, instead="a toy")


def test_an_exercise_reports_a_hint_and_hides_no_other_error(capsys):
    for error in (NotImplementedError, AssertionError("Use base 2."), None):
        with course.exercise(2):
            mock.Mock(side_effect=error)()
    assert capsys.readouterr().out.splitlines() == [
        "Exercise 2: not solved yet.",
        "Exercise 2: not right yet. Use base 2.",
        "Exercise 2: correct.",
    ]
    with pytest.raises(NameError), course.exercise(2):
        raise NameError


def test_show_gives_a_picture_its_text_and_closes_it():
    figure = plt.figure(figsize=(1, 1))
    with mock.patch.object(course, "display") as display:
        course.show("A <square>.")
    ((data,), options), ((caption,), _) = display.call_args_list
    assert base64.b64decode(data["image/png"]).startswith(b"\x89PNG")
    assert options["metadata"]["image/png"]["alt"] == "A <square>."
    assert "A &lt;square&gt;." in caption["text/html"]
    assert not plt.fignum_exists(figure.number)


def test_recorded_runs_are_labelled_and_may_be_missing(tmp_path, capsys):
    folder = tmp_path / "answer-selection" / "wikiqa" / "sin"
    folder.mkdir(parents=True)
    for seed, score in enumerate([0.5, 0.7]):
        record = {"seed": seed, "data": {"test": "x"}, "vectors": {"file": "few.txt"}}
        record["units"] = {"map": {"sums": [score, score], "counts": [1, 1]}}
        (folder / f"seed-{seed}.json").write_text(json.dumps(record))
    table = course.recorded("answer-selection", "wikiqa", ["sin", "random"], tmp_path)
    assert table.loc["sin"].tolist() == [2, "0.600", "0.600 to 0.600", "0.657"]
    assert table.loc["random"].tolist() == [0, "not run", "", ""]
    assert re.match(r"Recorded runs.*\nWord vectors: few.txt", capsys.readouterr().out)
