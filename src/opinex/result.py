"""The triplets of one text, and how a notebook shows them."""

from collections.abc import Iterable
from html import escape

from opinex.text.highlights import marked_pieces
from opinex.types import Triplet

# Inline, since notebooks strip style sheets. The table under the text gives the sentiment without colour.
_STYLES = {
    "aspect": "font-weight:700;",
    "positive": "color:#1c2430;background:#dcebfa;border-bottom:2px solid #1f62ad;",
    "neutral": "color:#1c2430;background:#eceef1;border-bottom:2px solid #566070;",
    "negative": "color:#1c2430;background:#fde5d0;border-bottom:2px solid #b34a00;",
    "request": "color:#1c2430;background:#ece2f7;border-bottom:2px solid #6b3fa0;",
}


class Result(list[Triplet]):
    """The triplets of one text, as a list. In a notebook it shows itself as the marked text and a table.

    Attributes:
        text: The text that the triplets were found in.
        language: The text's ISO 639 code, or `None` where it is too short to tell.
        model: The name of the model that read the text.
        unread: Whether no model read the text, because none is made for its language. `model` is then "none".
    """

    # For a result that release 1 pickled, which has only its text.
    language: str | None = None
    model = "unknown"
    unread = False

    def __init__(
        self,
        triplets: Iterable[Triplet] = (),
        text: str = "",
        *,
        language: str | None = None,
        model: str = "unknown",
        unread: bool = False,
    ) -> None:
        super().__init__(triplets)
        self.text, self.language, self.model, self.unread = text, language, model, unread

    def _repr_html_(self) -> str:
        marked = "".join(
            f'<span style="{"".join(_STYLES.get(name, "") for name in classes.split())}">{escape(piece)}</span>'
            for piece, classes in marked_pieces(self.text, self, 0, len(self.text))
        )
        rows = "".join(
            _row("td", t.aspect.text if t.aspect else "(implicit)", t.opinion.text, t.kind, f"{t.confidence:.2f}")
            for t in self
        )
        heading = _row("th", "aspect", "opinion", "sentiment", "confidence")
        nothing = f"No model reads the language {self.language}." if self.unread else "No opinion found."
        found = f"<table>{heading}{rows}</table>" if self else f"<p><i>{escape(nothing)}</i></p>"
        text = f'<p dir="auto" style="white-space:pre-wrap">{marked}</p>'
        # Without these classes, a notebook sets what stands between two prices as mathematics.
        page = f'<div class="tex2jax_ignore mathjax_ignore">{text}{found}</div>'
        return page.encode(errors="replace").decode()


def _row(tag: str, *cells: str) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"
