"""Reads the special cases of the Python array API standard, which are English sentences.

A sentence becomes two masks over a grid of operands: where it applies, and where the result is as
it says. Values go by the standard's names: x_i, x1_i and so on, and a + bj and c + dj for the parts
of complex operands.
"""

import re

import numpy as np


class UnreadableError(Exception):
    """The words are beyond this parser."""


def dispatch(patterns, text, *arguments):
    """Calls the function of the first pattern that matches, with its groups last."""
    for pattern, function in patterns.items():
        if match := re.fullmatch(pattern, text):
            return function(*arguments, *match.groups())
    raise UnreadableError(text)


def same(x, y):
    """Unlike ==, tells -0 from +0 and takes a NaN for a NaN."""
    return (x == y) & (np.signbit(x) == np.signbit(y)) | np.isnan(x) & np.isnan(y)


def multiple_of_pi(_, times, over):
    return int(times or 1) * np.pi / int(over or 1)


TERMS = {
    r"\+(.+)": lambda names, rest: term(names, rest),
    r"-(.+)": lambda names, rest: -term(names, rest),
    r"abs\((\w+)\)": lambda names, name: np.abs(term(names, name)),
    r"\|(\w+)\|": lambda names, name: np.abs(term(names, name)),
    r"(\d|infinity|NaN)": lambda _, number: float(number),
    r"(\d)?π(?:/(\d))?": multiple_of_pi,
    r"([a-d]|\w+_i)": lambda names, name: names[name],
}


def term(names, text):
    return dispatch(TERMS, text, names)


PROPERTIES = {
    r"(?:either )?(.+) or (.+)": lambda names, x, p, q: has(names, x, p) | has(names, x, q),
    r"(?:not|does not) (.+)": lambda names, x, rest: ~has(names, x, rest),
    r"an? (\w+) (.*number)": lambda names, x, p, q: has(names, x, p) & has(names, x, "a " + q),
    r"a number": lambda _, x: ~np.isnan(x),
    r"any value": lambda _, x: np.full(x.shape, True),
    r"finite": lambda _, x: np.isfinite(x),
    r"nonzero": lambda _, x: x != 0,
    r"positive": lambda _, x: x > 0,
    r"negative": lambda _, x: x < 0,
    r"(?:already integer-valued|an integer value)": lambda _, x: np.fmod(x, 1) == 0,
    r"an odd integer value": lambda _, x: np.abs(x) % 2 == 1,
    r"greater than (.+)": lambda names, x, y: x > term(names, y),
    r"less than (.+)": lambda names, x, y: x < term(names, y),
    r"equal(?:s| to)? (.+)": lambda names, x, y: x == term(names, y),
    r"(\S+)": lambda names, x, y: same(x, term(names, y)),
}


def has(names, x, text):
    return dispatch(PROPERTIES, text, names, x)


def are_nan(names, text):
    return np.isnan([names[name] for name in re.split(r",? or |,? and |, ", text)])


def signs_relate(names, relation, both_ordinary):
    x, y = names["x1_i"], names["x2_i"]
    holds = (np.signbit(x) == np.signbit(y)) == (relation == "the same")
    ordinary = [has(names, value, "a nonzero finite number") for value in (x, y)]
    return holds & ordinary[0] & ordinary[1] if both_ordinary else holds


CONDITIONS = {
    r"two integers are equally close to x_i": lambda names: np.abs(names["x_i"]) % 1 == 0.5,
    r"x1_i and x2_i have (the same|different) mathematical signs?"
    r"( and are both nonzero finite numbers)?": signs_relate,
    r"((?:\w, )+and \w) are all NaN": lambda names, text: are_nan(names, text).all(0),
    r"(?:either )?(\w+(?:, \w+)*,? or \w+) is NaN": lambda names, text: are_nan(names, text).any(0),
    r"(\w+ is NaN) or (\w+ is NaN)": lambda names, p, q: holds(names, p) | holds(names, q),
    r"(.+?)(?:,? and|,) (.+)": lambda names, p, q: holds(names, p) & holds(names, q),
    r"the sign bit of (\w+) is ([01])": lambda names, x, bit: np.signbit(names[x]) == int(bit),
    r"(\S+) (?:is )?(.+)": lambda names, x, text: has(names, term(names, x), text),
}


def holds(names, text):
    return dispatch(CONDITIONS, text, names)


def is_value(names, got, text, any_sign=False):
    """A multiple of pi may be off by the elementary functions' bound; all else is exact."""
    want = np.broadcast_to(term(names, text.removeprefix("±")), got.shape).astype(got.dtype)
    if any_sign or text.startswith("±"):
        want = np.copysign(want, got)
    return np.abs(got - want) <= 2 * np.abs(np.spacing(want)) if "π" in text else same(got, want)


def has_parts(names, got, real, sign, imaginary, unspecified):
    imaginary = sign + imaginary.replace("j", "").strip()
    real_holds = is_value(names, got.real, real, "real" in (unspecified or ""))
    return real_holds & is_value(names, got.imag, imaginary, "imaginary" in (unspecified or ""))


def is_turned(names, got, modulus, less):
    radius, angle = term(names, modulus), names["b"]
    real = radius * np.cos(angle) - float(less or 0)
    return same(got.real, real) & same(got.imag, radius * np.sin(angle))


def has_sign(_, got, sign, unless_nan):
    return (np.signbit(got) == (sign == "negative")) & ~np.isnan(got) | (
        np.isnan(got) & bool(unless_nan)
    )


def is_signed_infinity(names, got):
    return got == np.sign(names["x1_i"]) * np.sign(names["x2_i"]) * np.inf


def is_even_neighbour(names, got):
    return (got % 2 == 0) & (np.abs(got - names["x_i"]) == 0.5)


RESULTS = {
    r"(True|False)": lambda _, got, truth: got == (truth == "True"),
    r"NaN with a sign bit of ([01])": lambda _, got, bit: (
        np.isnan(got) & (np.signbit(got) == int(bit))
    ),
    r"a (positive|negative) mathematical sign(, unless the result is NaN\..*)?": has_sign,
    r"a signed infinity with the mathematical sign determined by .*": is_signed_infinity,
    r"the even integer closest to x_i": is_even_neighbour,
    r"(\S+) \* cis\(b\)(?: - (1\.0))?": is_turned,
    r"(\S+) ([-+±]) (\S+ j|\S*j\S*)(?: \((signs? of .* unspecified)\))?": has_parts,
    r"0": lambda _, got: got == 0,
    r"(?:equal to |equivalent to |an implementation-dependent approximation to )?(\S+)": is_value,
}

ASIDES = r" \(i\.e\.,.*?\)| \(including NaN\)|, including NaN|, even if \w+ is NaN| \(\*\*note.*"
SENTENCE = r"If (.+?), the (real component of the )?result (?:is|has) (.+)\."


def judge(sentence, names, got):
    """Where the sentence applies, and where `got` is as it says."""
    match = re.fullmatch(SENTENCE, re.sub(ASIDES, "", sentence))
    if not match:
        raise UnreadableError(sentence)
    condition, real_part, result = match.groups()
    with np.errstate(invalid="ignore"):
        as_said = dispatch(RESULTS, result, names, got.real if real_part else got)
        return holds(names, condition), as_said
