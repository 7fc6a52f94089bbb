"""Fit the approximations of this package, and write coefficients.go.

Needs mpmath 1.4 or later, and gofmt. Run it as `python fit.py`; it takes under a minute.
"""

import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from struct import pack, unpack

import mpmath as mp  # type: ignore[import-not-found, import-untyped, unused-ignore]
from mpmath import mpf as Real

mp.mp.dps = 90
Function = Callable[[Real], Real]
SINGLE, DOUBLE = 24, 53
ROUNDS = 12


@dataclass(frozen=True)
class Fit:
    """An approximation of target on [low, high] with the least greatest weighted error.

    The weight turns an error in the target into the relative error of the function that
    uses it. Terms count the numerator's coefficients for each precision, 0 where it is not
    used; a rational also has a denominator of the given degree, whose constant term is 1.
    """

    name: str
    about: str
    target: Function
    weight: Function
    low: float
    high: float | tuple[float, float]
    terms: tuple[int, int]
    degrees: tuple[int, int] = (0, 0)
    double: "Fit | None" = None  # where float64 needs another target


def rounded(x: Real, bits: int) -> Real:
    with mp.workprec(bits):
        return +x


def solve(gram: list[list[Real]], fixed: list[Real]) -> list[Real]:
    """Solve normal equations, whose last column is the right side, given the first unknowns."""
    k = len(fixed)
    left = mp.matrix([row[k:-1] for row in gram[k:]])
    right = mp.matrix([row[-1] - mp.fdot(row[:k], fixed) for row in gram[k:]])
    return fixed + list(mp.lu_solve(left, right))


def minimax(fit: Fit, which: int) -> tuple[list[Real], list[Real]]:
    """Lawson's reweighted least squares, then rounding one coefficient at a time."""
    if which and fit.double:
        fit = fit.double
    terms, degree = fit.terms[which], fit.degrees[which]
    high = fit.high[which] if isinstance(fit.high, tuple) else fit.high
    count = 2 * (3 * (terms + degree) + 20)
    xs = [fit.low + (high - fit.low) * (1 - mp.cospi((i + 0.5) / Real(count))) / 2 for i in range(count)]
    ys, weights = [fit.target(x) for x in xs], [abs(fit.weight(x)) for x in xs]
    rows = [
        [x**k for k in range(terms)] + [-y * x ** (k + 1) for k in range(degree)] + [y]
        for x, y in zip(xs, ys, strict=True)
    ]

    def measure(c: list[Real]) -> tuple[list[Real], list[Real]]:
        below = [mp.polyval([1, *c[terms:]], x, asc=True) for x in xs]
        above = [mp.polyval(c[:terms], x, asc=True) for x in xs]
        return below, [abs(p / q - y) * w for p, q, y, w in zip(above, below, ys, weights, strict=True)]

    emphasis, below = [Real(1)] * count, [Real(1)] * count
    for step in range(ROUNDS):
        scales = [mp.sqrt(e) * w / q for e, w, q in zip(emphasis, weights, below, strict=True)]
        columns = [[row[k] * s for row, s in zip(rows, scales, strict=True)] for k in range(terms + degree + 1)]
        gram = [[mp.fdot(p, q) for q in columns] for p in columns[:-1]]
        below, errors = measure(solve(gram, []))
        if step >= 2 or not degree:
            worst = max(errors)
            emphasis = [e * (error / worst + 0.01) for e, error in zip(emphasis, errors, strict=True)]
    bits = (SINGLE, DOUBLE)[which]
    c: list[Real] = []
    for k in range(terms + degree):
        c.append(rounded(solve(gram, c)[k], bits))
    below, errors = measure(c)
    if min(below) <= 0:
        raise ValueError(f"{fit.name} has a pole")
    print(f"{fit.name:14} {bits} bits: error {float(max(errors) * 2**bits):.3f} / 2^{bits}")
    return c[:terms], [Real(1), *c[terms:]]


def odd(name: str, label: str, f: Function, limit: float, terms: tuple[int, int]) -> Fit:
    def target(z: Real) -> Real:
        return (f(mp.sqrt(z)) / mp.sqrt(z) - 1) / z

    def weight(z: Real) -> Real:
        return z * mp.sqrt(z) / f(mp.sqrt(z))

    return Fit(name, f"{label} = x + x³·p(x²), for |x| ≤ {limit}", target, weight, 0, limit**2, terms)


def cosine(name: str, limit: float, terms: tuple[int, int]) -> Fit:
    about = f"cos x = 1 + x²·p(x²), for |x| ≤ {limit}"
    return Fit(
        name, about, lambda z: (mp.cos(mp.sqrt(z)) - 1) / z, lambda z: z / mp.cos(mp.sqrt(z)), 0, limit**2, terms
    )


