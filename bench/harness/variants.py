"""Rewrites a module in place, into the variants that rerun.py gives to XLA."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax._src.interpreters import mlir
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import func, stablehlo

NARROW = re.compile(r"(?<=[<x])(bf16|f16|f32)(?=>)")
DTYPES = {
    "f16": jnp.float16, "bf16": jnp.bfloat16, "f32": jnp.float32, "f64": jnp.float64,
    "complex<f32>": jnp.complex64, "complex<f64>": jnp.complex128,
}  # fmt: skip
# These ops mean something else in another type, or have a type of their own.
TYPE_BOUND = {"stablehlo.constant", "stablehlo.bitcast_convert", "chlo.next_after"}
ROUNDING = re.compile(
    r"stablehlo\.(add|subtract|multiply|divide|fma|power|r?sqrt|cbrt|exp.*|log.*|(co)?sine|tanh?|atan2)|cpu_.*gamma_ffi"
    r"|chlo\.(a?(sin|cos|tan)h?|erf.*|.*gamma|zeta|bessel_i1e|square)"
)
WHOLE_ARRAYS = {"func.func", "stablehlo.while", "stablehlo.case", "stablehlo.if", "sdy.manual_computation"}
# Whole numbers and halves up to this size are not moved, since they are usually exact and many functions jump at them.
MEANT_EXACTLY = 64


def operations(op: Any) -> Iterator[Any]:
    yield op.operation
    for region in op.regions:
        for block in region:
            for inner in list(block):
                yield from operations(inner)


def name_of(op: Any) -> str:
    return str(op.attributes["call_target_name"].value if op.name == "stablehlo.custom_call" else op.name)


def follow(op: Any, result: Any) -> None:
    """Gives the op's other users this result, which was computed from the op's own."""
    op.result.replace_all_uses_except(result, result.owner.operation)


def stabilise(module: Any) -> None:
    """Makes every sort stable, and an approximate top-k the start of such a sort."""
    for op in list(operations(module.operation)):
        if op.name == "stablehlo.sort":
            op.attributes["is_stable"] = ir.BoolAttr.get(True)
        if name_of(op) != "ApproxTopK":
            continue
        rows, axis = list(op.operands)[: len(op.results)], op.attributes["mhlo.backend_config"]["reduction_dim"]
        with ir.InsertionPoint(op):
            ordered = stablehlo.SortOp([x.type for x in rows], rows, dimension=axis, is_stable=True)
            for result, x in zip(op.results, ordered.results, strict=True):
                shape = result.type.shape
                result.replace_all_uses_with(stablehlo.slice(x, [0] * len(shape), shape, [1] * len(shape)))
        comparator = op.attributes["called_computations"][0]
        signature = ir.SymbolTable(module.operation)[comparator.value].type
        block = ordered.comparator.blocks.append(*signature.inputs)
        with ir.InsertionPoint(block):
            stablehlo.return_(func.CallOp(signature.results, comparator, list(block.arguments)).results)
        op.erase()


def wide(t: Any) -> Any:
    return ir.Type.parse(NARROW.sub("f64", str(t)))


def widen(module: Any) -> None:
    """Makes every float a float64. An op that is bound to its type keeps it, between conversions."""
    ops = list(operations(module.operation))
    bound = [(op, [x.type for x in op.operands]) for op in ops if op.name in TYPE_BOUND]
    for op in ops:
        values = [x for region in op.regions for block in region for x in block.arguments]
        for value in values + ([] if op.name in TYPE_BOUND else list(op.results)):
            value.set_type(wide(value.type))
        if op.name == "func.func":
            op.attributes["function_type"] = ir.TypeAttr.get(wide(op.attributes["function_type"].value))
        if op.name == "stablehlo.custom_call":
            target = name_of(op).replace("lapack_s", "lapack_d").replace("lapack_c", "lapack_z")
            op.attributes["call_target_name"] = ir.StringAttr.get(target)
        if op.name == "stablehlo.dot_general" and "algorithm" in op.attributes:
            del op.attributes["algorithm"]
    for op, types in bound:
        with ir.InsertionPoint(op):
            for k, narrow in enumerate(types):
                op.operands[k] = stablehlo.convert(narrow, op.operands[k])
        with ir.InsertionPoint.after(op):
            follow(op, stablehlo.convert(wide(op.result.type), op.result))


def jittered(y: Any, size: Any, salt: Any) -> Any:
    """Adds -1, 0 or 1 epsilon of size to y, by a hash of |y|, so that ties and symmetries stay."""
    if jnp.iscomplexobj(y):
        return jax.lax.complex(jittered(y.real, abs(size), salt), jittered(y.imag, abs(size), ~salt))
    mixed = (abs(y).view(f"u{y.itemsize}").astype(np.uint64) ^ salt) * np.uint64(0x9E3779B97F4A7C15)
    step = ((mixed >> 32) % 3).astype(y.dtype) - 1
    moved = y + jnp.copysign(jnp.finfo(y.dtype).eps * size, y) * step
    return jnp.where(jnp.isfinite(moved) & ((y * 2 % 1 != 0) | (abs(y) > MEANT_EXACTLY)), moved, y)


def is_sum(op: Any) -> bool:
    if op.name in ("stablehlo.reduce", "stablehlo.reduce_window"):
        return [x.operation.name for x in op.regions[0].blocks[0]] == ["stablehlo.add", "stablehlo.return"]
    return op.name in ("stablehlo.dot_general", "stablehlo.convolution")


def jitter(module: Any, seed: int) -> None:
    """Moves each rounded result by up to an epsilon: of itself, or for a sum, of the sum of its terms' sizes."""
    salts, helpers = np.random.default_rng(seed), dict[Any, str]()
    for op in list(operations(module.operation)):
        if not (ROUNDING.fullmatch(name_of(op)) or is_sum(op)) or op.parent.name not in WHOLE_ARRAYS:
            continue
        t, size = op.result.type, op.result
        if not all(str(x.type.element_type) in DTYPES for x in (*op.operands, op.result)):
            continue
        if t not in helpers:
            like = jax.ShapeDtypeStruct(t.shape, DTYPES[str(t.element_type)])
            helper = ir.Module.parse(jax.jit(jittered).lower(like, like, np.uint64(0)).as_text())
            helpers[t] = mlir.merge_mlir_modules(module, "jittered", helper)
        if is_sum(op):
            with ir.InsertionPoint(op):
                terms = [stablehlo.convert(x.type, stablehlo.abs(x)) for x in op.operands]
            sizes = op.clone(ir.InsertionPoint(op))
            for k, x in enumerate(terms):
                sizes.operands[k] = x
            size = sizes.result
        with ir.InsertionPoint(op):
            salt = stablehlo.constant(
                ir.DenseElementsAttr.get(np.array(salts.integers(1 << 63), np.uint64), signless=False)
            )
        with ir.InsertionPoint.after(op):
            follow(op, func.CallOp([t], helpers[t], [op.result, size, salt]).result)
