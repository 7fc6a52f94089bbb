"""Decides whether weft's results for a recorded module are right. The rules are tried in the order of RULES.

No rule knows a test or a module by name. Those after the second run the module in XLA again (see rerun.py).
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from harness.factors import ROUTINE, Factoriser
from harness.rerun import Rerun, Values, is_inexact
from harness.variants import MEANT_EXACTLY, NARROW

RULES = {
    "equal": "every element is the recorded one",
    "rounded": "every float is within 4 epsilon of the recorded one, or 1 if it has 16 bits",
    "strict": "the same, beside XLA with subnormals kept, 16-bit floats rounded after each op, and stable sorts",
    "numpy": "the module is one elementary function, and each float is so near XLA's or NumPy's in long double",
    "wider": "no element is over 4 times as far from XLA's result in float64 as XLA's own is",
    "spread": "no element is over 4 times as far off as XLA's results are when the inputs move by an ulp",
    "normwise": "the same for the largest error of each result, in a module with an FFT or a LAPACK call",
    "subnormal": "the same, but for elements that are subnormal on both sides, as XLA's functions lose their digits",
    "jitter": "the same, when the result of each op that rounds also moves by an epsilon",
    "factors": "weft's eigenproblems and SVDs satisfy their equations, and XLA, given their results, agrees as above",
}
FACTOR = 4
TRIALS = 16
NORMWISE = re.compile(r"stablehlo\.fft|@lapack_")
ELEMENTARY: dict[str, np.ufunc] = {
    "exponential": np.exp, "exponential_minus_one": np.expm1, "exp2": np.exp2, "log": np.log, "log2": np.log2,
    "sine": np.sin, "cosine": np.cos, "tan": np.tan, "sinh": np.sinh, "cosh": np.cosh, "tanh": np.tanh,
}  # fmt: skip

Mask = NDArray[np.bool_]


class Wrong(Exception):
    """No rule accepts the results."""


def exactly(x: NDArray[Any]) -> NDArray[Any]:
    return x.astype(np.result_type(x, np.float64)) if is_inexact(x) else x


def same(x: NDArray[Any], y: NDArray[Any]) -> Mask:
    """Takes both zeros for one, and all NaNs, among them a complex number with a NaN in either part."""
    return np.asarray((x == y) | ((x != x) & (y != y)))


def distance(x: NDArray[Any], y: NDArray[Any]) -> NDArray[np.float64]:
    """Is NaN, which is within no bound and widens none, between different integers or where a side is not finite."""
    x, y = exactly(x), exactly(y)
    apart = np.abs(x - y) if is_inexact(x) else np.full(x.shape, np.nan)
    return np.where(same(x, y), 0, np.where(np.isfinite(apart), apart, np.nan))


def roundoff(x: NDArray[Any]) -> NDArray[np.float64]:
    """Gives the error that the rule "rounded" allows around each element."""
    if not is_inexact(x):
        return np.zeros(x.shape)
    info, size = jnp.finfo(x.dtype), np.nan_to_num(np.abs(exactly(x)), posinf=0)
    return np.asarray(float(info.eps) * np.maximum(size, float(info.tiny)) * (1 if x.itemsize == 2 else FACTOR))


def is_subnormal(x: NDArray[Any]) -> Mask:
    """Goes by the type in which XLA computes, which for 16 bits is float32."""
    size, tiny = np.abs(exactly(x)), np.finfo(float if x.real.itemsize == 8 else np.float32).tiny
    return np.asarray((size > 0) & (size < tiny))


def near(got: NDArray[Any], want: NDArray[Any]) -> Mask:
    return distance(got, want) <= roundoff(want)


def nudged(x: NDArray[Any], trial: int, wholes: bool) -> NDArray[Any]:
    """Moves floats by an ulp, up or down by a hash of their size, so that ties and symmetries stay.

    Zeros stay. Unless wholes is set, so do small whole numbers and halves.
    """
    if x.dtype.kind == "c":
        parts = np.ascontiguousarray(x).view(x.real.dtype)
        return nudged(parts, trial, wholes).view(x.dtype).reshape(x.shape)
    if not is_inexact(x):
        return x
    bits = np.abs(x).view(f"u{x.itemsize}")
    mixed = (bits.astype(np.uint64) + np.uint64(trial)) * np.uint64(0x9E3779B97F4A7C15)
    up = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93) >> np.uint64(63) == 1
    moved = np.copysign(np.where(up, bits + 1, bits - 1).astype(bits.dtype).view(x.dtype), x)
    meant = (exactly(x) * 2 % 1 == 0) & (np.abs(exactly(x)) <= (0 if wholes else MEANT_EXACTLY))
    return np.where(np.isfinite(x) & np.isfinite(moved) & ~meant, moved, x)


def elementary(text: str) -> np.ufunc | None:
    """Gives NumPy's function for a module that only applies one to its input. XLA's own are inaccurate in places."""
    found = re.search(r"@main.*\{\s+%0 = \w+\.(\w+) %arg0 :.*\s+return %0 :", text)
    return ELEMENTARY.get(found[1]) if found else None


class Bounds:
    """What XLA's runs have shown of one result: the centre, how far they stray, and which elements one of them hit."""

    def __init__(self, got: NDArray[Any], strict: NDArray[Any]) -> None:
        self.got, self.strict = got, strict
        self.centre, self.stray, self.hit = strict, np.zeros(got.shape), near(got, strict)

    def centre_on(self, precise: NDArray[Any]) -> None:
        if is_inexact(precise):
            self.centre = np.where(np.isfinite(precise), precise, exactly(self.strict))
            self.hit |= near(self.got, precise.astype(self.got.dtype))
        self.include(self.strict)

    def include(self, result: NDArray[Any]) -> None:
        self.stray = np.fmax(self.stray, distance(result, self.centre))
        self.hit |= same(self.got, result)

    def accepted(self, normwise: bool = False) -> Mask:
        allowed = np.maximum(FACTOR * self.stray, roundoff(self.strict))
        return self.hit | (distance(self.got, self.centre) <= (allowed.max(initial=0) if normwise else allowed))


