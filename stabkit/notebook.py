"""Figures and sliders that work in JupyterLab, on a web page with no kernel, and in print.

Every picture of a slider is drawn in advance and stored in the cell's output, with a script that
steps through them. So a figure needs nothing from the kernel once its cell has run, and a saved
notebook keeps it. On Binder and under ``make lab``, ipywidgets drive the sliders while the kernel
lives: binder/jupyter_server_config.py asks for them, and keeps them out of what is saved.

This module needs the ``notebooks`` extra, so ``import stabkit`` leaves it out.
"""

import base64
import io
import itertools
import json
import math
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass
from html import escape
from importlib.resources import files
from typing import Any

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from stabkit._checks.arguments import brief, is_number

__all__ = ["figure", "show", "slider"]

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
PURPLE = "#CC79A7"
RED = "#D55E00"
GREY = "#707070"

MAX_FRAMES = 2000  # some minutes of drawing, and tens of megabytes in the notebook
_PNG_ADDRESS = "data:image/png;base64,"


def figure(
    nrows: int = 1, ncols: int = 1, *, height: float = 3.6, **options: Any
) -> tuple[Figure, Any]:
    """Make a figure and its axes, as ``pyplot.subplots`` does, in the book's style.

    The figure is as wide as the page and ``height`` inches high. It appears only when passed to
    :func:`show` or returned to :func:`slider`. Matplotlib keeps the style for later figures. Used
    from :ref:`ch-definitions` on.

    Examples
    --------
    >>> from stabkit.notebook import figure
    >>> fig, (left, right) = figure(ncols=2, height=3, sharey=True)
    >>> fig.get_size_inches().tolist()
    [6.4, 3.0]
    """
    colours = [BLUE, ORANGE, GREEN, PURPLE, RED, GREY]
    matplotlib.rc("font", size=11.5)
    matplotlib.rc("figure", titlesize=12.5)
    matplotlib.rc("legend", fontsize=10.5, frameon=False)
    matplotlib.rc("axes", titlesize=12.5, prop_cycle=f"cycler(color={colours})")
    matplotlib.rc("axes.spines", top=False, right=False)
    fig = Figure(figsize=(6.4, height), dpi=150, layout="constrained")
    return fig, fig.subplots(nrows, ncols, **options)


def show(fig: Figure, alt: str) -> None:
    """Display ``fig``, with ``alt`` as its description for readers who cannot see it.

    Used from :ref:`ch-definitions` on.

    Examples
    --------
    >>> from stabkit.notebook import figure, show
    >>> fig, ax = figure()
    >>> bars = ax.bar(["β", "η₁"], [1, 0.32])
    >>> show(fig, alt="The bar for η₁ is a third as high as the bar for β.")  # doctest: +ELLIPSIS
    {...}
    """
    slider(lambda: fig, alt)


def slider(
    draw: Callable[..., Figure],
    alt: str,
    start: Mapping[str, Any] | None = None,
    **values: Iterable,
) -> None:
    """Display ``draw(**setting)`` with one slider for each keyword.

    Every setting is drawn in advance, so the sliders also move on a page that has no kernel. More
    than 2,000 settings are refused. Each picture's alt text ends with its titles, which lets nbval
    compare the numbers in them. Used from :ref:`ch-definitions` on.

    Parameters
    ----------
    draw
        Takes one value for each slider, by keyword, and returns a figure.
    alt
        What the figure shows, for readers who cannot see it.
    start
        ``{name: value}`` for the sliders that do not start at their first value. A value that is
        not among a slider's steps is added to them, in order. This setting is the one in print.
    values
        The values that each slider steps through.

    Examples
    --------
    >>> from stabkit.notebook import figure, slider
    >>> def draw(p):
    ...     fig, ax = figure()
    ...     ax.bar(["0", "1"], [1 - p, p])
    ...     return fig
    >>> slider(draw, alt="The two masses of a coin.", p=[0.2, 0.5])  # doctest: +ELLIPSIS
    {...}
    """
    from IPython.display import display

    sliders = _read_sliders(values, start or {})

    frames = {}
    for positions in itertools.product(*(range(len(each.steps)) for each in sliders)):
        setting = {each.name: each.steps[j] for each, j in zip(sliders, positions)}
        frames[positions] = _frame(draw(**setting), alt)

    first = frames[tuple(each.position for each in sliders)]
    controls = _controls(sliders, frames.values()) if sliders else ""
    forms = {
        "text/plain": alt,
        "image/png": first.src.removeprefix(_PNG_ADDRESS),  # the still, for print
        "text/html": f'<figure class="stabkit-figure">\n{first.html()}\n{controls}</figure>',
    }
    if sliders and os.environ.get("STABKIT_LIVE_SLIDERS"):
        forms = _widget(sliders, frames) | forms
    display(forms, raw=True)


