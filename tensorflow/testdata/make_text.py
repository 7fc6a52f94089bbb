"""Writes text.zip: models with strings, tables, records and image files, with what TensorFlow 2.19 computes.

Usage: "$(bench/peers.sh tensorflow)" tensorflow/testdata/make_text.py [FOLDER [PREFIX...]]

The cases have the form of make_cases.py's. With a folder, they are left there and the archive is not written.
"""

import io
import json
import struct
import sys
import tempfile
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from case import Arrays, Case, Maker, Rng, normal
from keras import layers
from make_cases import write_archive

CASES: dict[str, Maker] = {}
Function = Callable[..., Any]
tf1 = tf.compat.v1
raw = tf.raw_ops


def case(make: Maker) -> Maker:
    CASES[make.__name__] = make
    return make


def texts(*items: Any) -> Any:
    return np.char.encode(np.array(items), "utf-8")


def dense(x: Any) -> list[Any]:
    if isinstance(x, tf.RaggedTensor):
        return [x.flat_values, *x.nested_row_splits]
    return [x.indices, x.values, x.dense_shape] if isinstance(x, tf.SparseTensor) else [x]


def saved(f: Function, inputs: Arrays, state: Sequence[Any] = ()) -> Case:
    """f's results become o0, o1…, and the first dimension of each input is open."""
    root = tf.Module()
    root.state = list(state)
    specs = {k: tf.TensorSpec((None, *x.shape[1:])[: x.ndim], tf.as_dtype(x.dtype), k) for k, x in inputs.items()}

    def named(**args: Any) -> dict[str, Any]:
        return {f"o{i}": y for i, y in enumerate(y for x in tf.nest.flatten(f(**args)) for y in dense(x))}

    return Case(
        lambda path: tf.saved_model.save(root, str(path), tf.function(named).get_concrete_function(**specs)), inputs
    )


def pure(**inputs: Any) -> Callable[[Function], None]:
    def add(f: Function) -> None:
        CASES[f.__name__] = lambda _: saved(f, {k: np.asarray(x) for k, x in inputs.items()})

    return add


def exported(body: Function, **inputs: Any) -> Case:
    symbols = {
        k: keras.Input(x.shape[1:], dtype="string" if x.dtype.kind == "S" else x.dtype.name, name=k)
        for k, x in inputs.items()
    }
    model = keras.Model(symbols, body(**symbols))
    return Case(lambda path: model.export(str(path), verbose=False), inputs)


def vocabulary(lines: str) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".txt", delete=False, newline="") as file:
        file.write(lines)
    return file.name


SENTENCES = texts(
    "The parcel came LATE, again!", "  quick\tand kind ", "", "late late parcel", "Ärger über ÉTÉ 日本 ΟΔΟΣ ß"
)
WORDS = texts(["free", "team"], ["new", ""], ["free", "über"])
# Each length takes another path through FarmHash.
LENGTHS = texts(*(("the quick brown fox " * 14)[:n] for n in (0, 1, 3, 4, 7, 8, 9, 16, 17, 32, 33, 64, 65, 129, 270)))
CODES = np.array([[3, 0], [42, -5], [2**40, 10]])


@pure(x=LENGTHS, n=CODES)
def hashes(x: Any, n: Any) -> Any:
    s = tf.strings
    strong = s.to_hash_bucket_strong(x, 2**62, [133, 2**63 - 1])
    fingerprints = tf.fingerprint(x), tf.fingerprint(n), tf.fingerprint(tf.as_string(n))
    return s.to_hash_bucket_fast(x, 2**62), strong, s.to_hash_bucket(x, 2**62), fingerprints


@pure(x=WORDS, n=CODES)
def crosses(x: Any, n: Any) -> Any:
    sparse, ragged = tf.sparse.from_dense(n), tf.RaggedTensor.from_tensor(x, padding="")
    parts = {"indices": [sparse.indices], "values": [sparse.values], "shapes": [sparse.dense_shape], "salt": [5, 7]}
    # TensorFlow crashes on a strong hash of dense integers.
    salted = [
        tuple(raw.SparseCrossHashed(**parts, dense_inputs=given, num_buckets=1000, strong_hash=strong))
        for given, strong in (([x], True), ([x, n], False))
    ]
    return (
        tf.sparse.cross([x, sparse]),
        tf.sparse.cross([x, tf.as_string(n)], separator="|"),
        tf.sparse.cross_hashed([x, sparse, n], 1000),
        tf.sparse.cross_hashed([x, n], hash_key=77),
        salted,
        tf.ragged.cross([ragged, n, sparse]),
        tf.ragged.cross_hashed([n, ragged, sparse], 1000),
        tf.ragged.cross_hashed([ragged, x]),
    )


