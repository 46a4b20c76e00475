"""The constants of kernels/math/angular.h."""

from mpmath import mp

from tools.fit import Header


def generate(header: Header) -> None:
    header.constant("kRadiansPerDegree", "pi / 180.", mp.pi / 180)
    header.constant("kDegreesPerRadian", "180 / pi.", 180 / mp.pi)
