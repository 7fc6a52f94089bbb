"""Runs a recorded module in XLA again, in the variants by which harness/judge.py tells rounding from error.

Every variant keeps subnormals, rounds 16-bit floats after each op and sorts stably. StableHLO allows all three,
and weft does them, but XLA by default does not.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np
from jax._src.interpreters import mlir
from jax._src.sharding_impls import GSPMDSharding
from jax.extend import backend
from jaxlib import xla_client
from jaxlib.mlir import ir
from numpy.typing import NDArray

from harness import variants

jax.config.update("jax_num_cpu_devices", 8)  # as many as JAX's tests ask for
jax.config.update("jax_enable_x64", True)

Values = Sequence[NDArray[Any]]
# A Substitute takes a module of one custom call, and gives a function to run in that call's place, or None.
Substitute = Callable[[str], Callable[..., Values] | None]


def alone(op: Any) -> str:
    """Gives the text of a module that is only this custom call."""
    ins, outs = (", ".join(str(x.type) for x in values) for values in (op.operands, op.results))
    attributes = ", ".join(f"{name} = {op.attributes[name]}" for name in op.attributes)
    params = ", ".join(f"%x{k}: {x.type}" for k, x in enumerate(op.operands))
    args = ", ".join(f"%x{k}" for k in range(len(op.operands)))
    results = ", ".join(f"%y{k}" for k in range(len(op.results)))
    return f"""func.func @main({params}) -> ({outs}) {{
        {results} = "stablehlo.custom_call"({args}) {{{attributes}}} : ({ins}) -> ({outs})
        return {results} : {outs}
    }}"""


def row_major(rank: int) -> Any:
    return ir.DenseIntElementsAttr.get(np.arange(rank)[::-1].copy(), type=ir.IndexType.get())


def call_back(op: Any, index: int) -> None:
    """Turns a custom call into a call of the executable's host callback of this index."""
    for name in list(op.attributes):
        del op.attributes[name]
    op.attributes["call_target_name"] = ir.StringAttr.get("xla_ffi_python_cpu_callback")
    op.attributes["api_version"] = ir.Attribute.parse("4 : i32")
    op.attributes["backend_config"] = ir.Attribute.parse(f"{{index = {index} : ui64}}")
    # A callback takes its arrays for row-major, and XLA would otherwise choose.
    for name, values in ("operand_layouts", op.operands), ("result_layouts", op.results):
        op.attributes[name] = ir.ArrayAttr.get([row_major(x.type.rank) for x in values])


class Rerun:
    """A compiled variant of a module, as a function from its inputs to its results. A seed asks for jitter."""

    def __init__(
        self, text: str, substitute: Substitute | None, widened: bool = False, seed: int | None = None
    ) -> None:
        self.widened = widened
        self.callbacks: list[Callable[..., Values]] = []
        with mlir.make_ir_context(), ir.Location.unknown():
            module = ir.Module.parse(text)
            variants.stabilise(module)
            if widened:
                variants.widen(module)
            if seed is not None:
                variants.jitter(module, seed)
            for op in variants.operations(module.operation):
                if op.name == "stablehlo.custom_call" and substitute and (function := substitute(alone(op))):
                    call_back(op, len(self.callbacks))
                    self.callbacks.append(function)
            self.shapes = [t.shape for t in ir.SymbolTable(module.operation)["main"].type.results]
            count = module.operation.attributes["mhlo.num_partitions"].value
            client, options = backend.get_backend(), backend.get_compile_options(1, count, np.arange(count)[None])
            options.executable_build_options.use_spmd_partitioning = True
            options.executable_build_options.use_shardy_partitioner = True
            options.executable_build_options.debug_options.xla_cpu_ftz = False
            options.env_option_overrides = [("xla_allow_excess_precision", False)]
            self.devices = xla_client.DeviceList(tuple(client.devices()[:count]))
            self.executable = client.compile_and_load(module, self.devices, options, host_callbacks=self.callbacks)

    def __call__(self, inputs: Values) -> Values:
        if self.widened:
            inputs = [x.astype(np.result_type(x, np.float64)) if is_inexact(x) else x for x in inputs]
        if len(self.devices) == 1:
            return [np.asarray(y) for y in self.executable.execute([jax.device_put(x) for x in inputs])]
        ins, outs = (
            [GSPMDSharding(self.devices, layout) for layout in layouts or []]
            for layouts in (self.executable.get_parameter_shardings(), self.executable.get_output_shardings())
        )
        results = self.executable.execute_sharded(jax.device_put(list(inputs), ins))
        pieces = zip(self.shapes, outs, results.disassemble_into_single_device_arrays(), strict=True)
        return [np.asarray(jax.make_array_from_single_device_arrays(*piece)) for piece in pieces]


def is_inexact(x: NDArray[Any]) -> bool:
    return bool(jax.dtypes.issubdtype(x.dtype, np.inexact))