@pure(f=np.array([0, -1.5, 1e-7, 123456.789, 1e20, np.inf, -np.inf, np.nan], np.float32), n=CODES)
def formats(f: Any, n: Any) -> Any:
    s = tf.as_string
    floats = [
        s(f),
        s(f, 2),
        s(f, scientific=True),
        s(f, shortest=True),
        s(f, 3, shortest=True),
        s(f, 1, width=9, fill="0"),
    ]
    others = [s(n), s(n, width=5), s(n, width=5, fill="0"), s(n, width=4, fill="-"), s(n, fill="+"), s(n > 3)]
    return floats, others, s(tf.cast(f, tf.float64), 12), s(tf.cast(n, tf.uint8)), s(s(n), width=4)


@pure(f=texts("1.5", " -2e3 ", "inf", "0x10", ".5", "1e50", "+7"), n=texts("12", " -7", "+3 ", "007"))
def numbers(f: Any, n: Any) -> Any:
    return [tf.strings.to_number(x, t) for x, t in ((f, tf.float32), (f, tf.float64), (n, tf.int32), (n, tf.int64))]


@pure(x=SENTENCES)
def edits(x: Any) -> Any:
    s = tf.strings
    return (
        [s.lower(x), s.lower(x, "utf-8"), s.upper(x), s.upper(x, "utf-8"), s.strip(x)],
        [s.length(x), s.length(x, "UTF8_CHAR"), s.regex_full_match(x, r".*par\w+"), s.regex_full_match(x, x[3])],
        [
            s.regex_replace(x, r"(\w)(a)", r"\2$\1\\"),
            s.regex_replace(x, "a", "<\\0>", False),
            s.regex_replace(x, "e*", "-"),
        ],
        [s.regex_replace(x, x[3], x[1]), s.substr(x, 0, 3), s.substr(x + "ab", -2, 5, unit="UTF8_CHAR")],
        [
            s.substr(x[0], [1, 5], [2, -1]),
            s.substr(x[4], 1, -1, unit="UTF8_CHAR"),
            s.join([x, "and", x], "/"),
            tf.io.decode_base64(tf.io.encode_base64(x)),
        ],
        tf.io.encode_base64(x, pad=True),
    )


@pure(x=WORDS)
def arrangements(x: Any) -> Any:
    s = tf.strings
    return (
        [s.reduce_join(x), s.reduce_join(x, 0, separator=" "), s.reduce_join(x, [1, 0], True, ",")],
        [tf.transpose(x), tf.concat([x, x[::-1]], 1), tf.gather(x, [2, 0]), tf.tile(x, [1, 2]), tf.stack([x, x], 1)],
        [x == "free", x != x[0], tf.where(x == "", "none", x), tf.boolean_mask(x, x != "free"), tf.fill([2], x[0, 1])],
        [*tf.unique(tf.reshape(x, [-1])), tf.zeros_like(x), tf.pad(x, [[0, 1], [1, 0]]), tf.shape(x)],
        [s.unsorted_segment_join(x[:, 0], [1, 0, 1], 3, "+"), *raw.ListDiff(x=x[:, 0], y=["new"])],
    )


@pure(x=SENTENCES)
def splits(x: Any) -> Any:
    s = tf.strings
    words = s.split(x)
    return (
        [words, words.to_tensor(), s.split(x, "a"), s.split(x, maxsplit=1), s.split(x, "te", 1), s.bytes_split(x[:2])],
        [
            tf1.string_split(x, " ,"),
            tf1.string_split(x, "a ", skip_empty=False),
            tf.sparse.to_dense(words.to_sparse(), "-"),
        ],
        [
            s.ngrams(words, [1, 3]),
            s.ngrams(words, 3, "|", ("<", ">")),
            s.ngrams(words, 4, preserve_short_sequences=True),
        ],
        [s.ngrams(words, 3, pad_values="_", padding_width=1), s.reduce_join(words, 1, separator="_")],
    )


