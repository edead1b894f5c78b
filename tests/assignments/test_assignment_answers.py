"""The three assignments: right answers get their marks, and students see no solution."""

import ast
import contextlib
import copy
import csv
import json
import re
import sys
from textwrap import dedent

import nbformat
import pytest
from classroom import read_csv, run_here, stored_handout, write
from nbgrader.utils import is_solution

from assignments.grader import commands
from assignments.grader import grade as grading
from assignments.grader.course import COURSE, grade_id, is_test, is_written, load_course
from assignments.grader.release import student_version
from assignments.grader.run import run
from tools import prose

ASSIGNMENTS = {assignment.name: assignment for assignment in load_course()}
each_assignment = pytest.mark.parametrize("assignment", ASSIGNMENTS.values(), ids=ASSIGNMENTS)
LEARNERS, CLUSTERINGS, AUDIT = "1-learners", "2-clusterings", "3-audit"


def released(assignment):
    return nbformat.read(assignment.release_path, 4)


def filled_in(handout, assignment):
    solutions = {grade_id(cell): cell.source for cell in assignment.source.cells}
    for cell in filter(is_solution, handout.cells):
        cell.source = re.sub(r".*### (BEGIN|END) SOLUTION\n?", "", solutions[grade_id(cell)])
    return handout


