"""A pytest plugin that gives the tests each chapter's computed values, without running it twice.

When nbval has passed every cell of a notebook, the values are read from its kernel. Otherwise the
notebook is run anew.
"""

import json
from collections import Counter
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

import pytest
from jupyter_client import BlockingKernelClient
from nbval.plugin import IPyNbCell

from tools import notebooks, prose

_passed: Counter[Path] = Counter()
_values: dict[Path, prose.Values] = {}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    yield  # raises if the test failed
    if isinstance(item, IPyNbCell):
        _passed[item.path] += 1
        if _passed[item.path] == sum(cell.cell_type == "code" for cell in item.parent.nb.cells):
            _values[item.path] = _ask(item.parent.kernel.kc, notebooks.probe(item.parent.nb))


def _ask(kernel: BlockingKernelClient, code: str) -> prose.Values:
    messages: list[dict[str, Any]] = []
    reply = kernel.execute_interactive(code, output_hook=messages.append, timeout=600)["content"]
    assert reply["status"] == "ok", reply
    printed = "".join(
        m["content"]["text"] for m in messages if m["content"].get("name") == "stdout"
    )
    return json.loads(printed.splitlines()[-1])


@pytest.fixture(scope="session")
def values_of() -> Callable[[Path], prose.Values]:
    """``values_of(path)``: what a run of the notebook gives to the checks in its text."""
    return lambda path: _values[path] if path in _values else notebooks.run(notebooks.read(path))