@pure(x=np.array([*SENTENCES, b"a\xffb\xe6\x97c\x01\xf0\x9f\x98"]))
def unicode(x: Any) -> Any:
    s = tf.strings
    codes = s.unicode_decode(x, "UTF-8")
    return (
        [codes, s.unicode_split(x, "UTF-8"), s.unicode_decode_with_offsets(x, "UTF-8", "ignore")],
        [s.unicode_decode(x, "UTF-8", "replace", 63, True), s.unicode_encode(codes, "UTF-8")],
        [
            s.unicode_transcode(x, "UTF-8", "UTF-8"),
            s.unicode_encode([[97, 0xFFFE, 0xD800, 0x110000, -1, 0xFDD0]], "UTF-8"),
        ],
    )


@pure(x=texts("1,2.5,a", '7,,"b,""c"', " 3 ,1e2,"), b=texts("abcdefgh", "12345678"))
def records(x: Any, b: Any) -> Any:
    columns = tf.io.decode_csv(x, [tf.constant([], tf.int32), [0.5], ["none"]])
    some = tf.io.decode_csv(x, [[0.0]], select_cols=[1], na_value="2.5")
    bytewise = tf.io.decode_raw(b, tf.uint8), tf.io.decode_raw(b, tf.int32, False), tf.io.decode_raw(b, tf.float32)
    return columns, some, bytewise, tf.io.decode_raw(x, tf.int16, fixed_length=8)


@case
def static_tables(_: Rng) -> Case:
    lookup, index = tf.lookup, tf.lookup.TextFileIndex
    pairs, words = vocabulary("free\t10\t0.5\r\nüber\t-3\t2\nteam\t7\t1e3"), vocabulary("team\nnew\nfree\n")
    tables = [
        lookup.StaticHashTable(lookup.KeyValueTensorInitializer(["free", "new"], [1.5, 2.5]), -1.0),
        lookup.StaticHashTable(lookup.KeyValueTensorInitializer(["free", ""], ["gratis", "none"]), "?"),
        lookup.StaticHashTable(lookup.TextFileInitializer(pairs, tf.string, 0, tf.float32, 2), -1.0),
        lookup.StaticVocabularyTable(
            lookup.TextFileInitializer(words, tf.string, index.WHOLE_LINE, tf.int64, index.LINE_NUMBER, 2), 5
        ),
        lookup.StaticHashTable(lookup.TextFileInitializer(pairs, tf.int64, 1, tf.string, 0), "?"),
        lookup.StaticHashTable(
            lookup.TextFileInitializer(pairs, tf.int64, 1, tf.int64, index.LINE_NUMBER, value_index_offset=4), -1
        ),
    ]

    def f(x: Any, n: Any) -> Any:
        return [t.lookup(x if t.key_dtype == tf.string else n) for t in tables], tables[2].size()

    return saved(f, {"x": WORDS, "n": CODES}, tables)


@case
def restored_tables(rng: Rng) -> Case:
    lookup = tf.lookup.experimental
    tables = [
        lookup.MutableHashTable(tf.string, tf.int64, -1),
        lookup.MutableHashTable(tf.int64, tf.string, "?"),
        lookup.MutableHashTable(tf.int64, tf.float32, [0.0, 9.0]),
        lookup.DenseHashTable(tf.string, tf.float32, [-1.0, -2.0], "<empty>", "<deleted>", 8),
        lookup.DenseHashTable(tf.int64, tf.int64, -1, -100, -200, 8),
    ]
    words, codes = ["team", "über", "new"], tf.constant([42, 3, 10], tf.int64)
    for table, values in zip(tables, [codes, words, normal(rng, 3, 2), normal(rng, 3, 2), codes + 1], strict=True):
        keys = tf.constant(words) if table.key_dtype == tf.string else codes
        table.insert(keys, tf.constant(values))
        table.remove(keys[2:])
    names = tf.Variable(["a", "bc", ""])

    def f(x: Any, n: Any) -> Any:
        x, n = tf.reshape(x, [-1]), tf.reshape(n, [-1])
        return [(t.lookup(x if t.key_dtype == tf.string else n), t.size()) for t in tables], tf.gather(names, n % 3)

    return saved(f, {"x": WORDS, "n": CODES}, [*tables, names])


