import re

import pytest

from cneural.course.claims import filled
from cneural.course.markup import as_html, as_plain


def rendered(text):
    """Without attributes."""
    markup = as_html(text, "grey", lambda name: f"[{name}]")
    return re.sub(r"</?span[^>]*>|(?<=<p) [^>]*|(?<=<[uo]l) [^>]*|(?<=<li) [^>]*", "", markup)


@pytest.mark.parametrize(
    ("text", "markup"),
    [
        ("w**2 + b**2 is **so**.", "<p>w**2 + b**2 is <b>so</b>.</p>"),
        ("w ** 2 + (b)**2", "<p>w ** 2 + (b)**2</p>"),
        ("$5 and $6 <b>", "<p>$5 and $6 &lt;b&gt;</p>"),
        ("Do:\n- a\n- b\n\n1. c", "<p>Do:</p><ul><li>a</li><li>b</li></ul><ol><li>c</li></ol>"),
        (
            "$w_1*x^{10} - max < 0$",
            "<p><i>w</i><sub>1</sub>×<i>x</i><sup>10</sup> − max &lt; 0</p>",
        ),
        ("See\n\n![a loss](loss.svg)", "<p>See</p><p>[loss.svg]</p>"),
    ],
)
def test_markup_by_hand(text, markup):
    assert rendered(text) == markup


def test_plain_text_keeps_a_power_and_describes_a_picture():
    assert as_plain("**a** w**2 $x$ ![a curve](c.svg)") == "a w**2 x [a curve]"


def test_figures_have_three_digits_and_other_braces_are_text():
    numbers = {"a.accuracy": 0.97654, "b.accuracy": 0.99996, "loss": -0.00001234}
    text = "{0, 1} {x} {0.5} {a.accuracy} {a.accuracy:2} {b.accuracy} {loss}"
    assert filled(text, numbers) == "{0, 1} {x} {0.5} 97.7% 98% 99.996% −0.0000123"
