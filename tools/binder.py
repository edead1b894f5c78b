"""Rehearse the Binder launch: ``python -m tools.binder [CHAPTER ...]``.

Does what repo2docker does with binder/, without Docker: copies the files that git tracks, installs requirements.txt
into an empty environment, runs postBuild and starts JupyterLab through start. Then it opens each notebook in a browser,
reads it, runs it and moves its sliders. Screenshots go to _build/binder.
"""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import venv
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import Locator, Page, expect

from benchmarks.measure import print_table
from tools.browser import HOW_TO_GET, chromium, find_chromium

ROOT = Path(__file__).resolve().parent.parent
SCREENSHOTS = ROOT / "_build" / "binder"
MAX_SECONDS, MAX_MB = 60, 1000
NOTEBOOK = "window.jupyterapp.shell.currentWidget"
BOX = re.compile(r"^:::+\{(?:prf:\w+|exercise|solution)\}", re.MULTILINE)
# Directives, roles and formulas as they are typed, none of which a reader should see.
MARKUP = re.compile(
    r":::|:label:|\{(?:prf:\w+|ref|term|cite:\w)\}|<!--|\$|Unknown (?:Directive|Role)"
)


def build_image(home: Path) -> dict[str, str]:
    """Make the repository and its environment under ``home``, and return the variables of a session there."""
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True).split("\0")
    for name in filter(lambda name: (ROOT / name).is_file(), tracked):
        (home / "repo" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, home / "repo" / name)
    venv.create(home / "env", with_pip=True)
    variables = {
        k: v
        for k, v in os.environ.items()
        if not k.startswith(("PYTHON", "JUPYTER", "TQDM", "OMP", "OPENBLAS"))
    }
    variables["PATH"] = os.pathsep.join([str(home / "env" / "bin"), os.defpath])
    for name in (
        "JUPYTER_CONFIG_DIR",
        "JUPYTER_DATA_DIR",
        "JUPYTER_RUNTIME_DIR",
        "IPYTHONDIR",
        "MPLCONFIGDIR",
    ):
        variables[name] = str(home / name.lower())
    for command in (
        ["pip", "install", "--quiet", "-r", "binder/requirements.txt"],
        ["binder/postBuild"],
    ):
        subprocess.run(command, cwd=home / "repo", env=variables, stdout=sys.stderr, check=True)
    return variables