@dataclass(frozen=True, kw_only=True)
class _Slider:
    """A keyword of ``draw``, the values that it steps through, and the position it starts at."""

    name: str
    steps: list[Any]
    position: int = 0

    def starting_at(self, value: Any) -> "_Slider":
        """This slider set to ``value``, which becomes a step if it is not one."""
        for position, step in enumerate(self.steps):
            if _same(step, value):
                return _Slider(name=self.name, steps=self.steps, position=position)
        steps = [*self.steps, value]
        if all(map(is_number, steps)):
            steps.sort(reverse=bool(self.steps[0] > self.steps[-1]))
        return _Slider(name=self.name, steps=steps, position=steps.index(value))

    def labels(self) -> list[str]:
        return [f"{step:g}" if isinstance(step, float) else str(step) for step in self.steps]

    def html(self) -> str:
        """A range input, disabled until sliders.js runs.

        With autocomplete on, Back would restore the thumb and not the picture. Without the data
        attribute, JupyterLab would take the arrow keys for itself.
        """
        return (
            '<label style="display:flex;gap:1em;align-items:center;max-width:640px">'
            f"{escape(self.name.replace('_', ' '))} "
            '<input type="range" disabled autocomplete="off" data-lm-suppress-shortcuts="true" '
            f'min="0" max="{len(self.steps) - 1}" value="{self.position}" '
            'style="flex:1;min-width:0"> '
            f'<output style="min-width:3.5em">{escape(self.labels()[self.position])}</output>'
            "</label>\n"
        )


def _same(step: Any, value: Any) -> bool:
    """Whether two values are equal, or numbers that differ by rounding, as 0.3 and 3 * 0.1 do."""
    if is_number(step) and is_number(value):
        return math.isclose(step, value, rel_tol=1e-12)
    return step is value or step == value


def _read_sliders(values: Mapping[str, Iterable], start: Mapping[str, Any]) -> list[_Slider]:
    """Check the arguments of :func:`slider`, before anything is drawn."""
    if not isinstance(start, Mapping) or not start.keys() <= values.keys():
        raise ValueError(
            f"start must be {{name: value}} with names among the sliders {list(values)}, "
            f"but is {brief(start)}."
        )
    sliders = []
    for name, given in values.items():
        is_list = isinstance(given, Iterable) and not isinstance(given, str)
        steps = list(itertools.islice(given, MAX_FRAMES + 1)) if is_list else []
        if not steps:
            raise ValueError(f"A slider needs a list of values, but {name} is {brief(given)}.")
        each = _Slider(name=name, steps=steps)
        sliders.append(each.starting_at(start[name]) if name in start else each)

    if math.prod(len(each.steps) for each in sliders) > MAX_FRAMES:
        raise ValueError(
            f"The values of {' and '.join(values)} make more than {MAX_FRAMES:,} settings, and a "
            "picture is drawn in advance for each. Give fewer values."
        )
    return sliders


@dataclass(frozen=True, kw_only=True)
class _Frame:
    """One picture, as the attributes of an ``img`` element."""

    src: str
    alt: str

    def html(self) -> str:
        return (
            f'<img src="{self.src}"\n alt="{escape(self.alt)}" '
            'width="640" style="max-width:100%;height:auto">'
        )


def _frame(fig: Figure, alt: str) -> _Frame:
    if not isinstance(fig, Figure):
        raise TypeError(
            f"Expected the fig of `fig, ax = figure()`, but got {brief(fig)}. "
            "End draw with `return fig`."
        )
    png = base64.b64encode(_png(fig)).decode()
    return _Frame(src=_PNG_ADDRESS + png, alt=" ".join([alt, *_titles(fig)]))


def _png(fig: Figure) -> bytes:
    """The figure as a PNG with a palette, which makes it a third of the size."""
    pixels, size = FigureCanvasAgg(fig).print_to_buffer()
    image = Image.frombytes("RGBA", size, pixels).convert("RGB")
    image = image.quantize(method=Image.Quantize.FASTOCTREE)
    palette = image.getpalette() or []
    image.putpalette([255 if level > 252 else level for level in palette])  # keep white white
    file = io.BytesIO()
    image.save(file, "png")
    return file.getvalue()


def _titles(fig: Figure) -> list[str]:
    """The titles of the figure and of its axes, each as a sentence on one line."""
    titles = [fig.get_suptitle()]
    for ax in fig.axes:
        titles += [ax.get_title("left"), ax.get_title("center"), ax.get_title("right")]
    return [" ".join(title.split()).rstrip(".") + "." for title in titles if title]


def _controls(sliders: list[_Slider], frames: Iterable[_Frame]) -> str:
    """The sliders, the frames that they step through, and the script that joins the two."""
    data = {
        "labels": [each.labels() for each in sliders],
        "frames": [asdict(frame) for frame in frames],
    }
    data_text = json.dumps(data, indent=0).replace("<", "\\u003c")  # no title can end the element
    script = files("stabkit").joinpath("sliders.js").read_text(encoding="utf-8")
    return (
        "".join(each.html() for each in sliders)
        + "<small>To move the sliders, choose Run All Cells from the Run menu.</small>\n"
        + f'<script type="application/json">{data_text}</script>\n'
        + f"<script>{script}</script>\n"
    )


def _widget(sliders: list[_Slider], frames: dict[tuple[int, ...], _Frame]) -> dict[str, Any]:
    """The same figure and sliders as ipywidgets, in the form that a cell's output takes."""
    from ipywidgets import HTML, SelectionSlider, VBox

    picture = HTML()
    controls = [
        SelectionSlider(
            options=each.labels(),
            index=each.position,
            description=each.name.replace("_", " "),
            style={"description_width": "initial"},
        )
        for each in sliders
    ]

    def update(change: object = None) -> None:
        picture.value = frames[tuple(control.index for control in controls)].html()

    for control in controls:
        control.observe(update, "index")
    update()
    return VBox([picture, *controls])._repr_mimebundle_()
