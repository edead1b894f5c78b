"""Live sliders, for the JupyterLab that Binder and `make lab` start.

A widget dies with its kernel, and a notebook that was saved with one reopens with an error in its
place. So this server asks stabkit for widgets, and saves each figure in its other form, as HTML.
"""

import os
import warnings
from typing import Any


def drop_live_sliders(model: dict[str, Any], **context: object) -> None:
    if model.get("type") != "notebook":
        return
    for cell in model["content"].get("cells", []):
        for output in cell.get("outputs", []):
            forms = output.get("data", {})
            if "stabkit-figure" in "".join(forms.get("text/html", "")):
                forms.pop("application/vnd.jupyter.widget-view+json", None)


os.environ["STABKIT_LIVE_SLIDERS"] = "1"  # the kernels inherit it
# Jupyter Server takes a hook that is set here for one that overrides itself.
warnings.filterwarnings("ignore", r"Overriding existing pre_save_hook \(drop_live_sliders\)")
config = get_config()  # type: ignore[name-defined]  # noqa: F821
config.ContentsManager.pre_save_hook = drop_live_sliders