@contextmanager
def jupyterlab(home: Path, variables: dict[str, str]) -> Iterator[tuple[psutil.Process, str]]:
    """Start the server on a free local port. Yield its process, and a URL with ``{}`` for a notebook's path."""
    token = secrets.token_hex()
    command = [
        "binder/start",
        "jupyter-lab",
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
    ]
    command += [
        "--expose-app-in-browser",
        "--LabApp.log_level=ERROR",
        "--ServerApp.log_level=ERROR",
        "--LabApp.news_url=None",
    ]
    command += [
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    server = subprocess.Popen(command, cwd=home / "repo", env={**variables, "JUPYTER_TOKEN": token})
    try:
        record = Path(variables["JUPYTER_RUNTIME_DIR"], f"jpserver-{server.pid}.json")
        deadline = time.monotonic() + 120
        while not (record.exists() and record.stat().st_size):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("JupyterLab did not start.")
            time.sleep(0.2)
        port = json.loads(record.read_text())["port"]
        yield (
            psutil.Process(server.pid),
            f"http://127.0.0.1:{port}/lab/tree/{{}}?reset&token={token}",
        )
    finally:
        server.terminate()
        server.wait()


@contextmanager
def memory_gauge(server: psutil.Process) -> Iterator[list[float]]:
    """Yield a list that fills with the resident megabytes of the server, its kernels and their workers together."""
    readings: list[float] = []
    done = threading.Event()

    def read() -> None:
        while not done.wait(0.05):
            with suppress(psutil.NoSuchProcess):
                readings.append(
                    sum(p.memory_info().rss for p in [server, *server.children(recursive=True)])
                    / 1e6
                )

    thread = threading.Thread(target=read)
    thread.start()
    try:
        yield readings
    finally:
        done.set()
        thread.join()


def scroll_to(page: Page, position: int) -> Locator:
    """Bring a cell into view, since JupyterLab draws no others, and return it."""
    page.evaluate(f"{NOTEBOOK}.content.scrollToItem({position}, 'start').catch(() => null)")
    return page.locator(f".jp-Cell[data-windowed-list-index='{position}']")


def stored_html(cell: dict) -> str:
    """The HTML that a cell shows before it is run. A solution's is folded away."""
    outputs = [] if "solution" in cell["metadata"].get("tags", []) else cell.get("outputs", [])
    return "".join("".join(output.get("data", {}).get("text/html", "")) for output in outputs)


def check_unrun(page: Page, cells: list[dict]) -> None:
    """The notebook reads well as it opens: boxes drawn, no markup, stored figures there and their sliders moving."""
    for position, cell in enumerate(cells):
        source = "".join(cell["source"])
        if cell["cell_type"] == "markdown":
            drawn = scroll_to(page, position).locator(".myst")
            expect(drawn.locator(":scope > *").first).to_be_attached()
            expect(drawn.locator(".myst-proof, .myst-exercise")).to_have_count(
                len(BOX.findall(source))
            )
            expect(drawn.locator(".katex-error")).to_have_count(0)
            text = drawn.inner_text()
            visible = MARKUP.findall(text) + [
                c for c in re.findall(r"<!--\s*(.*?)\s*-->", source) if c in text
            ]
            assert not visible, f"cell {position + 1} shows {visible}"
        elif "stabkit-figure" in stored_html(cell):
            figure = scroll_to(page, position).locator(".stabkit-figure").first
            expect(figure.locator("img")).to_be_visible()
            expect(figure.locator("input:disabled")).to_have_count(0)


def run_all(page: Page) -> None:
    page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells')")
    cells = page.evaluate(
        f"{NOTEBOOK}.model.toJSON().cells.filter(cell => cell.cell_type == 'code')"
    )
    failures = [
        output for cell in cells for output in cell["outputs"] if output["output_type"] == "error"
    ]
    assert not failures, f"{failures[0]['ename']}: {failures[0]['evalue']}"
    assert [cell["execution_count"] for cell in cells] == list(range(1, len(cells) + 1)), (
        "a cell did not run"
    )


def move_slider(cell: Locator) -> None:
    """Move a live slider by one step. Only the kernel can change the picture."""
    figure = cell.locator(".widget-vbox").first
    handle, picture = figure.locator(".noUi-handle").first, figure.locator("img")
    before = picture.get_attribute("src") or ""
    handle.press(
        "ArrowRight" if float(handle.get_attribute("aria-valuenow") or 0) == 0 else "ArrowLeft"
    )
    expect(picture).not_to_have_attribute("src", before)


def rehearse(
    page: Page, server: psutil.Process, url: str, path: Path
) -> tuple[float, float, float, int]:
    """Read and run one notebook. Return seconds, the kernel's CPU seconds, peak megabytes and the live figures."""
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    page.goto(url.format(f"chapters/{path.name}"))
    page.wait_for_function(
        f"window.jupyterapp && {NOTEBOOK}?.sessionContext?.session?.kernel?.status == 'idle'"
    )
    check_unrun(page, cells)
    page.screenshot(path=SCREENSHOTS / f"{path.stem}-unrun.png")
    with memory_gauge(server) as megabytes:
        start = time.monotonic()
        run_all(page)
        elapsed = time.monotonic() - start
    cpu = sum(sum(process.cpu_times()[:4]) for process in server.children(recursive=True))
    sliders = [
        position for position, cell in enumerate(cells) if 'type="range"' in stored_html(cell)
    ]
    for position in sliders:
        move_slider(scroll_to(page, position))
    page.screenshot(path=SCREENSHOTS / f"{path.stem}-run.png")
    page.evaluate(f"{NOTEBOOK}.sessionContext.shutdown()")
    return elapsed, cpu, max(megabytes), len(sliders)


def main(names: list[str]) -> int:
    if find_chromium() is None:
        sys.exit(HOW_TO_GET)
    chapters = {path.stem: path for path in sorted((ROOT / "chapters").glob("*.ipynb"))}
    if unknown := [name for name in names if Path(name).stem not in chapters]:
        sys.exit(f"No such chapter: {', '.join(unknown)}. Choose from {', '.join(chapters)}.")
    expect.set_options(timeout=30_000)
    SCREENSHOTS.mkdir(parents=True, exist_ok=True)
    too_heavy = []
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        with jupyterlab(home, build_image(home)) as (server, url), chromium() as browser:

            def rows() -> Iterator[list[object]]:
                for name in [Path(name).stem for name in names] or chapters:
                    with browser.new_page(viewport={"width": 1280, "height": 1400}) as page:
                        page.set_default_timeout(120_000)
                        elapsed, cpu, megabytes, sliders = rehearse(
                            page, server, url, chapters[name]
                        )
                    if elapsed >= MAX_SECONDS or megabytes >= MAX_MB:
                        too_heavy.append(name)
                    yield [name, f"{elapsed:.1f}", f"{cpu:.1f}", f"{megabytes:.0f}", sliders]

            print_table(
                ["notebook", "run all (s)", "kernel CPU (s)", "peak (MB)", "live figures moved"],
                rows(),
            )
    if too_heavy:
        print(f"Over {MAX_SECONDS} s or {MAX_MB} MB: {', '.join(too_heavy)}")
    return int(bool(too_heavy))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
