"""Run a notebook to its end, whatever its cells do, and score its tests."""

import copy
import logging
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from os import environ
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.preprocessors import Execute
from nbgrader.utils import determine_grade

from .course import grade_id, is_test

TIMEOUT = 30  # seconds for one cell
MOST_OUTPUT = 2_000_000  # characters kept from one cell
TIMED_OUT, CRASHED = "CellTimeoutError", "DeadKernelError"

ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "TQDM_DISABLE": "1",
    "PIP_DRY_RUN": "1",  # a "%pip install" left in a notebook must not change the packages that the others run with
    "PIP_NO_INDEX": "1",
}
# exit() would stop the kernel a moment later, in an innocent cell. A list that grows for ever gets a MemoryError.
STARTUP = """
import sys
exit = quit = sys.exit
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_DATA, (4 * 2**30, 4 * 2**30))
    del resource
del sys
"""
QUIET = logging.Logger("grader", logging.CRITICAL)


class Runner(Execute):
    """nbgrader's executor, with a limit on output and with this interpreter as the kernel."""

    kept = 0

    @contextmanager
    def setup_kernel(self, **kwargs: Any) -> Iterator[None]:
        self.km = AsyncKernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), log=QUIET
        )
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with super().setup_kernel(env={**environ, **ENVIRONMENT}, cleanup_kc=True, **silent):
            assert self.kc is not None
            self.kc.execute(STARTUP, silent=True)
            yield

    def preprocess_cell(self, cell: NotebookNode, resources: Any, index: int) -> Any:
        self.index, self.kept = index, 0
        return super().preprocess_cell(cell, resources, index)

    def output(
        self, outs: list[NotebookNode], msg: dict[str, Any], display_id: str | None, cell_index: int
    ) -> Any:
        if msg["msg_type"] != "error":
            if (
                msg["content"].get("name") == "stderr"
            ):  # nbgrader would take a warning for a failure
                msg["content"]["name"] = "stdout"
            self.kept += 1000 + len(str(msg["content"]))
            if self.kept > MOST_OUTPUT and msg["msg_type"] != "execute_result":
                return None
        return super().output(outs, msg, display_id, cell_index)


def run(notebook: NotebookNode, timeout: int = TIMEOUT) -> NotebookNode:
    """Run a copy in an empty folder. If a cell kills the kernel or cannot be interrupted, start again without it."""
    fatal: dict[int, NotebookNode] = {}
    too_slow = {
        "ename": TIMED_OUT,
        "evalue": f"stopped after {timeout} s (an endless loop?)",
        "traceback": [],
    }
    died = {
        "ename": CRASHED,
        "evalue": "the kernel died (out of memory, or a forced exit)",
        "traceback": [],
    }
    for error in too_slow, died:
        error["traceback"] = [f"{error['ename']}: {error['evalue']}"]
    while True:
        attempt = copy.deepcopy(notebook)
        for index in fatal:
            attempt.cells[index].source = ""
        runner = Runner(
            timeout=timeout,
            error_on_timeout=too_slow,
            iopub_timeout=10,
            shutdown_kernel="immediate",
            record_timing=False,
            store_widget_state=False,
            log=QUIET,
        )
        runner.index = -1
        try:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                runner.preprocess(attempt, {"metadata": {"path": folder}})
            break
        except (CellTimeoutError, DeadKernelError) as failure:
            if runner.index < 0 or runner.index in fatal:
                raise
            cause = too_slow if isinstance(failure, CellTimeoutError) else died
            fatal[runner.index] = new_output("error", **cause)
    for index, output in fatal.items():
        attempt.cells[index].source = notebook.cells[index].source
        attempt.cells[index].outputs = [output]
    return attempt


def error_of(cell: NotebookNode) -> NotebookNode | None:
    """The last error, since an interrupted cell reports the interrupt first and the reason for it second."""
    return next(
        (out for out in reversed(cell.get("outputs", [])) if out.output_type == "error"), None
    )


def scores(executed: NotebookNode) -> dict[str, float]:
    """The marks that each test gives, by nbgrader's rule: all of them, unless the cell raised an error."""
    return {
        str(grade_id(cell)): 0.0 if error_of(cell) else float(determine_grade(cell)[0] or 0)
        for cell in executed.cells
        if is_test(cell)
    }
