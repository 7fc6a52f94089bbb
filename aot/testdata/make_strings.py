"""Writes words.onnx, which reads and gives strings, and maps.onnx into the working directory. It needs onnx."""

import onnx
from onnx import parser

SOURCE = """
<ir_version: 10, opset_import: ["": 20, "com.microsoft": 1]>
words (string[n] texts, string factor) => (float[n,3] counts, string[n] verdicts, string doubled) {
    tokens = com.microsoft.Tokenizer <mark = 0, mincharnum = 1, pad_value = "#", tokenexp = "[a-z]+"> (texts)
    raw = TfIdfVectorizer <
        mode = "TF", min_gram_length = 1, max_gram_length = 2, max_skip_count = 0,
        pool_strings = ["bad", "good", "not", "good"], ngram_counts = [0, 2], ngram_indexes = [0, 1, 2]
    > (tokens)
    scale = Cast <to = 1> (factor)
    counts = Mul (raw, scale)
    best = ArgMax <axis = 1, keepdims = 0> (counts)
    labels = Constant <value_strings = ["no", "yes", "hardly"]> ()
    verdicts = Gather (labels, best)
    twice = Add (scale, scale)
    doubled = Cast <to = 8> (twice)
}"""

MAPS = """
<ir_version: 10, opset_import: ["": 20, "ai.onnx.ml": 3]>
maps (map(int64, float) x) => (seq(map(string, float)) y, float[n,2] y_labels) {
    y_labels = ai.onnx.ml.DictVectorizer <int64_vocabulary = [9, -4]> (x)
    y = ai.onnx.ml.ZipMap <classlabels_strings = ["no", "sí"]> (y_labels)
}"""

onnx.save(parser.parse_model(MAPS), "maps.onnx")
onnx.save(parser.parse_model(SOURCE), "words.onnx")
