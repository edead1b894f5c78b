"""Both guards on numbers can fail: the check of the prose, and nbval."""

import os
import shutil
import subprocess
import sys
from fractions import Fraction as F

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools import notebooks, prose


def problems(source, kind="markdown", **names):
    return prose.audit(source, kind, prose.evaluate(prose.expressions(source, kind), names))[1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"It is 0.32. Or $\approx0.566$, or .5", ["0.32", "0.566", "0.5"]),
        (
            r"8/25, $\frac{8}{25}$, $\tfrac12$, $\dfrac{ 3 }4$, ¾, 1 / 3.",
            ["8/25", "8/25", "1/2", "3/4", "3/4", "1/3"],
        ),
        (r"$768/15{,}625$ and 1,234.5", ["768/15625", "1234.5"]),
        (r"95%, $2.5\,\%$, $7$% and 3 per cent", ["0.95", "0.025", "0.07", "0.03"]),
        (r"$1.9 \times 10^{-5}$ or 2e-3", ["0.000019", "0.002"]),
        (
            r"$x = -0.5$, (−1/4), $1 - 0.2$, $p-0.3$, it is -0.7",
            ["-0.5", "-1/4", "0.2", "0.3", "-0.7"],
        ),
        (
            r"$\beta/2$, $n^2/2$, $\eta_1/2$, $1/2^n$, $2/(3k)$, $\frac{1}{2n}$, 32 samples, version 1.0.4",
            [],
        ),
    ],
)
def test_what_counts_as_a_number(text, expected):
    assert [number.value for number in prose.numbers(text) if not number.whole] == [
        F(value) for value in expected
    ]


@pytest.mark.parametrize(
    ("stated", "value", "agrees"),
    [
        ("0.566", 0.32**0.5, True),
        ("0.565", 0.32**0.5, False),
        ("0.5660", 0.32**0.5, False),
        ("0.13", 0.125, True),
        ("0.12", 0.125, False),
        ("2/9", 2 / 9, True),
        ("2/9", 0.222222, False),
        ("32%", 0.3249, True),
        ("-0.25", 0.25, False),
    ],
)
def test_decimals_are_rounded_and_fractions_exact(stated, value, agrees):
    assert (problems(f"({stated}) <!-- check: x -->", x=value) == []) == agrees


def test_givens_lists_and_whole_numbers():
    text = """At 0.2, all 32 give 0.5 and 1/4. <!-- check: *xs; 32 = n -->
    Half is 1/2, and so is x: 1/2. <!-- check: given; xs[0] --> <!-- given: 0.2 -->"""
    assert problems(text, xs=[0.5, 0.25], n=32) == []
    assert problems(text, xs=[0.5, 0.25], n=33) == ["the text states 32, but `n` is 33"]
    assert len(problems(text, xs=[0.25, 0.5], n=32)) == 3


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("0.32", "neither checked nor declared"),
        ("0.5 <!-- given: 1/2 -->", "neither checked nor declared"),
        ("<!-- check: x --> 0.32", "no number in the text is left"),
        ("0.32 <!-- check: 8 / 25 -->", "uses nothing that the notebook computes"),
        ("0.32 <!-- check: x.eta1 -->", "AttributeError"),
        ("0.32 <!-- check: x * float('nan') -->", "it is [nan]"),
    ],
)
def test_a_number_cannot_slip_through(text, complaint):
    assert complaint in problems(text, x=0.32)[0]


def test_captions_and_comments_in_code_are_prose_too():
    code = 'y = 0.7\nshow(f"η₁ = {y:.3f}, not 0.32", "{:.2f}")  # near 1/3\n'
    assert len(problems(code, "code")) == 2
    assert problems(code + "# given: 1/3\n# check: x", "code", x=0.32) == []


def test_a_failure_names_the_notebook_the_cell_and_both_values():
    notebook = new_notebook(
        cells=[new_code_cell("x = 8 / 25"), new_markdown_cell("It is 0.33. <!-- check: x -->")]
    )
    (problem,) = notebooks.problems("one.ipynb", notebook, notebooks.run(notebook))
    assert problem.startswith("one.ipynb, cell 2 ")
    assert problem.endswith("the text states 0.33, but `x` is 0.32")


def test_a_cell_that_was_never_run_is_found():
    cells = [new_code_cell("1", execution_count=1), new_markdown_cell("text"), new_code_cell("2")]
    assert notebooks.unexecuted(new_notebook(cells=cells)) == [3]


def test_a_failed_refresh_leaves_the_notebook_alone(tmp_path):
    nbformat.write(new_notebook(cells=[new_code_cell("1 / 0")]), path := tmp_path / "broken.ipynb")
    before = path.read_bytes()
    assert notebooks.main([path]) == 1
    assert path.read_bytes() == before


def test_a_wrong_library_value_fails_nbval(tmp_path):
    """Make η₁ a hundredth too large on the first page: everywhere, then only in one frame of the slider."""
    shutil.copy(notebooks.ROOT / "chapters/index.ipynb", tmp_path)
    library = shutil.copytree(notebooks.ROOT / "stabkit", tmp_path / "stabkit") / "__init__.py"
    original = library.read_text(encoding="utf-8")

    def nbval(wrong_when):
        fault = f"""
import dataclasses
_right = hypothesis_stability
def hypothesis_stability(learner, loss, P, n, **options):
    h = _right(learner, loss, P, n, **options)
    return dataclasses.replace(h, eta1=h.eta1 + 0.01) if {wrong_when} else h
"""
        library.write_text(original + fault, encoding="utf-8")
        command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-c", "pyproject.toml"]
        options = {"cwd": notebooks.ROOT, "env": {**os.environ, "PYTHONPATH": str(tmp_path)}}
        return subprocess.run(
            [*command, tmp_path / "index.ipynb"], capture_output=True, text=True, **options
        )

    assert nbval("False").returncode == 0
    for wrong_when in ["True", "P[1] == 0.5"]:
        run = nbval(wrong_when)
        assert run.returncode == 1
        assert "Cell outputs differ" in run.stdout


@pytest.mark.parametrize(("selection", "runs"), [([], 1), (["--deselect", "one.ipynb::Cell 0"], 2)])
def test_values_come_from_nbval_only_if_it_ran_every_cell(tmp_path, selection, runs):
    cells = [
        new_code_cell("x = 3", execution_count=1),
        new_code_cell(
            f"with open({str(tmp_path / 'log')!r}, 'a') as log:\n    log.write('x')",
            execution_count=2,
        ),
        new_markdown_cell("It is 0.75. <!-- check: x / 4 -->"),
    ]
    nbformat.write(new_notebook(cells=cells, metadata=notebooks.METADATA), tmp_path / "one.ipynb")
    (tmp_path / "test_one.py").write_text(
        "def test_values(values_of, request):\n"
        "    assert values_of(request.path.with_name('one.ipynb')) == {'x / 4': [0.75]}\n"
    )
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "tools.chapter_values",
        "--nbval",
        "--nbval-current-env",
    ]
    run = subprocess.run(
        [*command, *selection, "--rootdir", tmp_path, tmp_path],
        cwd=notebooks.ROOT,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout
    assert (tmp_path / "log").read_text() == "x" * runs
