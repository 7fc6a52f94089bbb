"""Rewrites the files here for the installed version of JAX. Run it with each version that has files.

library-VERSION.jaxexport applies JAX's own functions, each to its own arguments, and stores no derivative.
The other exports have rules of the user's own, which only a stored VJP can hold.
Each NAME.npz has the inputs, and jax.grad's gradient of the sum of all results.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import export, lax, nn, random
from jax.scipy import special

HERE = Path(__file__).parent
Function = Callable[..., Any]
Case = tuple[Function, Sequence[Any]]

REALS = [-120, -9, -3, -1, 0, 0.5, 1, 2, 3, 6, 20, 120]
POSITIVES = [0.25, 1, 2, 3, 7.5, 30]
SHARES = [1e-6, 0.25, 0.5, 0.875]
PAIRS = [[0.5, 1, 1, 2, 3, 12], [2, 1, 0.25, 2, 7, 10]]
SINGULAR = [[1, 2, 3, 4], [2, 4, 6, 8], [0, 1, 5, 2], [3, 1, 0, 2]]
WEIGHTS = np.arange(16, dtype=np.float32).reshape(4, 4) % 5


def relu(x: Any) -> Any:
    """It has the name of one of JAX's functions, but is another."""
    return jnp.maximum(x, 0.25 * x)


def library() -> dict[str, Case]:
    cases: dict[str, Case] = {}

    def add(module: Any, names: str, *args: Any) -> None:
        for name in names.split():
            if hasattr(module, name):
                cases[name] = getattr(module, name), args

    add(nn, "relu relu6 softplus log_sigmoid sigmoid silu mish hard_swish", REALS)
    add(nn, "log1mexp", [1e-20, *POSITIVES])
    add(special, "erfc ndtr i0e i1e dawsn", REALS)
    add(special, "log_ndtr", [-20, -3, 0, 2, 9, 120])
    add(special, "erfcx i1", [-2, 0, 1, 3, 12])
    add(special, "gammaln digamma gamma entr expi exp1", POSITIVES)
    add(special, "erfinv ndtri erfcinv logit", SHARES)
    add(special, "ndtri_exp", [-40, -3, -0.25])
    add(special, "spence", [-1, 0.25, 1, 3])
    add(special, "gammainc gammaincc poch owens_t", *PAIRS)
    add(special, "betaln", [0.5, 1, 2, 30], [2, 1, 2, 1])
    add(special, "gammaincinv gammainccinv", [0.5, 1, 2, 9], [0.25, 0.5, 0.125, 0.875])
    add(special, "xlogy xlog1py", [0, 0, 2], [3, 1, 0.5])
    add(special, "hyp1f1", [0.5, 2, 2], [1.5, 2, 3], [1, 0.5, 0])
    add(special, "hyp2f1", [0.25, 2, 1], [1.5, 3, 1], [2.5, 1.25, 2], [0.5, -0.25, 0])
    add(jnp, "logaddexp logaddexp2", *PAIRS)
    add(jnp, "sinc i0", [-2, -0.5, 0, 1, 3])
    for name in "jn", "iv", "kn":
        if hasattr(special, name):
            cases[name] = partial(getattr(special, name), 2), [POSITIVES]
    return cases | {
        "gelu": (partial(nn.gelu, approximate=False), [REALS]),
        "sici": (lambda x: sum(special.sici(x)), [POSITIVES]),
        "fresnel": (lambda x: sum(special.fresnel(x)), [[-2.5, 0, 0.5, 3]]),
        "expn": (lambda x: special.expn(3, x), [POSITIVES]),
        "hyp1f1 in x": (partial(special.hyp1f1, 0.5, 1.5), [[-1, 0.5, 2]]),
        "zeta": (special.zeta, [[1.5, 2, 7], [0.5, 1, 3]]),
        "betainc": (lambda x: special.betainc(2.0, 3.0, x), [[0, 0.25, 0.75, 1]]),
        "wofz": (lambda a, b: special.wofz(lax.complex(a, b)).imag, [[0, 1, -3], [-1, 0, 30]]),
        "frexp": (lambda x: jnp.frexp(x)[0] + jnp.ldexp(x, 3), [POSITIVES]),
        "det": (jnp.linalg.det, [[SINGULAR, np.eye(4), WEIGHTS]]),
        "small det": (lambda a: jnp.linalg.det(a[:3, :3]) + jnp.linalg.det(a[:2, :2]), [SINGULAR]),
        "pinv": (lambda a: jnp.linalg.pinv(a) * WEIGHTS, [[SINGULAR, np.eye(4)]]),
        "eigvals": (lambda a: abs(jnp.linalg.eigvals(a)), [WEIGHTS + np.eye(4)]),
        "random.gamma": (lambda a: random.gamma(random.key(0), a) + random.loggamma(random.key(1), a), [POSITIVES]),
        "truncated_normal": (lambda a: random.truncated_normal(random.key(0), a, 2), [[-1, 0]]),
        "mapped cond": (jax.vmap(lambda x: lax.cond(x > 0, jnp.sqrt, jnp.negative, x)), [[-1, 4]]),
        "mapped poch": (jax.vmap(special.poch, (0, None)), [[0.5, 2, 3], [0, 1, 2]]),
        "large dawsn": (special.dawsn, [np.tile(REALS, (3, 12))]),
        "in a loop": (lambda x: lax.map(special.gammaln, x), [POSITIVES]),
        # These only resemble JAX's functions, and keep the slopes of their own ops.
        "own softplus": (lambda x: jnp.maximum(x, 0) + jnp.log1p(jnp.exp(-abs(x))), [[-1, 0, 1]]),
        "own maximum": (lambda x: jnp.maximum(x, 0) + jax.jit(relu)(x), [[-1, 0, 1]]),
        "cut gammaln": (lambda x: jnp.where(x > 100, 0, special.gammaln(jnp.maximum(x, -50.5))), [[1, 200]]),
    }


