"""Runs each recipe of docs/recipes.md, on the inputs that its comment names, against NumPy."""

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
    assert list(recipes) == list(MODELS)


@pytest.mark.parametrize("title", MODELS)
def test_recipe(stub, device, recipes, title):
    inputs = inputs_for(recipes[title])
    got = stub.evaluate(recipes[title], device=device, **inputs)
    np.testing.assert_array_equal(got, MODELS[title](**inputs), strict=True)
