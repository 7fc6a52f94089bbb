"""Write values of the float functions, computed by mpmath, for TestAccuracy.

Usage: python reference.py SAMPLES FILE.gz

Each line has a function, a dtype, two arguments, the nearest float to the true
result, and what is left of that result in units in the last place.
"""

import gzip
import math
import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import mpmath as mp  # type: ignore[import-not-found, import-untyped, unused-ignore]
from mpmath import mpf as Real

mp.mp.prec = 160


@dataclass(frozen=True)
class Format:
    name: str
    bits: int
    bias: int

    def ulp(self, x: Real) -> Real:
        return mp.ldexp(1, max(mp.frexp(x)[1], 2 - self.bias) - self.bits)

    def nearest(self, x: Real) -> float:
        y = mp.nint(x / self.ulp(x)) * self.ulp(x)
        return float(y if abs(y) < mp.ldexp(2, self.bias) else y * mp.inf)


Draw = Callable[[Format], Real]
Pair = Callable[[Format], tuple[Real, Real]]


def uniform(low: float, high: float) -> Draw:
    return lambda _: low + (high - low) * Real(random.getrandbits(90)) / 2**90


def positive(f: Format) -> Real:
    """Any exponent, subnormal ones too."""
    return 2 ** uniform(2 - f.bias - f.bits, f.bias + 1)(f)


def small(f: Format) -> Real:
    return 2 ** uniform(-f.bits, 0)(f)


def signed(draw: Draw) -> Draw:
    return lambda f: random.choice([-1, 1]) * draw(f)


def near(centre: float) -> Draw:
    return lambda f: centre + signed(small)(f)


def exponent(f: Format) -> Real:
    """An argument for which the exponential is in range, or just outside."""
    return uniform(-f.bias - f.bits, f.bias + 2)(f) * mp.ln2


def quarter_turns(f: Format) -> Real:
    """A float beside a multiple of π/2, or the one of all floats that is nearest to such a multiple."""
    if random.random() < 0.05:
        return mp.ldexp(16367173, 72) if f.bits == 24 else mp.ldexp(6381956970095103, 797)
    return mp.nint(2 ** uniform(0, 45)(f)) * mp.pi / 2


def unary(*draws: Draw) -> Pair:
    return lambda f: (random.choice(draws)(f), Real(0))


def binary(first: list[Draw], second: list[Draw]) -> Pair:
    return lambda f: (random.choice(first)(f), random.choice(second)(f))


def power(f: Format) -> tuple[Real, Real]:
    x = Real(f.nearest(random.choice([positive, near(1), uniform(0, 3), uniform(0, 100)])(f)))
    return x, uniform(-5, 5)(f) if x == 1 or random.random() < 0.4 else exponent(f) / mp.log(x)


def order(_: Format) -> Real:
    return Real(random.randint(1, 12))


def erfc_range(f: Format) -> Real:
    return uniform(0, math.sqrt((f.bias + f.bits) * math.log(2)))(f)


def zeta(s: Real, q: Real) -> Real:
    with mp.workprec(600):  # mpmath bounds the absolute error only
        return mp.zeta(s, q)


def functions() -> dict[str, tuple[Callable[..., Real], Pair]]:
    anything, tiny = signed(positive), signed(small)
    growing = unary(exponent, tiny, uniform(-1.5, 1.5), uniform(-20, 20))
    angles = unary(anything, quarter_turns, uniform(-2, 2), uniform(-100, 100), signed(lambda f: 1 / small(f)))
    fractions = unary(tiny, uniform(-1, 1), uniform(-1, 1), signed(lambda f: 1 - small(f)))
    slopes = [anything, tiny, uniform(-2, 2), uniform(-10, 10)]
    gammas = unary(positive, uniform(0, 3), uniform(0, 20), near(1), near(2), near(1.4616321449683623))
    return {
        "sqrt": (mp.sqrt, unary(positive)),
        "rsqrt": (lambda x: 1 / mp.sqrt(x), unary(positive)),
        "cbrt": (lambda x: mp.sign(x) * mp.cbrt(abs(x)), unary(anything)),
        "exponential": (mp.exp, growing),
        "exponential_minus_one": (mp.expm1, growing),
        "log": (mp.log, unary(positive, near(1), uniform(0, 4))),
        "log_plus_one": (mp.log1p, unary(positive, tiny, near(-1), uniform(-1, 3))),
        "logistic": (mp.sigmoid, growing),
        "sine": (mp.sin, angles),
        "cosine": (mp.cos, angles),
        "tan": (mp.tan, angles),
        "asin": (mp.asin, fractions),
        "acos": (mp.acos, fractions),
        "atan": (mp.atan, unary(*slopes)),
        "sinh": (mp.sinh, growing),
        "cosh": (mp.cosh, growing),
        "tanh": (mp.tanh, growing),
        "asinh": (mp.asinh, unary(*slopes)),
        "acosh": (mp.acosh, unary(positive, near(1), uniform(1, 4))),
        "atanh": (mp.atanh, fractions),
        "erf": (mp.erf, unary(tiny, uniform(-1.5, 1.5), uniform(-6, 6))),
        "erfc": (mp.erfc, unary(tiny, erfc_range, uniform(-2, 4))),
        "erf_inv": (mp.erfinv, fractions),
        "lgamma": (mp.loggamma, gammas),
        "digamma": (mp.digamma, gammas),
        "bessel_i1e": (lambda x: mp.besseli(1, x) * mp.exp(-abs(x)), unary(*slopes, uniform(0, 50))),
        "power": (mp.power, power),
        "atan2": (mp.atan2, binary(slopes, slopes)),
        "zeta": (zeta, binary([uniform(1, 3), uniform(1, 30)], [small, uniform(0, 4), uniform(0, 100)])),
        "polygamma": (lambda n, x: mp.psi(int(n), x), binary([order], [small, uniform(0, 4), uniform(0, 100)])),
        "exp2": (lambda x: 2**x, unary(lambda f: exponent(f) / mp.ln2, tiny, uniform(-1.5, 1.5), uniform(-20, 20))),
        "log2": (lambda x: mp.log(x, 2), unary(positive, near(1), uniform(0, 4))),
    }


def samples(name: str, f: Format, count: int) -> Iterator[str]:
    function, draw = functions()[name]
    arity = 2 if name in ("power", "atan2", "zeta", "polygamma") else 1
    if name in ("zeta", "polygamma"):  # mpmath is slow at these
        count = min(count, 1000)
    while count:
        x, y = (f.nearest(arg) for arg in draw(f))
        if x == 0 or math.isinf(x + y):
            continue
        result = function(*[Real(x), Real(y)][:arity])
        if isinstance(result, Real) and mp.isfinite(result):
            nearest = f.nearest(result)
            rest = float((result - nearest) / f.ulp(result)) if math.isfinite(nearest) else 0
            yield f"{name} {f.name} {x!r} {y!r} {nearest!r} {rest:.3f}\n"
            count -= 1


def main() -> None:
    random.seed(1)
    formats = [Format("float32", 24, 127), Format("float64", 53, 1023)]
    text = "".join(line for name in functions() for f in formats for line in samples(name, f, int(sys.argv[1])))
    Path(sys.argv[2]).write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main()
