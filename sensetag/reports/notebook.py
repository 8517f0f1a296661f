"""Tagged text in colour, for a notebook or another page."""

from collections import Counter
from collections.abc import Sequence
from html import escape

from sensetag.corpora.sentence import Sentence, Spans
from sensetag.reports.pages import class_styles
from sensetag.reports.paragraphs import mark_spans, paragraphs

_SHOWN_SENTENCES = 200


def html_fragment(sentences: Sequence[Sentence], limit: int = _SHOWN_SENTENCES) -> str:
    """Return the first `limit` of `sentences` and a legend, as HTML that needs no style sheet."""
    spans = Spans(sentences[:limit])
    counts = Counter(spans.supersenses)
    styles = {
        style.name: f'style="{style.css}; color: inherit; padding: 0.05em 0.1em"'
        for style in class_styles(name for name, _ in counts.most_common())
    }
    marked = mark_spans(spans, styles.__getitem__)
    legend = [f"<span {style}>{escape(name)}</span>" for name, style in styles.items()]
    if len(sentences) > limit:
        legend.append(f"<i>The first {limit:,} of {len(sentences):,} sentences.</i>")
    fragment = (
        # These classes stop MathJax from reading the text between two dollar signs as a formula.
        '<div class="tex2jax_ignore mathjax_ignore" style="line-height: 1.9">'
        f"{''.join(paragraphs(marked))}"
        f'<div style="font-size: 0.8em; word-spacing: 0.3em">{" ".join(legend)}</div></div>'
    )
    # A notebook is saved as UTF-8, which cannot hold a lone surrogate.
    return fragment.encode(errors="backslashreplace").decode()
