"""Runs each recipe of docs/recipes.md, on the inputs that its comment names, against NumPy.

P-values run on a grid of their own, against SciPy.
"""

import re
from pathlib import Path

import numpy as np
import pytest

PAGE = Path(__file__).resolve().parents[2] / "docs" / "recipes.md"
SIZES = {"n": 67, "h": 9, "w": 14}


def sort_keys(x):
    """Each float's distance from zero in steps, counted from the middle of uint32."""
    steps = np.abs(x).view(np.int32).astype(np.int64)
    return (2**31 + np.where(np.signbit(x), -1 - steps, steps)).astype(np.uint32)


def cut_short(x):
    fraction, exponent = np.frexp(x)
    return np.ldexp(np.trunc(fraction * 2**11), exponent - 11)


def normalise(images, mean, std):
    scaled = (images.astype(np.float32) / 255 - mean) / std
    return scaled.transpose(0, 3, 1, 2).astype(np.float16)


MODELS = {
    "Flip signs": lambda x, y: np.where(np.signbit(y), -x, x),
    "Cut the significand short": cut_short,
    "Read the exponent field": lambda x: (np.frexp(x)[1] - 1).astype(np.int16),
    "Make sort keys": sort_keys,
    "Blend by a mask": lambda x, y: np.where((x > 0) & (x < 1) & ~np.isnan(y), y, x),
    "Blend by a weight": lambda a, b, t: (t.astype(float) * (b - a) + a).astype(np.float32),
    "Mask padded rows": lambda scores, length: np.where(np.arange(8) < length, scores, -np.inf),
    "Guard an integer division": lambda a, b: np.floor_divide(a, b, 0 * a, where=b != 0),
    "Unpack a mask from bits": lambda packed: np.unpackbits(packed, 1, bitorder="little") == 1,
    "Look up a table": lambda table, pixels: table[pixels],
    "Gather rows": lambda embeddings, ids: embeddings[ids[:, 0]],
    "Gather with a default": lambda table, ids: np.float32(
        [dict(enumerate(table)).get(i, np.nan) for i in ids]
    ),
    "Difference neighbours": lambda x: np.diff(x),
    "Normalise a batch": normalise,
    "Mirror a batch and swap RGB for BGR": lambda images: images[:, :, ::-1, ::-1],
}


def grid(*axes):
    return [x.ravel() for x in np.meshgrid(*axes)]


# Standard deviations from the mean, and degrees of freedom.
DEVIATIONS = np.array([-5, -1, -1e-3, 0, 0.5, 1, 2, 3.9, 4.1, 8, 15, 25, 36.5])
FREEDOMS = np.array([1, 2, 3, 7.5, 30, 199, 201, 1e4, 1e6, 1e9])


def normal_tail(stats):
    z = np.append(DEVIATIONS, [-np.inf, np.inf])
    return {"z": z}, stats.norm.sf(z)


def normal_log_tail(stats):
    z = np.append(DEVIATIONS, [-30, 40, 1e3, 1e100])
    return {"z": z}, -stats.norm.logsf(z) / np.log(10)


def t_tail(stats):
    t, df = grid([*DEVIATIONS, 1e3, 1e9, 1e100, np.inf, -np.inf], [*FREEDOMS, 1e12, 1e18])
    return {"t": t, "df": df}, stats.t.sf(t, df)


def f_tail(stats):
    z, d1, d2 = grid(DEVIATIONS, FREEDOMS, FREEDOMS)
    f = np.exp(z * np.sqrt(2 / d1 + 2 / d2))
    return {"f": f, "d1": d1, "d2": d2}, stats.f.sf(f, d1, d2)


def chi_squared_tail(stats):
    z, df = grid(DEVIATIONS, FREEDOMS)
    # Wilson and Hilferty's approximate quantiles.
    x = df * np.maximum(1 + z * np.sqrt(2 / (9 * df)), 0) ** 3
    return {"x": x, "df": df}, stats.chi2.sf(x, df)


def binomial_tail(stats):
    z, trials, p = grid(DEVIATIONS, [1, 10, 1000, 10**6, 10**10], [0, 1e-9, 0.01, 0.5, 0.999, 1])
    k = np.rint(trials * p + z * np.sqrt(trials * p * (1 - p) + 1)).astype(np.int64)
    return {"k": k, "trials": trials, "p": p}, stats.binom.sf(k - 1, trials, p)


# Each gives inputs and SciPy's values.
TAILS = {
    "Normal upper tail": normal_tail,
    "Normal upper tail as -log10(p)": normal_log_tail,
    "Student's t upper tail": t_tail,
    "F upper tail": f_tail,
    "Chi-squared upper tail": chi_squared_tail,
    "Binomial upper tail": binomial_tail,
}


@pytest.fixture(scope="module")
def recipes():
    """The code under each heading."""
    if not PAGE.exists():
        pytest.skip("there is no docs/ here")
    page = PAGE.read_text()
    found = dict(re.findall(r"^### ([^\n]+)\n.*?```python\n(.*?)```", page, re.M | re.S))
    assert 2 * len(found) == page.count("```"), "each block needs a heading of its own"
    return found


def inputs_for(code):
    random = np.random.default_rng(0)
    inputs = {}
    for names, dtype, sizes in re.findall(r"(\w[\w, ]*): (\w+)\[(.*?)\]", code.splitlines()[0]):
        shape = [SIZES.get(size) or int(size) for size in sizes.split(", ")]
        for name in names.split(", "):
            if dtype.startswith("float"):
                inputs[name] = random.normal(size=shape).astype(dtype)
            else:
                low, high = (0, 256) if dtype == "uint8" else (-3, 10)
                inputs[name] = random.integers(low, high, shape, dtype)
    return inputs


def test_every_recipe_has_a_model(recipes):
    assert sorted(recipes) == sorted([*MODELS, *TAILS])


@pytest.mark.parametrize("title", MODELS)
def test_recipe(stub, device, recipes, title):
    inputs = inputs_for(recipes[title])
    got = stub.evaluate(recipes[title], device=device, **inputs)
    np.testing.assert_array_equal(got, MODELS[title](**inputs), strict=True)


@pytest.mark.parametrize("title", TAILS)
def test_p_value(stub, device, recipes, title):
    inputs, want = TAILS[title](pytest.importorskip("scipy.stats"))
    assert np.any((want > 0) & (want < 1e-150)), "the grid reaches no far tail"
    got = stub.evaluate(recipes[title], device=device, **inputs)
    # With more degrees of freedom, SciPy's own error reaches 2e-7, and it underflows early.
    np.testing.assert_allclose(got, want, rtol=1e-6, atol=1e-280, strict=True)
    few = np.ones(len(want), bool)
    for name in inputs.keys() & {"df", "d1", "d2", "trials"}:
        few &= inputs[name] <= 1e4
    np.testing.assert_allclose(got[few], want[few], rtol=1e-11, atol=1e-305)