def total(fn: Function) -> Function:
    return lambda *args: sum(y.sum() for y in jax.tree.leaves(fn(*args)))


def save(name: str, exported: export.Exported, order: int, arrays: dict[str, Any]) -> None:
    (HERE / f"{name}.jaxexport").write_bytes(exported.serialize(order))
    np.savez_compressed(HERE / f"{name}.npz", **arrays)


def write_library() -> None:
    cases = library()
    args = [[np.array(x, np.float32) for x in points] for _, points in cases.values()]
    arrays: dict[str, Any] = {}
    position = 0
    for (name, (fn, _)), own in zip(cases.items(), args, strict=True):
        for x, grad in zip(own, jax.jit(jax.grad(total(fn), range(len(own))))(*own), strict=True):
            arrays |= {f"arg{position}": x, f"grad arg{position} {name}": grad}
            if name in ("softplus", "gammaln", "sinc", "dawsn", "hyp1f1 in x", "gelu"):
                arrays[f"second arg{position} {name}"] = jax.jit(jax.grad(total(jax.grad(total(fn)))))(x)
            position += 1
    whole = jax.jit(lambda args: [fn(*own) for (fn, _), own in zip(cases.values(), args, strict=True)])
    save(f"library-{jax.__version__}", export.export(whole)(args), 0, arrays)


limit_slope = jax.custom_vjp(lambda x: x)
limit_slope.defvjp(lambda x: (x, None), lambda _, dy: (jnp.clip(dy, -1, 1),))


def rules(x: Any, count: Any) -> Any:
    """The second result has an infinite slope at 1.75, and the third has none."""
    rounded = x + lax.stop_gradient(jnp.round(x) - x)
    return count * limit_slope(x) ** 2 + rounded * x, jnp.sqrt(abs(x - 1.75)), count + 1


def write_rules() -> None:
    x, count = np.array([-3, 0, 0.0625, 1.75], np.float32), np.int32(5)
    first = jax.grad(lambda x: rules(x, count)[0].sum())
    specs = export.symbolic_args_specs((x, count), ("n", None))
    arrays = {"arg0": x, "arg1": count, "grad": first(x), "second": jax.grad(total(first))(x)}
    save("rules", export.export(jax.jit(rules))(*specs), 2, arrays)

    def activations(x: Any) -> Any:
        return nn.relu(x) + nn.softplus(x) * np.array([[2], [3]], np.float32)

    arrays = {"arg0": x, "grad": jax.grad(total(activations))(x)}
    symbolic = export.export(jax.jit(activations))(specs[0])
    save("activations", symbolic, 0, arrays)
    (HERE / "activations_vjp.jaxexport").write_bytes(symbolic.serialize(1))
    dropping = export.export(jax.jit(lambda unused, x: activations(x)))(count, x)
    (HERE / "dropped.jaxexport").write_bytes(dropping.serialize(1))


if __name__ == "__main__":
    jax.config.update("jax_traceback_in_locations_limit", 0)
    write_library()
    write_rules()
