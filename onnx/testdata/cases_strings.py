"""Cases with strings. Their names start with "strings"."""

from __future__ import annotations

from typing import Any

import numpy as np
from cases_classical import by_rows, ml
from onnxcase import Array, Case, Draw, family, fused, node, text

WORDS = ("a", "ab", "Ab", "the", "The", "büro", "BÜRO", "x1", "日本", "")


def words(d: Draw, *shape: int) -> Array:
    return np.array(WORDS, object)[d.ints(shape, 0, len(WORDS) - 1)]


def sentences(d: Draw, *shape: int) -> Array:
    def one() -> str:
        return "".join(d.pick(*WORDS) + d.pick(" ", "  ", ", ", ",") for _ in range(d.integer(0, 7)))

    return np.array([one() for _ in range(int(np.prod(shape)))], object).reshape(shape)


@family(2)
def strings_compare_and_join(d: Draw) -> Case:
    return by_rows(node(d.in_turn("Equal", "StringConcat"), 20, words(d, 5, 1), d.either(words(d, 5, 3))))


@family(4)
def strings_split(d: Draw) -> Case:
    delimiter = d.in_turn(",", None, ", ", "")
    return by_rows(
        node("StringSplit", 20, sentences(d, 5), outputs=2, delimiter=delimiter, maxsplit=d.pick(None, 1, 2))
    )


@family(2)
def strings_match(d: Draw) -> Case:
    return by_rows(node("RegexFullMatch", 20, words(d, 9, 2), pattern=d.in_turn("a|ab|.", r"(?i)b\pL+?")))


@family(6)
def strings_normalizer(d: Draw) -> Case:
    stop_words = d.pick(None, ["the", "büro"], list(WORDS))
    shape = d.pick((9,), (1, 9))
    settings: dict[str, Any] = {
        "case_change_action": d.in_turn("LOWER", "UPPER", "NONE"),
        "is_case_sensitive": d.pick(0, 1),
    }
    return node(
        "StringNormalizer", 17, words(d, *shape), stopwords=stop_words, locale=d.pick("C", "C.utf8"), **settings
    )


@family(6)
def strings_tokenizer(d: Draw) -> Case:
    how: dict[str, Any] = d.in_turn(
        {"tokenexp": "[a-zA-Z0-9_]+"},
        {"tokenexp": r"\b\w\w+\b|^."},
        {"tokenexp": "Th|he,? *|a"},
        {"tokenexp": "."},
        {"separators": [",", " +"]},
        {"separators": [""]},
    )
    x = sentences(d, *d.pick((5,), (3, 2)))
    return by_rows(fused("Tokenizer", x, mark=d.pick(0, 1), mincharnum=d.pick(1, 1, 2, 3), pad_value="#", **how))


@family(3)
def strings_hash(d: Draw) -> Case:
    x = d.in_turn(sentences(d, 9), d.ints(5, -9, 9).astype(np.int32), d.floats(5).astype(np.float64))
    return by_rows(fused("MurmurHash3", x, seed=d.integer(0, 9), positive=d.pick(0, 1)))


@family(3)
def strings_tfidf(d: Draw) -> Case:
    pool = ["a", "ab", "the", "a", "ab", "ab", "ab", "the", "a", "a", "ab", "the"]
    x = np.array(["a", "ab", "the", "?"], object)[d.ints(d.pick((30,), (3, 20)), 0, 3)]
    lengths: dict[str, Any] = {
        "min_gram_length": d.pick(1, 2),
        "max_gram_length": d.pick(2, 3),
        "max_skip_count": d.pick(0, 2),
    }
    grams: dict[str, Any] = {"pool_strings": pool, "ngram_counts": [0, 3, 9], "ngram_indexes": d.rng.permutation(7)}
    mode = d.in_turn("TF", "IDF", "TFIDF")
    return by_rows(node("TfIdfVectorizer", 17, x, mode=mode, weights=d.positive(7), **lengths, **grams))


@family(4)
def strings_from_numbers(d: Draw) -> Case:
    reals = np.array([0, -0.0, 1 / 3, 1e7, 1e8, 123456789, 1e-4, 1e-5, 2.5, np.nan, np.inf, -np.inf])
    x = d.in_turn(reals.astype(np.float32), reals, np.array([-(2**63), 0, 2**53 + 1]), np.array([True, False]))
    return node("Cast", 17, x, to=8)


@family(3)
def strings_to_numbers(d: Draw) -> Case:
    reals, integers = ["1", "-2.5", " 3e2", "NaN", "-INF", "+inf"], ["7", "-3", "100.5", "9007199254740993"]
    to, x = d.in_turn((1, reals), (7, integers), (3, integers))
    return node("Cast", 17, np.array(x, object), to=to)


@family(5)
def strings_label_encoder(d: Draw) -> Case:
    names, numbers = ["ab", "büro", ""], [4, 1, 2]
    table: Any
    x, version, table = d.in_turn(
        (words(d, 9, 1), 2, {"keys_strings": names, "values_floats": [0.5, 1.5, 2.5], "default_float": 9.0}),
        (words(d, 9), 4, {"keys_strings": names, "values_strings": ["p", "", "r"]}),
        (d.ints(9, 0, 5), 2, {"keys_int64s": numbers, "values_strings": names, "default_string": "?"}),
        (words(d, 9), 1, {"classes_strings": names}),
        (d.ints(9, -1, 4), 1, {"classes_strings": names}),
    )
    return ml("LabelEncoder", x, version=version, **table)


@family(2)
def strings_category_mapper(d: Draw) -> Case:
    x = d.in_turn(words(d, 5, 2), d.ints((5, 2), 0, 5))
    defaults: dict[str, Any] = {"default_int64": -7, "default_string": "?"}
    return ml("CategoryMapper", x, cats_strings=["ab", "büro", "the"], cats_int64s=[4, 1, 2], **defaults)


@family(1)
def strings_one_hot(d: Draw) -> Case:
    return ml("OneHotEncoder", words(d, 9, 2), cats_strings=["the", "büro", "", "a"])


@family(1)
def strings_labels(d: Draw) -> Case:
    weights = {"coefficients": d.rng.normal(size=9), "intercepts": d.floats(3)}
    return ml("LinearClassifier", d.floats(9, 3), outputs=2, classlabels_strings=["low", "", "höch"], **weights)


@family(1)
def strings_features(d: Draw) -> Case:
    return ml("ArrayFeatureExtractor", words(d, 4, 3), np.array([2, 0]))


@family(2)
def strings_unique(d: Draw) -> Case:
    return node("Unique", 17, words(d, 20), outputs=4, sorted=d.in_turn(0, 1))


@family(2)
def strings_in_loops(d: Draw) -> Case:
    """Strings in a loop's state and in branches, with a cut after them."""
    source = """
    g (string[N] x, int64 n) => (string[N] y, string[N,?] parts, int64[N] counts) {
        y = Loop (n, , x) <body = b (int64 i, bool go, string[N] s) => (bool on, string[N] t) {
            on = Identity (go)
            one = Constant <value_int = 1> ()
            second = Equal (i, one)
            tail = If (second) <
                then_branch = yes () => (string word) { word = Constant <value_string = " second "> () },
                else_branch = no () => (string number) { number = Cast <to = 8> (i) }>
            t = StringConcat (s, tail)
        }>
        parts, counts = StringSplit (y)
    }"""
    return text(20, source, x=words(d, 3), n=np.int64(d.in_turn(3, 1)))