def elementary() -> Iterator[Fit]:
    def per_ulp(r: Real) -> Real:
        return r * (1 if r < 0 else 0.5)

    yield Fit(
        "expSlope", "eʳ = 1 + r·p(r), for |r| ≤ ln 2/2", lambda r: mp.expm1(r) / r, per_ulp, -0.3467, 0.3467, (5, 11)
    )
    yield Fit(
        "expCurve",
        "eʳ = 1 + r + r²·p(r), for |r| ≤ ln 2/2",
        lambda r: (mp.expm1(r) - r) / r**2,
        lambda r: r**2 / mp.expm1(r),
        -0.349,
        0.349,
        (5, 11),
    )
    yield odd("tanhOdd", "tanh x", mp.tanh, 0.1734, (2, 6))
    yield odd("sinhOdd", "sinh x", mp.sinh, 1, (3, 7))
    yield Fit(
        "logCurve",
        "log(1+f) = f + f²·p(f), for 1+f from √½ to √2",
        lambda f: (mp.log1p(f) - f) / f**2,
        lambda f: f**2 / mp.log1p(f),
        -0.2929,
        0.4143,
        (8, 0),
    )
    yield Fit(
        "logSeries",
        "2·atanh s = 2s + s³·p(s²), for |s| ≤ 3-√8",
        lambda z: 2 * (mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        lambda z: z / 2,
        0,
        0.02944,
        (0, 7),
    )
    yield Fit(
        "logTail",
        "2·atanh(s/2) = s + s³/12 + s⁵·p(s²), for |s| ≤ 6-√32",
        lambda z: (2 * mp.atanh(mp.sqrt(z) / 2) / mp.sqrt(z) - 1 - z / 12) / z**2,
        lambda z: 1024 * z**2,
        0,
        0.1178,
        (3, 8),
    )
    yield Fit("cbrtGuess", "∛x roughly, for x from √⅛ to √8", mp.cbrt, lambda x: 1 / mp.cbrt(x), 0.353, 2.83, (5, 5))
    yield odd("sinReduced", "sin x", mp.sin, 0.792, (3, 6))
    yield cosine("cosReduced", 0.792, (4, 7))
    yield odd("sinSmall", "sin x", mp.sin, 1.25, (4, 7))
    yield cosine("cosSmall", 1, (4, 7))
    yield odd("asinOdd", "asin x", mp.asin, 0.5, (5, 12))
    yield odd("atanOdd", "atan x", mp.atan, 1, (8, 20))


def error_functions() -> Iterator[Fit]:
    def tangent(z: Real) -> Real:
        y = mp.erf(mp.sqrt(z))
        return y / mp.sqrt((1 - y * y) * z)

    def scaled(a: Real) -> Real:
        return mp.exp(-a * a) / mp.erfc(a)

    def inverse(w: Real) -> Real:
        x = mp.sqrt(-mp.expm1(w))
        return mp.erfinv(x) / x

    def tail(centre: float, terms: tuple[int, int]) -> Fit:
        def target(t: Real) -> Real:
            return inverse(-((t + centre) ** 2))

        about = "erfinv(x)/x = p(√-w - c), for the other floats below 1; c is 3.25 or 4.25"
        return Fit("erfInvTail", about, target, lambda t: 1 / target(t), 2.497 - centre, centre - 2.495, terms)

    yield Fit(
        "erfTangent",
        "tan asin erf x = x + x·p(x²), for |x| ≤ 4",
        lambda z: tangent(z) - 1,
        lambda z: (1 - mp.erf(mp.sqrt(z)) ** 2) / tangent(z),
        0,
        16,
        (9, 0),
    )
    yield Fit(
        "erfSmall",
        "erf x = x + x·p(x²), for |x| ≤ 1",
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1,
        lambda z: mp.sqrt(z) / mp.erf(mp.sqrt(z)),
        0,
        1,
        (0, 12),
    )
    root_pi = mp.sqrt(mp.pi)
    yield Fit(
        "erfcRatio",
        "exp(-a²)/erfc a = 1 + a·(√π + p(a)), until erfc a underflows",
        lambda a: (scaled(a) - 1) / a - rounded(root_pi, DOUBLE),
        lambda a: a / scaled(a),
        0,
        (10.125, 27.5),
        (4, 10),
        (4, 10),
    )
    yield Fit(
        "erfInvCentre",
        "erfinv(x)/x = √π/2 + w·p(w), for w = log(1-x²) ≥ log 2⁻⁹",
        lambda w: (inverse(w) - root_pi / 2) / w,
        lambda w: w / inverse(w),
        -6.24,
        0,
        (9, 24),
    )
    yield replace(tail(3.25, (8, 29)), double=tail(4.25, (8, 29)))


def special() -> Iterator[Fit]:
    def relative(name: str, about: str, f: Function, high: float, terms: int, degree: int) -> Fit:
        return Fit(name, about, f, lambda x: 1 / f(x), 0, high, (0, terms), (0, degree))

    def stirling(z: Real) -> Real:
        x = 1 / mp.sqrt(z)
        return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)

    def digamma_series(z: Real) -> Real:
        x = 1 / mp.sqrt(z)
        return (mp.digamma(x) - mp.log(x) + 0.5 / x) / z

    def bessel(a: Real) -> Real:
        return mp.besseli(1, a) * mp.exp(-a)

    zero = digamma_zero()
    yield odd("sinPiOdd", "sin(πx)/π", lambda x: mp.sinpi(x) / mp.pi, 0.5, (0, 8))
    yield relative(
        "lgammaRatio",
        "log Γ(x) = (x-1)(x-2)·p(x-½), for x from ½ to 8",
        lambda t: mp.loggamma(t + 0.5) / ((t - 0.5) * (t - 1.5)),
        7.5,
        11,
        10,
    )
    about = "log Γ(x) = (x-½)·log x - x + ½·log 2π + p(1/x²)/x, for x ≥ 8"
    yield Fit("stirling", about, stirling, lambda z: mp.sqrt(z) / 8, 0, 1 / 64, (0, 6))
    yield relative(
        "digammaRatio",
        "ψ(1+t) = (t - digammaZero)·p(t), for t from 0 to 7",
        lambda t: mp.digamma(1 + t) / (t - zero),
        7,
        9,
        8,
    )
    about = "ψ(x) = log x - 1/2x + p(1/x²)/x², for x ≥ 8"
    yield Fit("digammaSeries", about, digamma_series, lambda z: z / 2, 0, 1 / 64, (0, 6))
    yield Fit(
        "besselNear",
        "I₁(a)·exp(-a) = a/(2 + a·p(a)), for a from 0 to 8",
        lambda a: (a / bessel(a) - 2) / a,
        bessel,
        0,
        8,
        (0, 11),
        (0, 10),
    )
    yield relative(
        "besselFar", "I₁(a)·exp(-a) = p(1/a)/√a, for a ≥ 8", lambda t: bessel(1 / t) / mp.sqrt(t), 0.125, 22, 0
    )


