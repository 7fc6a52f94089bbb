"""Writes, beside itself, the ONNX models that the tests of CSV files run. It needs onnx."""

from __future__ import annotations

from pathlib import Path

from onnx import parser

HEADER = """<
    ir_version: 10, opset_import: ["": 17, "ai.onnx.ml": 3], producer_name: "make_tables", producer_version: "1.0",
    doc_string: "Scores customers.", metadata_props: ["owner": "sales"]
>"""

GRAPHS = {
    "customers": """(float[N, 1] age, int64[N, 1] visits, string[N] plan, float[1] scale = {1})
        => (string[N] label, seq(map(int64, float)) scores) {
        label = Identity(plan)
        count = Cast <to = 1> (visits)
        total = Add(age, count)
        minus = Neg(age)
        both = Concat <axis = 1> (total, minus)
        scaled = Mul(both, scale)
        zipped = ai.onnx.ml.ZipMap <classlabels_int64s = [-1, 7]> (scaled)
        scores = Identity(zipped)
    }""",
    "doubling": "(float[N, 2] X) => (float[N, 2] y) { y = Add(X, X) }",
    "mapped": """(map(string, float) features) => (float[N, 2] y, seq(map(string, float)) maps) {
        y = ai.onnx.ml.DictVectorizer <string_vocabulary = ["b", "=a"]> (features)
        maps = ai.onnx.ml.ZipMap <classlabels_strings = ["b", "=a"]> (y)
    }""",
}

for name, graph in GRAPHS.items():
    model = parser.parse_model(f"{HEADER} {name} {graph}")
    Path(__file__).with_name(f"{name}.onnx").write_bytes(model.SerializeToString())
