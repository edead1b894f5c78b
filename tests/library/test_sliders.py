"""One slider, three forms: a live widget, HTML that needs no kernel, and a still."""

import base64
import io
import json
import re

import ipywidgets
import pytest
from PIL import Image

from stabkit.notebook import figure, show, slider


@pytest.fixture
def displayed(monkeypatch):
    bundles = []
    monkeypatch.setattr("IPython.display.display", lambda bundle, raw: bundles.append(bundle))
    return bundles


def draw(p, n):
    fig, ax = figure(height=1)
    ax.set_title(f"{p} × {n} < 9")
    return fig


def test_the_three_forms_show_the_same_frames(displayed):
    slider(draw, alt='A "plot".', p=[0.1, 0.1 + 0.2], n=range(3), start={"n": 2})
    (bundle,) = displayed
    data = json.loads(
        re.search(r'application/json">(.*?)</script>', bundle["text/html"], re.DOTALL)[1]
    )
    assert data["labels"] == [["0.1", "0.3"], ["0", "1", "2"]]
    assert [f["alt"] for f in data["frames"]] == [
        f'A "plot". {p} × {n} < 9.' for p in (0.1, 0.1 + 0.2) for n in range(3)
    ]
    assert data["frames"][2]["src"].endswith(bundle["image/png"])
    assert (
        Image.open(io.BytesIO(base64.b64decode(bundle["image/png"])))
        .convert("RGB")
        .getpixel((0, 0))
        == (255,) * 3
    )

    box = ipywidgets.widgets.widget._instances[
        bundle["application/vnd.jupyter.widget-view+json"]["model_id"]
    ]
    picture, p, n = box.children
    assert data["frames"][2]["src"] in picture.value
    p.index, n.index = 1, 0
    assert data["frames"][3]["src"] in picture.value


def test_a_still_has_alt_text_and_no_controls(displayed):
    show(draw(1, 2), alt="A plot.")
    assert 'alt="A plot. 1 × 2 &lt; 9."' in displayed[0]["text/html"]
    assert "<input" not in displayed[0]["text/html"]


@pytest.mark.parametrize(
    "values", [{"p": 0.2}, {"p": []}, {"p": [0.1], "start": {"p": 0.2}}, {"start": {"q": 1}}]
)
def test_a_slider_needs_values_that_hold_its_start(values):
    with pytest.raises(ValueError, match="list of values that holds its start"):
        slider(draw, alt="A plot.", n=[1], **values)


def test_draw_must_return_its_figure():
    with pytest.raises(TypeError, match="return fig"):
        slider(lambda p: None, alt="A plot.", p=[1])
