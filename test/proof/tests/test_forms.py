"""An Edwards form is accepted only with an isogeny back to the curve."""

from types import SimpleNamespace

import pytest

from model import GROUPS
from model.fields import square_root
from proof.contracts import forms
from proof.contracts.forms import Form, form_of, half_of_base
from proof.contracts.prime import CURVES
from proof.refusal import Refusal

pytestmark = pytest.mark.any_openssl


@pytest.mark.parametrize("symbol", CURVES)
def test_the_way_back_keeps_multiples(symbol, rng):
    curve = CURVES[symbol]
    form, k, p = form_of(curve), rng.getrandbits(20) | 1, curve.p
    while True:
        y = rng.randrange(p)
        if x := square_root(form.divide(y * y - 1, form.d * y * y + 1), p):
            break
    image = curve.ladder(k, curve.affine(form.to_line(y)))
    assert curve.affine(form.to_line(form.multiply(k, (x, y))[1])) == curve.affine(image)


def test_another_form_or_map_is_refused():
    montgomery, line = form_of(GROUPS["X25519"]), form_of(GROUPS["KL2519"])
    ((a, b, c, e),) = line.maps
    for form, d, sign, maps in [
        (montgomery, montgomery.d + 1, montgomery.sign, []),
        (montgomery, montgomery.d, -montgomery.sign, []),
        (line, line.d + 1, 1, line.maps),
        (line, line.d, 1, [(a, b + 1, c, e)]),
        (line, line.d, 1, [(c, e, a, b)]),  # which adds a point of order 2
        (line, line.d, 1, [(line.group.a2, 0, line.group.b2, 0)]),  # all to the neutral point
    ]:
        with pytest.raises(Refusal, match="not an isogeny"):
            Form(form.group, d, sign, maps)


def test_another_point_for_the_tables_is_refused(monkeypatch):
    curve = GROUPS["X25519"]
    form, (x, y) = form_of(curve), half_of_base(curve)
    for wrong, claim in [
        ((x, y + 1), "prime order"),
        ((-x % curve.p, -y % curve.p), "prime order"),
        (form.multiply(3, (x, y)), "half of the base"),
    ]:
        monkeypatch.setattr(forms, "edwards_form", lambda _, half=wrong: SimpleNamespace(half=half))
        with pytest.raises(Refusal, match=claim):
            half_of_base.__wrapped__(curve)
