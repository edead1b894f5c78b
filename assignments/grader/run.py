"""Run a notebook to its end, whatever its cells do, and score its tests."""

import copy
import logging
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import environ
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.preprocessors import Execute

from .course import grade_id, is_test

TIMEOUT = 30  # seconds for one cell
MOST_OUTPUT = 2_000_000  # characters kept from one cell
TIMED_OUT = "CellTimeoutError"
CRASHED = "DeadKernelError"

ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "TQDM_DISABLE": "1",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",  # the marker sees the plots
    "NBGRADER_EXECUTION": "autograde",
    # A "%pip install" left in a notebook must not change the packages that the others run with.
    "PIP_DRY_RUN": "1",
    "PIP_NO_INDEX": "1",
}
# exit() would stop the kernel a moment later, in an innocent cell.
# A list that grows for ever gets a MemoryError.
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

    index = -1  # of the cell that is running
    kept = 0  # characters of its output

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
        self.index = index
        self.kept = 0
        return super().preprocess_cell(cell, resources, index)

    def output(
        self, outs: list[NotebookNode], msg: dict[str, Any], display_id: str | None, cell_index: int
    ) -> Any:
        if msg["msg_type"] != "error":
            self.kept += 1000 + len(str(msg["content"]))
            if self.kept > MOST_OUTPUT and msg["msg_type"] != "execute_result":
                return None
        return super().output(outs, msg, display_id, cell_index)


def run(
    notebook: NotebookNode, timeout: int = TIMEOUT, files: Mapping[str, bytes] | None = None
) -> NotebookNode:
    """Run a copy, with only ``files`` beside it.

    If a cell cannot be interrupted, or kills the kernel twice, start again without it.
    A kernel that dies once may have been killed from outside.
    """
    too_slow = _error(TIMED_OUT, f"stopped after {timeout} s (an endless loop?)")
    died = _error(CRASHED, "the kernel died (out of memory, or a forced exit)")
    fatal: dict[int, NotebookNode] = {}
    suspects: set[int] = set()
    while True:
        attempt = copy.deepcopy(notebook)
        for index in fatal:
            attempt.cells[index].source = ""
        runner = Runner(
            timeout=timeout,
            error_on_timeout={key: too_slow[key] for key in ("ename", "evalue", "traceback")},
            iopub_timeout=10,
            shutdown_kernel="immediate",
            record_timing=False,
            store_widget_state=False,
            log=QUIET,
        )
        try:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                write_files(files or {}, Path(folder))
                runner.preprocess(attempt, {"metadata": {"path": folder}})
            break
        except (CellTimeoutError, DeadKernelError) as failure:
            if runner.index < 0 or runner.index in fatal:
                raise
            if isinstance(failure, CellTimeoutError):
                fatal[runner.index] = too_slow
            elif runner.index in suspects:
                fatal[runner.index] = died
            suspects.add(runner.index)
    for index, output in fatal.items():
        attempt.cells[index].source = notebook.cells[index].source
        attempt.cells[index].outputs = [output]
    return attempt


def _error(name: str, cause: str) -> NotebookNode:
    return new_output("error", ename=name, evalue=cause, traceback=[f"{name}: {cause}"])


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def error_of(cell: NotebookNode) -> NotebookNode | None:
    """The last error, since an interrupted cell reports the interrupt first and then its reason."""
    errors = [output for output in cell.get("outputs", []) if output.output_type == "error"]
    return errors[-1] if errors else None


def scores(executed: NotebookNode) -> dict[str, float]:
    """The marks that each test gives: all of them, unless the cell raised an error."""
    return {
        str(grade_id(cell)): 0.0 if error_of(cell) else float(cell.metadata.nbgrader.points)
        for cell in executed.cells
        if is_test(cell)
    }