@case
def estimator_table(_: Rng) -> Case:
    """TF1 lists its assets in a collection, and its tables in an initialiser."""

    def save(path: Path) -> None:
        with tf.Graph().as_default(), tf1.Session() as session:
            index = tf.lookup.TextFileIndex
            file = tf.lookup.TextFileInitializer(
                vocabulary("team\nfree\n"), tf.string, index.WHOLE_LINE, tf.int64, index.LINE_NUMBER
            )
            x = tf1.placeholder(tf.string, (None, 2))
            y = tf1.lookup.StaticHashTable(file, -1).lookup(x)
            tf1.saved_model.simple_save(session, str(path), {"x": x}, {"y": y}, tf1.tables_initializer())

    return Case(save, {"x": WORDS})


def feature(values: list[Any]) -> dict[str, Any]:
    kind = {float: "float_list", int: "int64_list", bytes: "bytes_list"}[type(values[0])] if values else ""
    return {kind: {"value": values}} if kind else {}


def features(**given: Any) -> dict[str, Any]:
    return {"feature": {name: feature(values) for name, values in given.items()}}


EXAMPLES = np.array(
    [
        tf.train.Example(features=features(**given)).SerializeToString(deterministic=True)
        for given in (
            {"x": [1.5, -2.0], "ids": [3, -1, 2**40, 7], "tags": [b"a", b"bc"], "z": [b"other"]},
            {"x": [0.5, 3.0], "n": [7], "tags": [], "z": [b"other"]},
            {"x": [2.5, 4.0], "ids": [5, 6], "name": [b"team"], "tags": [b""], "z": [b"other"]},
        )
    ]
)


@pure(x=EXAMPLES)
def examples(x: Any) -> Any:
    fixed = {
        "x": tf.io.FixedLenFeature([2], tf.float32),
        "n": tf.io.FixedLenFeature([], tf.int64, -1),
        "name": tf.io.FixedLenFeature([1], tf.string, ["none"]),
        "ids": tf.io.FixedLenSequenceFeature([2], tf.int64, True, -9),
        "tags": tf.io.VarLenFeature(tf.string),
    }
    ragged = {"ids": tf.io.RaggedFeature(tf.int64), "tags": tf.io.RaggedFeature(tf.string, row_splits_dtype=tf.int64)}
    shared = {"dense_keys": ["x"], "dense_defaults": [tf.zeros([0])], "dense_shapes": [[2]], "sparse_keys": ["ids"]}
    return (
        [tf.io.parse_example(x, fixed), tf.io.parse_example(x, ragged)],
        [tf.io.parse_single_example(x[0], fixed), tf.io.parse_single_example(x[2], ragged)],
        tuple(raw.ParseExample(serialized=x, names=tf.constant([], tf.string), sparse_types=[tf.int64], **shared)),
        tuple(raw.ParseSingleExample(serialized=x[0], num_sparse=1, sparse_types=[tf.int64], **shared)),
    )


def sequence(context: dict[str, Any], **lists: list[list[Any]]) -> bytes:
    steps = {name: {"feature": [feature(step) for step in steps]} for name, steps in lists.items()}
    message = tf.train.SequenceExample(context=context, feature_lists={"feature_list": steps})
    return bytes(message.SerializeToString(deterministic=True))


@pure(
    x=[
        sequence(features(n=[4], tags=[b"a"]), at=[[1.0, 2.0], [3.0, 4.0]], ids=[[1], [2, 3]], words=[[b"a"], [b"b"]]),
        sequence(features(), at=[[5.0, 6.0]], words=[[b"c"], [b"d"], [b"e"]]),
    ]
)
def sequences(x: Any) -> Any:
    context = {"n": tf.io.FixedLenFeature([], tf.int64, -1), "tags": tf.io.VarLenFeature(tf.string)}
    lists = {
        "at": tf.io.FixedLenSequenceFeature([2], tf.float32),
        "absent": tf.io.FixedLenSequenceFeature([], tf.string, True),
        "ids": tf.io.VarLenFeature(tf.int64),
        "words": tf.io.RaggedFeature(tf.string),
    }
    return tf.io.parse_sequence_example(x, context, lists), tf.io.parse_single_sequence_example(x[0], context, lists)