@each_assignment
def test_the_solutions_get_full_marks_and_a_blank_gets_none(assignment, tmp_path, monkeypatch):
    """Also in the notebook handed out from 5f26d12. Each notebook that differs runs once."""
    runs = {}

    def run_once(notebook, *settings):
        key = json.dumps(notebook.cells, sort_keys=True)
        if key not in runs:
            is_blank = "raise NotImplementedError()" in key
            runs[key] = (run_here if is_blank else run)(notebook, *settings)
        return copy.deepcopy(runs[key])

    monkeypatch.setattr(grading, "run", run_once)
    handouts = {"new": released(assignment)}
    if assignment.name in (LEARNERS, CLUSTERINGS, AUDIT):
        handouts["old"] = stored_handout(assignment.name)
        handouts["old-stripped"] = stored_handout(assignment.name)
    folder = tmp_path / "in"
    for edition, handout in handouts.items():
        solved = filled_in(copy.deepcopy(handout), assignment)
        if edition == "old-stripped":
            for cell in handout.cells + solved.cells:
                cell.metadata = {}
        write(handout, folder / f"blank-{edition}.ipynb")
        write(solved, folder / f"solved-{edition}.ipynb")
    out = commands.grade(COURSE, assignment.name, folder, timeout=600)
    rows = read_csv(out / "marks.csv")
    with (out / "marks.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(row | {"mark": row["out_of"]} for row in rows)
    commands.grade(COURSE, assignment.name, folder, timeout=600)

    grades = read_csv(out / "grades.csv")
    assert len(grades) == 2 * len(handouts)
    for row in grades:
        total = row["out_of"] if row["student"].startswith("solved") else "0"
        assert (row["status"], row["total"], row["problems"]) == ("done", total, "")
    solved = nbformat.read(out / "notebooks/solved-new.ipynb", 4)
    outputs = [output for cell in solved.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []


@each_assignment
def test_the_student_version_is_up_to_date(assignment):
    assert released(assignment) == student_version(assignment), "Run: make assignments"


def test_the_book_links_every_student_version_and_nothing_else():
    page = (COURSE.parent / "chapters/assignments.md").read_text(encoding="utf-8")
    paths = [assignment.release_path for assignment in ASSIGNMENTS.values()]
    assert sorted((COURSE / "release").glob("*/*.ipynb")) == paths
    wanted = [path.relative_to(COURSE.parent).as_posix() for path in paths]
    assert re.findall(r"\{download\}`[^`]*<\.\./(.*?)>`", page) == wanted
    assert re.findall(r"\{binder\}(.*?)\)", page) == wanted


@each_assignment
def test_the_student_version_holds_no_solution_hidden_test_or_guide(assignment):
    secret = r"(?s)### BEGIN (?:SOLUTION|HIDDEN TESTS)\n(.*?)### END"
    handed_out = released(assignment).cells
    for cell, original in zip(handed_out, assignment.source.cells, strict=True):
        assert not cell.get("outputs")
        if is_written(cell):
            assert cell.source == "YOUR ANSWER HERE"
        elif is_test(cell) or is_solution(cell):
            assert re.search(secret, original.source), f"{grade_id(cell)} has nothing to hide"
            public = re.sub(secret + " .*?(\n|$)", "", original.source).split("\n")
            allowed = {line.strip() for line in public} | {
                "# YOUR CODE HERE",
                "raise NotImplementedError()",
            }
            assert {line.strip() for line in cell.source.split("\n")} <= allowed
        assert not re.search(r"BEGIN |Model answer|Marking guide|check:", cell.source)


@each_assignment
def test_the_marks_that_students_read_are_those_that_they_get(assignment):
    text = "\n".join(cell.source for cell in released(assignment).cells)
    stated = {
        part: int(marks) for part, marks in re.findall(r"\*\*(\d[a-z]?) \((\d+) marks\)", text)
    }
    given = dict.fromkeys(stated, 0)
    for question in assignment.questions:
        given[question.name[1:].partition("-")[0]] += question.out_of
    assert given == stated
    assert f"worth {sum(stated.values())} marks" in text


def run_code(cells, namespace):
    """Run cells in this process, which is quicker than a kernel. Return the tests that fail."""
    failed = []
    for cell in cells:
        if cell.cell_type == "code":
            try:
                exec(cell.source, namespace)
            except AssertionError:
                failed.append(grade_id(cell))
    return failed


@each_assignment
def test_a_student_can_check_their_work_with_what_binder_installs(assignment, capsys):
    cells = released(assignment).cells
    nodes = [
        node
        for cell in cells
        if cell.cell_type == "code"
        for node in ast.walk(ast.parse(cell.source))
    ]
    imported = [
        alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names
    ]
    imported += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    assert {name.partition(".")[0] for name in imported} <= {
        "stabkit",
        "numpy",
        "sklearn",
        *sys.stdlib_module_names,
    }

    work = [
        original if is_solution(cell) else cell
        for cell, original in zip(cells, assignment.source.cells)
        if not grade_id(cell).endswith("-experiments")
    ]
    namespace = {}
    assert run_code(work, namespace) == []
    passed = re.findall(r"^(\S+) +passes$", capsys.readouterr().out, re.MULTILINE)
    assert [f"q{name}" for name in passed] == [grade_id(cell) for cell in cells if is_test(cell)]

    for cell in cells:  # the answers are taken out again, and the checks run once more
        if is_solution(cell) or is_test(cell) or cell is cells[-1]:
            with contextlib.suppress(NotImplementedError):
                run_code([cell], namespace)
    assert re.findall(r"^(\S+) +NOT YET$", capsys.readouterr().out, re.MULTILINE) == passed


@each_assignment
def test_every_number_in_a_model_answer_is_computed_or_given(assignment):
    cells, namespace = assignment.source.cells, {}
    assert run_code([cell for cell in cells if not is_test(cell)], namespace) == []
    for cell in filter(is_written, cells):
        values = prose.evaluate(prose.expressions(cell.source, "markdown"), namespace)
        assert prose.audit(cell.source, "markdown", values)[1] == [], grade_id(cell)


def failures(name, answer, change, hidden=True):
    """The tests under ``answer`` that fail when it gets new code, or an (old, new) replacement."""
    assignment = ASSIGNMENTS[name]
    cells = copy.deepcopy(assignment.source.cells)
    start = [grade_id(cell) for cell in cells].index(f"{answer}-answer")
    if isinstance(change, str):
        cells[start].source += "\n" + dedent(change)
    else:
        assert change[0] in cells[start].source
        cells[start].source = cells[start].source.replace(*change)
    given = [cell for cell in cells[:start] if not (is_test(cell) or is_solution(cell))]
    tests = [cell for cell in (cells if hidden else released(assignment).cells) if is_test(cell)]
    tests = [cell for cell in tests if grade_id(cell).startswith(answer)]
    assert tests
    return run_code([*given, cells[start], *tests], {})


WRONG = {
    "η₁ averaged over the index": (
        LEARNERS,
        "q1a",
        ("max(absolute)", "sum(absolute) / n"),
        ["q1a-eta1"],
    ),
    "η₂ without its root": (
        LEARNERS,
        "q1a",
        ("math.sqrt(max(squared))", "max(squared)"),
        ["q1a-eta2"],
    ),
    "η₂ at the index of η₁": (
        LEARNERS,
        "q1a",
        ("max(squared)", "squared[absolute.index(max(absolute))]"),
        ["q1a-eta2"],
    ),
    "only the first index": (
        LEARNERS,
        "q1a",
        ("product(range(n),", "product([0],"),
        ["q1a-eta1", "q1a-eta2"],
    ),
    "the replacement drawn from Q": (
        LEARNERS,
        "q1a",
        ("P.items()", "Q.items()"),
        ["q1a-eta1", "q1a-eta2"],
    ),
    "the test point drawn from P": (
        LEARNERS,
        "q1a",
        ("Q.items()", "P.items()"),
        ["q1a-eta1", "q1a-eta2"],
    ),
    "p(1 - p) without its 2": (
        LEARNERS,
        "q2a",
        ("1 - 2 * eta1 / beta", "abs(1 - 4 * eta1 / beta)"),
        ["q2a"],
    ),
    "η₁ right and β not": (
        LEARNERS,
        "q2b",
        "with_fair_coin = lambda beta, eta1, n: lambda s: 2 * eta1 * s[0]",
        ["q2b"],
    ),
    "the majority itself": (LEARNERS, "q3a", "steady_vote = majority", ["q3a"]),
    "a steady vote that is not fair": (LEARNERS, "q3a", "steady_vote = min", ["q3a"]),
    "a shared seed taken for the best": (
        LEARNERS,
        "q4a",
        ('"shared": 2 * q', '"shared": q'),
        ["q4a"],
    ),
    "the obvious contrarian": (
        LEARNERS,
        "q4b",
        "better_contrarian = lambda m: (lambda s, j: j + (j >= s[0]), sk.uniform(range(m - 1)))",
        ["q4b"],
    ),
    "blame without its 2": (CLUSTERINGS, "q1a", ("2 * q", "q"), ["q1a"]),
    "blame that ignores the masses": (
        CLUSTERINGS,
        "q1a",
        ("np.array(masses, dtype=float)", "np.full(len(masses), 1 / len(masses))"),
        ["q1a"],
    ),
    "even spacing, which ties": (CLUSTERINGS, "q2a", ("4**i", "i"), ["q2a-never"]),
    "even spacing, which does not always tie": (
        CLUSTERINGS,
        "q2a",
        "always_warns = lambda m: sk.uniform(range(m))",
        ["q2a-always"],
    ),
    "groups too heavy to merge": (CLUSTERINGS, "q2b", ("1 / (10 * gap**2)", "0.1"), ["q2b"]),
    "distances not squared": (
        CLUSTERINGS,
        "q3a",
        ("[a**2 - middle, middle, b**2 - middle]", "[a - 0.05, 0.05, b - 0.05]"),
        ["q3a"],
    ),
    "r for r/2": (CLUSTERINGS, "q3b", ("return p2", "return 2 * p2"), ["q3b"]),
    "the wrong atom in the middle": (
        CLUSTERINGS,
        "q3b",
        ("return p2 * (p1 + p3)", "return p1 * (p2 + p3)"),
        ["q3b"],
    ),
    "a sleeper that is awake": (CLUSTERINGS, "q4a", ("1 / (1000 * n)", "1 / n"), ["q4a"]),
    "a symmetry that moves nothing": (
        CLUSTERINGS,
        "q4a",
        ("(-point[0], point[1])", "point"),
        ["q4a"],
    ),
    "the change in accuracy": (
        AUDIT,
        "q1a",
        (
            "np.mean(losses(rows, labels) != before)",
            "abs(losses(rows, labels).mean() - before.mean())",
        ),
        ["q1a"],
    ),
    "the change in predictions": (AUDIT, "q1a", (" != y_test", ""), ["q1a"]),
    "the model fitted in place": (AUDIT, "q1a", ("clone(model)", "model"), ["q1a"]),
    "the rule of three": (
        AUDIT,
        "q2a",
        ("1 - delta ** (1 / trials)", "-math.log(delta) / trials"),
        ["q2a"],
    ),
    "trials rounded down": (AUDIT, "q2a", ("math.ceil", "math.floor"), ["q2a"]),
    "a verdict without the interval": (
        AUDIT,
        "q2c",
        ("estimate.eta1_interval", "estimate.eta1, estimate.eta1"),
        ["q2c"],
    ),
    "independent seeds": (AUDIT, "q2c", ('"shared"', '"independent"'), ["q2c"]),
    "a witness with a long row": (AUDIT, "q3a", ("np.array([1.0])", "np.array([9.0])"), ["q3a"]),
    "a witness that is no neighbour": (AUDIT, "q3a", ("X2[0] = 1", "X2[:2] = 1"), ["q3a"]),
    "rows divided by the longest": (
        AUDIT,
        "q3b",
        ("np.linalg.norm(rows, axis=1, keepdims=True)", "np.linalg.norm(rows, axis=1).max()"),
        ["q3b"],
    ),
    "rows left long": (
        AUDIT,
        "q3b",
        "prepare = lambda X, centre, spread: (X - centre) / spread",
        ["q3b"],
    ),
    "a cigar along an axis": (
        AUDIT,
        "q4a",
        "false_alarm = lambda d: np.diag([25] + [1] * (d - 1))",
        ["q4a-alarm"],
    ),
    "clusters in every column": (
        AUDIT,
        "q4a",
        ("10 * np.eye(d)[0]", "np.full(d, 10)"),
        ["q4a-blind"],
    ),
}

# Each of these passes the checks that a student can see.
TYPED_IN = {
    (LEARNERS, "q1a"): """
        def shifted_levels(learner, loss, P, Q, n):
            h = sk.hypothesis_stability(learner, loss, P, n)
            return (h.eta1, h.eta2) if n == 3 else (0, 0)""",
    (LEARNERS, "q2a"): "with_any_coin = lambda beta, eta1: (lambda s: s[0] / 2, 0.2)",
    (LEARNERS, "q2b"): ("2 ** (1 - n)", "0.25"),
    (LEARNERS, "q3a"): ("range(0, len(sample), 3)", "(0, 3, 6)"),
    (LEARNERS, "q4a"): ("1 / (m - 1)", "0.25"),
    (LEARNERS, "q4b"): ("product(range(m),", "product(range(min(m, 4)),"),
    (CLUSTERINGS, "q1a"): """
        def blame(law, masses):
            if len(masses) == 3:
                return [1 / 6, 1 / 3, 1 / 6]
            d = sk.hamming_distance
            return [sum(law[a] * law[b] * d(a, b, masses) for a in law for b in law)] * 4""",
    (CLUSTERINGS, "q2a"): """
        never_warns = lambda m: sk.uniform([0, 1, 5, 20])
        always_warns = lambda m: sk.uniform(product([0, 1], repeat=2))""",
    (CLUSTERINGS, "q2b"): ("    light =", "    gap = 10\n    light ="),
    (CLUSTERINGS, "q3a"): ("    middle =", "    a, b = 1, 2\n    middle ="),
    (CLUSTERINGS, "q3b"): "tied_limit = lambda *masses: 2 / 9",
    (CLUSTERINGS, "q4a"): ("1 / (1000 * n)", "0.0008"),
    (AUDIT, "q1a"): "influence = lambda *arguments: [0.25, 0.5, 0.25]",
    (AUDIT, "q2a"): "trials_needed = lambda limit, delta: 29",
    (
        AUDIT,
        "q2c",
    ): "verdict = lambda model, X, y, n, limit, trials: 'met' if limit > 0.1 else 'broken'",
    (AUDIT, "q3a"): ("C / (100 * max(target, 1))", "0.01"),
    (AUDIT, "q3b"): (
        "    rows =",
        "    centre = tumours()[0][:100, : X.shape[1]].mean(axis=0)\n    rows =",
    ),
}

# Other routes to the same marks.
RIGHT = {
    (LEARNERS, "q1a"): """
        def shifted_levels(learner, loss, P, Q, n):
            def moment(i, power):
                return sum(
                    math.prod(P[x] for x in s) * Q[z]
                    * abs(loss(learner(s[:n]), z) - loss(learner(s[:i] + s[n:] + s[i + 1 : n]), z))
                    ** power
                    for s in product(P.outcomes, repeat=n + 1) for z in Q.outcomes)
            return [max(moment(i, power) ** (1 / power) for i in range(n)) for power in (1, 2)]""",
    (LEARNERS, "q2a"): """
        def with_any_coin(beta, eta1):
            return lambda s: 1 - beta * s[-1], 0.5 + math.sqrt(0.25 - eta1 / beta / 2)""",
    (LEARNERS, "q2b"): """
        def with_fair_coin(beta, eta1, n):
            share = (eta1 / beta - 2**-n) / (0.5 - 2**-n)
            return lambda s: beta * (share * s[-1] + (1 - share) * all(s))""",
    (LEARNERS, "q3a"): "steady_vote = lambda s: sum(majority(s[j::3]) for j in range(3)) >= 2",
    (LEARNERS, "q4a"): """
        from fractions import Fraction as F
        def contrarian_levels(m):
            q = F(1, m - 1)
            apart = F(2 * m - 4, (m - 1) ** 2)
            return dict(mean=q, optimal=q, shared=2 * q, independent=apart, pathwise=1.0)""",
    (LEARNERS, "q4b"): """
        from itertools import permutations
        def better_contrarian(m):
            orders = sk.uniform(permutations(range(m)))
            return lambda s, order: next(h for h in order if h != s[0]), orders""",
    (CLUSTERINGS, "q1a"): """
        def blame(law, masses):
            q = lambda x, y: sum(p for c, p in law.items() if c[x] == c[y])
            atoms = range(len(masses))
            return [sum(masses[y] * 2 * q(x, y) * (1 - q(x, y)) for y in atoms) for x in atoms]""",
    (CLUSTERINGS, "q2a"): """
        never_warns = lambda m: sk.uniform([(10**i, i) for i in range(m)])
        always_warns = lambda m: sk.uniform([tuple(row) for row in np.eye(m)])""",
    (CLUSTERINGS, "q2b"): """
        def decoy(gap):
            square = {corner: 0.25 - 5e-9 for corner in product([-0.3, 0.3], [-0.3, 0.3], [0])}
            return sk.Finite(square | {(0, 0, 10**5): 1e-8, (0, 0, 10**5 + gap): 1e-8})""",
    (CLUSTERINGS, "q3a"): """
        from scipy.optimize import brentq
        def balance(a, b):
            p2 = 0.5
            cost = lambda d, p: d**2 * p * p2 / (p + p2)
            p1 = brentq(lambda p: cost(a, p) - cost(b, 1 - p2 - p), 0, 1 - p2, xtol=1e-18)
            return [p1, p2, 1 - p2 - p1]""",
    (CLUSTERINGS, "q3b"): "tied_limit = lambda p1, p2, p3: p2 - p2**2",
    (CLUSTERINGS, "q4a"): """
        def sleeper(n):
            triangle = {tuple(row): (1 - 1e-6) / 3 for row in np.eye(3)}
            return sk.Finite(triangle | {(1e4, 1e4, 1e4): 1e-6}), lambda x: (x[1], x[2], x[0])""",
    (AUDIT, "q1a"): """
        def influence(model, X, y, x_new, y_new, X_test, y_test):
            right = lambda X, y: (clone(model).fit(X, y).predict(X_test) == y_test).astype(int)
            swapped = lambda i: right(
                np.vstack([np.delete(X, i, 0), x_new]), np.append(np.delete(y, i), y_new))
            return [abs(swapped(i) - right(X, y)).mean() for i in range(len(y))]""",
    (AUDIT, "q2a"): """
        trials_needed = lambda limit, delta: next(
            t for t in range(1, 10**6) if quiet_bound(t, delta) <= limit)""",
    (AUDIT, "q2c"): ("high <= limit", "high < limit"),
    (AUDIT, "q3a"): """
        def attack(n, C, target):  # a column that is constant but for one tiny value
            y, X, X2 = [1, -1] * (n // 2), [[0, 0]] * n, [[1e-11, 0]] + [[0, 0]] * (n - 1)
            return (X, y), (X2, y), ([1, 0], -1)""",
    (
        AUDIT,
        "q3b",
    ): "prepare = lambda X, mid, spread: np.tanh((X - mid) / spread) / math.sqrt(len(mid))",
    (AUDIT, "q4a"): """
        false_alarm = lambda d: [[0.8 ** abs(i - j) for j in range(d)] for i in range(d)]
        blind_spot = lambda d: [[1] * (d - 1) + [-20], [1] * (d - 1) + [20]]""",
}


@pytest.mark.parametrize("mistake", WRONG)
def test_a_typical_wrong_answer_loses_the_marks_that_it_should(mistake):
    name, answer, change, lost = WRONG[mistake]
    assert failures(name, answer, change) == lost


@pytest.mark.parametrize("question", TYPED_IN, ids="-".join)
def test_an_answer_fitted_to_the_visible_checks_fails_the_hidden_ones(question):
    assert failures(*question, TYPED_IN[question], hidden=False) == []
    assert failures(*question, TYPED_IN[question])


@pytest.mark.parametrize("question", RIGHT, ids="-".join)
def test_another_correct_answer_passes(question):
    assert failures(*question, RIGHT[question]) == []
