"""Figures and sliders that work in JupyterLab, on a web page with no kernel, and in print.

This module needs the ``notebooks`` extra, so ``import stabkit`` leaves it out.
"""

import base64
import io
import itertools
import json
from collections.abc import Callable, Iterable, Mapping
from html import escape
from importlib.resources import files
from typing import Any

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from stabkit._checks.arguments import brief

__all__ = ["figure", "show", "slider"]

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
BLUE, ORANGE, GREEN, PURPLE, RED, GREY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#D55E00",
    "#707070",
)


def figure(
    nrows: int = 1, ncols: int = 1, *, height: float = 3.6, **options: Any
) -> tuple[Figure, Any]:
    """Make a figure and its axes, as ``pyplot.subplots`` does, and switch Matplotlib to the book's style.

    The figure is as wide as the page and ``height`` inches high. It appears only when passed to :func:`show` or
    returned to :func:`slider`. Used from :ref:`ch-definitions` on.

    Examples
    --------
    >>> from stabkit.notebook import figure
    >>> fig, (left, right) = figure(ncols=2, height=3, sharey=True)
    >>> fig.get_size_inches().tolist()
    [6.4, 3.0]
    """
    matplotlib.rcParams.update(
        {"font.size": 11.5, "figure.titlesize": 12.5, "legend.fontsize": 10.5}
    )
    matplotlib.rcParams.update(
        {"axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False}
    )
    matplotlib.rc(
        "axes",
        titlesize=12.5,
        prop_cycle=f"cycler(color={[BLUE, ORANGE, GREEN, PURPLE, RED, GREY]})",
    )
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

    Every setting is drawn in advance, so the sliders also move on a page that has no kernel. Each picture's alt text
    ends with its titles, which lets nbval compare the numbers in them. Used from :ref:`ch-definitions` on.

    Parameters
    ----------
    draw
        Takes one value for each slider, by keyword, and returns a figure.
    alt
        What the figure shows, for readers who cannot see it.
    start
        ``{name: value}`` for the sliders that do not start at their first value. This setting is the one in print.
    values
        The values that each slider steps through.

    Examples
    --------
    >>> from stabkit.notebook import figure, slider
    >>> def draw(p):
    ...     fig, ax = figure()
    ...     ax.bar(["0", "1"], [1 - p, p])
    ...     return fig
    >>> slider(draw, alt="The two masses of a Bernoulli distribution.", p=[0.2, 0.5])  # doctest: +ELLIPSIS
    {...}
    """
    from IPython.display import display

    steps = {
        name: list(v) if isinstance(v, Iterable) and not isinstance(v, str) else []
        for name, v in values.items()
    }
    if not all(steps.values()) or any(
        v not in steps.get(name, []) for name, v in (start or {}).items()
    ):
        raise ValueError(
            f"Each slider needs a list of values that holds its start, but got {brief(values)}, {start=}."
        )
    first = tuple(v.index((start or {}).get(name, v[0])) for name, v in steps.items())
    labels = {
        name: [f"{x:g}" if isinstance(x, float) else str(x) for x in v] for name, v in steps.items()
    }
    frames = {
        at: _frame(draw(**{name: steps[name][j] for name, j in zip(steps, at)}), alt)
        for at in itertools.product(*(range(len(v)) for v in steps.values()))
    }
    bundle: dict[str, Any] = {
        "text/plain": alt,
        "image/png": frames[first]["src"].partition(",")[2],
    }
    controls = _static_sliders(frames, labels, first) if steps else ""
    bundle["text/html"] = (
        f'<figure class="stabkit-figure">\n{_image(frames[first])}\n{controls}</figure>'
    )
    display(_live_sliders(frames, labels, first) | bundle if steps else bundle, raw=True)


def _frame(fig: Figure, alt: str) -> dict[str, str]:
    """The source and alt text of one picture. A palette makes the PNG a third of the size."""
    if not isinstance(fig, Figure):
        raise TypeError(
            f"Expected the fig of `fig, ax = figure()`, but got {brief(fig)}. End draw with `return fig`."
        )
    pixels, size = FigureCanvasAgg(fig).print_to_buffer()
    image = (
        Image.frombytes("RGBA", size, pixels)
        .convert("RGB")
        .quantize(method=Image.Quantize.FASTOCTREE)
    )
    image.putpalette(
        [255 if level > 252 else level for level in image.getpalette() or []]
    )  # keep white white
    image.save(png := io.BytesIO(), "png")
    titles = [
        fig.get_suptitle(),
        *(ax.get_title(side) for ax in fig.axes for side in ("left", "center", "right")),
    ]
    text = " ".join(
        [alt, *(" ".join(title.split()).rstrip(".") + "." for title in titles if title)]
    )
    return {
        "src": "data:image/png;base64," + base64.b64encode(png.getvalue()).decode(),
        "alt": text,
    }


def _image(frame: dict[str, str]) -> str:
    return f'<img src="{frame["src"]}"\n alt="{escape(frame["alt"])}" width="640" style="max-width:100%;height:auto">'


def _static_sliders(
    frames: dict[tuple, dict[str, str]], labels: dict[str, list[str]], first: tuple
) -> str:
    """Range inputs, disabled until sliders.js runs, and the frames that they step through."""
    inputs = "".join(
        f'<label style="display:flex;gap:1em;align-items:center">{name.replace("_", " ")} <input type="range" disabled '
        f'min="0" max="{len(v) - 1}" value="{j}" style="flex:1;min-width:0"> <output>{escape(v[j])}</output></label>\n'
        for (name, v), j in zip(labels.items(), first)
    )
    data = json.dumps(
        {"labels": [*labels.values()], "frames": [*frames.values()]}, indent=0
    ).replace("<", "\\u003c")
    script = files("stabkit").joinpath("sliders.js").read_text(encoding="utf-8")
    note = "<small>Run this cell to move the sliders.</small>"
    return f'{inputs}{note}\n<script type="application/json">{data}</script>\n<script>{script}</script>\n'


def _live_sliders(
    frames: dict[tuple, dict[str, str]], labels: dict[str, list[str]], first: tuple
) -> dict[str, Any]:
    """The same sliders as ipywidgets, which JupyterLab prefers when it has a kernel."""
    from ipywidgets import HTML, SelectionSlider, VBox

    picture = HTML(_image(frames[first]))
    sliders = [
        SelectionSlider(
            options=v,
            index=j,
            description=name.replace("_", " "),
            style={"description_width": "initial"},
        )
        for (name, v), j in zip(labels.items(), first)
    ]
    for control in sliders:
        control.observe(
            lambda _: setattr(picture, "value", _image(frames[tuple(s.index for s in sliders)])),
            "index",
        )
    return VBox([picture, *sliders])._repr_mimebundle_()