def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png(rows: Any, width: int, depth: int, colour: int, *chunks: bytes) -> bytes:
    """TensorFlow writes neither palettes nor samples of a few bits."""
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, len(rows), depth, colour, 0, 0, 0))
    data = chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows)))
    return b"\x89PNG\r\n\x1a\n" + header + b"".join(chunks) + data + chunk(b"IEND", b"")


@case
def png_files(rng: Rng) -> Case:
    def noise(*shape: int, dtype: Any = np.uint8) -> Any:
        return rng.integers(0, np.iinfo(dtype).max, shape, dtype)

    files = [tf.io.encode_png(noise(3, 4, n, dtype=t)).numpy() for t in (np.uint8, np.uint16) for n in (1, 2, 3, 4)]
    palette = chunk(b"PLTE", noise(16, 3).tobytes())
    files += [png(noise(3, 2), 4, 4, 3, palette), png(noise(3, 2), 4, 4, 3, palette, chunk(b"tRNS", b"\0\x80\xff\x10"))]
    files += [png(noise(3, 1), 4, 2, 0)]

    def f(x: Any) -> Any:
        forms = [(channels, tf.uint8) for channels in (0, 1, 3, 4)] + [(3, tf.uint16)]
        return [tf.io.decode_png(x[i], *form) for i in range(len(files)) for form in forms]

    return saved(f, {"x": np.array(files)})


@case
def other_files(rng: Rng) -> Case:
    pixels = rng.integers(1, 256, (2, 4, 3), np.uint8).tobytes()
    bmp = b"BM" + struct.pack("<IIIIiiHHIIIIII", 78, 0, 54, 40, 4, 2, 1, 24, 0, 24, 0, 0, 0, 0) + pixels
    gif = io.BytesIO()
    gif.write(b"GIF89a" + struct.pack("<HHBBB", 2, 2, 0x81, 0, 0) + rng.integers(1, 256, 12, np.uint8).tobytes())
    for left, width, codes in ((0, 2, (0, 1, 2, 3)), (1, 1, (3, 0))):
        # A clear code before each pixel keeps the codes at three bits.
        packed = sum(code << 3 * i for i, code in enumerate([c for code in codes for c in (4, code)] + [5]))
        gif.write(
            b"," + struct.pack("<HHHHB", left, 0, width, 2, 0) + b"\x02\x04" + packed.to_bytes(4, "little") + b"\0"
        )
    files = np.array([bmp, gif.getvalue() + b";", tf.io.encode_png(np.full((2, 2, 3), 77, np.uint8)).numpy()])

    def f(x: Any) -> Any:
        still = [
            tf.io.decode_image(x[i], 3, t, expand_animations=False) for i in range(3) for t in (tf.uint8, tf.float32)
        ]
        return tf.io.decode_bmp(x[0]), tf.io.decode_gif(x[1]), tf.io.decode_image(x[0]), tf.io.decode_jpeg(x[2]), still

    return saved(f, {"x": files})


@case
def jpeg_files(_: Rng) -> Case:
    """Colours that change quickly, so that the interpolation of chroma matters."""
    y, x = np.mgrid[:19, :26]
    pixels = (127 + 120 * np.sin(np.stack([x / 2, y / 2, (x + y) / 3], -1))).astype(np.uint8)
    files = [tf.io.encode_jpeg(pixels, quality=85, chroma_downsampling=halved) for halved in (True, False)]
    files += [tf.io.encode_jpeg(pixels, quality=85, progressive=True), tf.io.encode_jpeg(pixels[..., :1], quality=85)]

    def f(x: Any) -> Any:
        return [tf.io.decode_jpeg(x[i], channels) for i in range(len(files)) for channels in (0, 1, 3)]

    return saved(f, {"x": np.array([file.numpy() for file in files])})