def digamma_zero() -> Real:
    return mp.findroot(mp.digamma, 1.46) - 1


def parts(x: Real, widths: list[int]) -> list[Real]:
    found: list[Real] = []
    for bits in widths:
        found.append(rounded(x - mp.fsum(found), bits))
    return found


def two_over_pi() -> list[list[int]]:
    """Four signed 53-bit digits for each run of exponents, as the bits of float64s."""
    table: list[list[int]] = [[], [], [], []]
    with mp.workprec(1400):
        for run in range(32):
            unit = mp.ldexp(4, 52 - (32 * run + 1))
            rest = 2 / mp.pi
            rest -= unit * mp.nint(rest / unit)
            for row in table:
                unit = mp.ldexp(unit, -DOUBLE)
                digit = unit * mp.nint(rest / unit)
                rest -= digit
                row.append(unpack("<Q", pack("<d", float(mp.ldexp(digit, 256))))[0])
    return table


def lines(items: list[str]) -> str:
    return "{\n" + "".join(", ".join(items[i : i + 4]) + ",\n" for i in range(0, len(items), 4)) + "}"


def literal(kind: str, single: list[Real], double: list[Real]) -> str:
    fields = {"single": single, "double": double}
    body = "".join(f"{name}: []float64{lines([repr(float(x)) for x in c])},\n" for name, c in fields.items() if c)
    return f"{kind}{{\n{body}}}"


def declarations() -> Iterator[str]:
    constants = [
        ("ln2", "is ln 2. Its first part times any exponent is exact", mp.ln2, [16, SINGLE], [42, DOUBLE]),
        ("halfPi", "is π/2", mp.pi / 2, [SINGLE] * 3, [DOUBLE] * 3),
        ("twelfth", "is 1/12", Real(1) / 12, [SINGLE] * 2, [DOUBLE] * 2),
        ("digammaZero", "is the positive zero of ψ, less 1", digamma_zero(), [], [DOUBLE] * 2),
    ]
    for name, about, x, single, double in constants:
        yield f"// {name} {about}.\nvar {name} = {literal('constant', parts(x, single), parts(x, double))}"
    for fit in [*elementary(), *error_functions(), *special()]:
        single_fit, double_fit = (minimax(fit, which) if fit.terms[which] else ([], []) for which in (0, 1))
        value = literal("polynomial", single_fit[0], double_fit[0])
        if any(fit.degrees):
            value = f"rational{{\n{value},\n{literal('polynomial', single_fit[1], double_fit[1])},\n}}"
        yield f"// {fit.name} is p in {fit.about}.\nvar {fit.name} = {value}"
    rows = "".join(lines([f"{x:#018x}" for x in row]) + ",\n" for row in two_over_pi())
    yield f"// twoOverPi is the table of reduceHuge.\nvar twoOverPi = [4][]uint64{{\n{rows}}}"


def main() -> None:
    text = "\n\n".join(["// Code generated by fit.py. DO NOT EDIT.", "package vecmath", *declarations()])
    formatted = subprocess.run(["gofmt"], input=text.encode(), stdout=subprocess.PIPE, check=True).stdout
    Path(__file__).with_name("coefficients.go").write_bytes(formatted)


if __name__ == "__main__":
    main()
