"""The figures that matplotlib draws for the report."""

import threading
import warnings
from base64 import b64encode
from io import BytesIO
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from .. import plot
from ..results import Analysis
from .explorer import MOST_BICLUSTERS

# The browser sets the text, so ids in any script show. The salt makes the same analysis give the same page.
_SVG_SETTINGS: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "genetile",
    "svg.image_inline": True,
    "text.usetex": False,
}
# Settings and warning filters belong to the whole process.
_ONE_AT_A_TIME = threading.Lock()


def figures(analysis: Analysis) -> dict[str, str]:
    """Return each figure's SVG as a data address, under the name of its plot."""
    drawn: dict[str, Figure] = {}

    def figure(name: str, width: float, height: float) -> Figure:
        return drawn.setdefault(name, Figure(figsize=(width, height)))

    with _ONE_AT_A_TIME, matplotlib.rc_context(_SVG_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Glyph \d+|Matplotlib currently does not support")
        if (centralization := analysis.centralization) is not None:
            both = figure("distributions", 7.2, 4).subplots(2, gridspec_kw={"hspace": 0.3})
            plot.distributions(centralization, axes=both)
            plot.factors(centralization, ax=figure("factors", 7.2, 2.4).add_subplot())
            plot.residuals(centralization, ax=figure("residuals", 4.6, 4.6).add_subplot())
        if (found := analysis.biclusters) and len(found) > 1:
            side = 3.2 if len(found) <= 15 else 4.6
            plot.overview(found[:MOST_BICLUSTERS], ax=figure("overview", side, side).add_subplot())
        return {name: _address(content) for name, content in drawn.items()}


def _address(figure: Figure) -> str:
    svg = BytesIO()
    figure.savefig(svg, format="svg", dpi=150, bbox_inches="tight", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}"