def beside_reruns(text: str, inputs: Values, got: Values, factoriser: Factoriser | None = None) -> str:
    strict = Rerun(text, factoriser)
    bounds = [Bounds(x, y) for x, y in zip(got, strict(inputs), strict=True)]

    def accepted(normwise: bool = False) -> bool:
        return all(b.accepted(normwise).all() for b in bounds)

    if accepted():
        return "strict"
    if len(inputs) == 1 and (function := elementary(text)):
        precise = function(inputs[0].astype(np.clongdouble if inputs[0].dtype.kind == "c" else np.longdouble))
        bounds[0].hit |= near(got[0], precise.astype(got[0].dtype))
        if accepted():
            return "numpy"
    # In float64 the factors could take other signs, so that run would tell nothing.
    if NARROW.search(text) and not factoriser:
        for b, precise in zip(bounds, Rerun(text, None, widened=True)(inputs), strict=True):
            b.centre_on(precise)
        if accepted():
            return "wider"
    # These calls promise only the exact result for a nearby input, and only in norm.
    normwise = bool(NORMWISE.search(text))
    for trial in range(TRIALS):
        for b, result in zip(bounds, strict([nudged(x, trial, normwise) for x in inputs]), strict=True):
            b.include(result)
        if accepted(normwise=factoriser is not None):
            return "spread"
    if accepted(normwise):
        return "normwise"
    for b in bounds:
        b.hit |= is_subnormal(b.got) & is_subnormal(b.strict)
    if accepted(normwise):
        return "subnormal"
    for seed in range(TRIALS):
        for b, result in zip(bounds, Rerun(text, factoriser, seed=seed)(inputs), strict=True):
            b.include(result)
        if accepted(normwise):
            return "jitter"
    k, b = next((k, b) for k, b in enumerate(bounds) if not b.accepted(normwise).all())
    wrong = np.argwhere(~b.accepted(normwise))
    at = tuple(int(i) for i in wrong[0])
    raise Wrong(
        f"out{k} differs in {len(wrong)} of {b.got.size}; at {list(at)} is {b.got[at]}, "
        f"want {b.centre[at]}, from which XLA strays by {b.stray[at]:.2g}"
    )


def judge(text: str, inputs: Values, got: Values, want: Values, weft: Sequence[str]) -> str:
    """Names the first rule that accepts got, or raises Wrong. weft is the command that runs a model."""
    types = [[(x.dtype.name, x.shape) for x in side] for side in (got, want)]
    if types[0] != types[1]:
        raise Wrong(f"the results are {types[0]}, want {types[1]}")
    with np.errstate(all="ignore"):
        for rule, test in ("equal", same), ("rounded", near):
            if all(test(x, y).all() for x, y in zip(got, want, strict=True)):
                return rule
        if not ROUTINE.search(text):
            return beside_reruns(text, inputs, got)
        # XLA's own factors may jump as the inputs move, and their spread would then excuse anything.
        factoriser = Factoriser(weft)
        beside_reruns(text, inputs, got, factoriser)
        if factoriser.faults:
            raise Wrong(factoriser.faults[0])
        return "factors"