@case
def mapped_files(rng: Rng) -> Case:
    """Files of different sizes, as a signature for TensorFlow Serving takes them."""
    files = [tf.io.encode_png(rng.integers(0, 256, (n, 9, 3), np.uint8)) for n in (6, 8, 3)]

    def decode(file: Any) -> Any:
        pixels = tf.cast(tf.io.decode_image(tf.io.decode_base64(file), 3, expand_animations=False), tf.float32)
        current = [tf.image.resize(pixels, (4, 7), method) for method in ("bilinear", "nearest")]
        legacy = [tf1.image.resize(pixels, (4, 7), method, corners) for method in (0, 1) for corners in (False, True)]
        return tf.stack(current + legacy)

    return saved(
        lambda x: tf.map_fn(decode, x, fn_output_signature=tf.float32),
        {"x": tf.io.encode_base64(files).numpy().astype(bytes)},
    )


@case
def ctc(rng: Rng) -> Case:
    def f(x: Any, n: Any) -> Any:
        x = tf.transpose(x, (1, 0, 2))
        greedy = tf.nn.ctc_greedy_decoder(x, n), tf.nn.ctc_greedy_decoder(x, n, False, 0)
        return greedy, tf.nn.ctc_beam_search_decoder(x, n, 4, 3), tf1.nn.ctc_beam_search_decoder(x, n)

    return saved(f, {"x": 2 * normal(rng, 3, 9, 4), "n": np.array([9, 4, 7], np.int32)})


@case
def keras_text(_: Rng) -> Case:
    def body(x: Any) -> Any:
        options: list[dict[str, Any]] = [
            {},
            {"output_mode": "count", "ngrams": (1, 3), "standardize": "lower"},
            {"output_mode": "multi_hot", "split": "character", "max_tokens": 20, "pad_to_max_tokens": True},
            {"output_mode": "tf_idf", "standardize": "strip_punctuation"},
            {"split": None, "standardize": None},
        ]
        each = [layers.TextVectorization(**given) for given in options]
        for layer in each:
            layer.adapt(SENTENCES[:2])
        each.append(layers.TextVectorization(vocabulary=vocabulary("late\nparcel\n"), output_sequence_length=3))
        pooled = layers.GlobalAveragePooling1D()(layers.Embedding(20, 4)(each[0](x)))
        return {"pooled": pooled} | {f"o{i}": layer(x) for i, layer in enumerate(each)}

    return exported(body, x=SENTENCES[:, None])


@case
def keras_categories(_: Rng) -> Case:
    def body(x: Any, n: Any) -> Any:
        ids = layers.StringLookup(vocabulary=["free", "team"], num_oov_indices=3, mask_token="")(x)
        results = [
            ids,
            layers.StringLookup(vocabulary=vocabulary("a\nb\nc\nd\n"), invert=True)(ids),
            layers.StringLookup(vocabulary=["free", "team", "new", "", "über"], num_oov_indices=0)(x),
            layers.StringLookup(vocabulary=["free", "new"], output_mode="count")(x),
            layers.IntegerLookup(vocabulary=vocabulary("42\n3\n"))(n),
            layers.Hashing(16, mask_value="", salt=[133, 137])(x),
            layers.Hashing(16, mask_value=0, output_mode="multi_hot")(n),
            layers.HashedCrossing(20)((x[:, :1], n[:, 1:])),
        ]
        return {f"o{i}": y for i, y in enumerate(results)}

    return exported(body, x=WORDS, n=CODES)


def write(name: str, folder: Path) -> None:
    folder.mkdir()
    keras.utils.set_random_seed(1)
    made = CASES[name](np.random.default_rng(zlib.crc32(name.encode())))
    made.save(folder / "model")
    loaded = tf.saved_model.load(str(folder / "model"))
    results = loaded.signatures["serving_default"](**{k: tf.constant(x) for k, x in made.inputs.items()})
    expected = {k: np.asarray(y.numpy(), bytes if y.dtype == tf.string else None) for k, y in results.items()}
    arrays: dict[str, Any] = {"inputs": made.inputs, "expected": expected}
    for file, named in arrays.items():
        np.savez(folder / file, **named)
    (folder / "case.json").write_text(json.dumps({"model": "model"}))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if sys.argv[1:] else scratch)
        for name in CASES:
            if name.startswith(tuple(sys.argv[2:]) or ""):
                write(name, folder / name)
        if not sys.argv[1:]:
            write_archive(folder, "text.zip")


if __name__ == "__main__":
    main()
