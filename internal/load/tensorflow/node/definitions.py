"""Write definitions.txt: the inputs, outputs, attributes and defaults of TensorFlow's ops.

Usage: python definitions.py

A line has tabs between the name, the inputs, the outputs and each attribute. The name of a stateful op
ends with `!`. An argument that is a list has `*` and the attribute that gives its length. An output ends with `:` and
the attribute that gives its type, or the type's number. An attribute has `~` before
it if the inputs imply it, and `=` and a text protobuf after it if it has a default.
"""

import importlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import tensorflow as tf
from google.protobuf import text_format
from tensorflow.python.framework import op_def_registry

HERE = Path(__file__).parent
# Ops that have no Python function, but that graph optimisers leave in files.
INTERNAL = ("_FusedConv2D", "_FusedDepthwiseConv2dNative", "_FusedMatMul")


def arguments(args: Iterable[Any]) -> str:
    return " ".join("*".join(filter(None, [a.name, a.number_attr or a.type_list_attr])) for a in args)


def outputs(args: Iterable[Any]) -> str:
    return " ".join(f"{arguments([a])}:{a.type_attr or a.type_list_attr or a.type}" for a in args)


def line(definition: Any) -> str:
    implied = {name for a in definition.input_arg for name in (a.type_attr, a.type_list_attr, a.number_attr)}
    fields = [
        definition.name + "!" * definition.is_stateful,
        arguments(definition.input_arg),
        outputs(definition.output_arg),
    ]
    for attr in definition.attr:
        field = "~" * (attr.name in implied) + attr.name
        if attr.HasField("default_value"):
            field += "=" + text_format.MessageToString(
                attr.default_value, as_one_line=True, use_short_repeated_primitives=True
            )
        fields.append(field)
    return "\t".join(fields).rstrip("\t") + "\n"


def main() -> None:
    xla = importlib.import_module("tensorflow.compiler.tf2xla.ops.gen_xla_ops")
    names = {*dir(tf.raw_ops), *dir(xla), *INTERNAL, "XlaClusterOutput"}
    definitions = filter(None, map(op_def_registry.get, sorted(names)))
    (HERE / "definitions.txt").write_text("".join(map(line, definitions)))


if __name__ == "__main__":
    main()
