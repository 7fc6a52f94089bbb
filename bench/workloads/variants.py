"""A second suite in the same six families, with other programs, layouts, element types and odd sizes.

It shows whether an optimisation holds for other forms. It was used in tuning, so it is not held out.
"""

from __future__ import annotations

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from harness.jaxcase import Program, Random, Suite
from workloads import variants_control
from workloads.layers import (
    Layers,
    batch_norm,
    cross_entropy,
    gru,
    gru_params,
    nchw_filter,
    rms_norm,
    squared_distances,
)

suite = Suite()


@suite.add
def dense_nchw(r: Random) -> Program:
    """Three NCHW convolutions, one strided and one dilated, on 3 images of 57 x 61."""

    def net(a: Array, b: Array, c: Array, x: Array) -> Array:
        x = jax.nn.relu(lax.conv(x, a, (1, 1), "SAME"))
        x = jax.nn.relu(lax.conv(x, b, (2, 2), "VALID"))
        return lax.conv_general_dilated(x, c, (1, 1), "SAME", rhs_dilation=(2, 2))

    filters = [nchw_filter(r, 24, 3, 5), nchw_filter(r, 52, 24, 3), nchw_filter(r, 70, 52, 3)]
    return Program(net, [*filters, r.normal(3, 3, 57, 61)], atol=1e-4)


@suite.add
def dense_depthwise(r: Random) -> Program:
    """Two inverted residual blocks of MobileNet on 2 images of 55 x 55 x 24."""

    def net(blocks: Layers, x: Array) -> Array:
        for expand, depthwise, project in blocks:
            y = jax.nn.relu6(x @ expand)
            y = lax.conv_general_dilated(
                y, depthwise, (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC"), feature_group_count=144
            )
            x = x + jax.nn.relu6(y) @ project
        return x

    blocks = [(r.weight(24, 144), r.weight(size, size, 1, 144), r.weight(144, 24)) for size in (3, 5)]
    return Program(net, [blocks, r.normal(2, 55, 55, 24)], atol=1e-4)


@suite.add
def dense_conv1d(r: Random) -> Program:
    """Four gated causal convolutions of growing dilation over 4001 samples of 40 channels."""

    def net(filters: Sequence[Array], x: Array) -> Array:
        for depth, w in enumerate(filters):
            y = lax.conv_general_dilated(x, w, (1,), [(2 << depth, 0)], None, (1 << depth,), ("NWC", "WIO", "NWC"))
            x = x + jnp.tanh(y[..., :40]) * jax.nn.sigmoid(y[..., 40:])
        return x

    return Program(net, [[r.weight(3, 40, 80) for _ in range(4)], r.normal(2, 4001, 40)], atol=1e-4)


@suite.add
def dense_float64(r: Random) -> Program:
    """501 x 703 x 397 in float64, both operands transposed."""
    args = [r.normal(703, 501).astype(np.float64), r.normal(397, 703).astype(np.float64)]
    return Program(lambda a, b: a.T @ b.T, args, rtol=1e-10, atol=1e-10)


@suite.add
def dense_bfloat16(r: Random) -> Program:
    """A gated feed-forward layer of 896 x 2432 with bfloat16 weights stored as [out, in], on 3 tokens."""

    def layer(weights: Sequence[Array], x: Array) -> Array:
        gate, up, down = (w.astype(jnp.float32).T for w in weights)
        return (jax.nn.silu(x @ gate) * (x @ up)) @ down

    shapes = [(896, 2432), (896, 2432), (2432, 896)]
    weights = [np.ascontiguousarray(r.weight(*shape).T).astype(jnp.bfloat16) for shape in shapes]
    return Program(layer, [weights, r.normal(3, 896)], atol=1e-4)


@suite.add
def dense_batched(r: Random) -> Program:
    """3001 products of 13 x 21 by the transpose of 11 x 21."""
    args = [r.normal(3001, 13, 21), r.normal(3001, 11, 21)]
    return Program(lambda a, b: jnp.einsum("bik,bjk->bij", a, b), args, atol=1e-4)


@suite.add
def dense_skinny(r: Random) -> Program:
    """The normal equations and predictions of a regression on 100,003 x 19."""
    args = [r.normal(100_003, 19), r.normal(100_003), r.normal(19, 3)]
    return Program(lambda x, y, w: (x.T @ x, y @ x, x @ w), args, rtol=1e-3, atol=1e-2)


@suite.add
def dense_causal_attention(r: Random) -> Program:
    """Causal attention over 509 tokens, with 6 heads of 48 that share 2 key heads."""
    args = [r.normal(2, 509, 6, 48), r.normal(2, 509, 2, 48), r.normal(2, 509, 2, 48)]
    return Program(lambda q, k, v: jax.nn.dot_product_attention(q, k, v, is_causal=True), args, atol=1e-4)


@suite.add
def fused_batch_norm(r: Random) -> Program:
    """Batch norm and ReLU of 19 x 45 x 43 x 43, NCHW."""
    args = [r.normal(19, 45, 43, 43), r.normal(45, 1, 1), r.normal(45, 1, 1)]
    return Program(lambda x, g, b: jax.nn.relu(batch_norm(x) * g + b), args, atol=1e-4)


@suite.add
def fused_columns(r: Random) -> Program:
    """The mean, deviation and log-sum-exp of each column of 7001 x 301."""
    return Program(lambda x: (x.mean(0), x.std(0), jax.nn.logsumexp(x, 0)), [r.normal(7001, 301)])


@suite.add
def fused_rms_rotary(r: Random) -> Program:
    """RMS norm and interleaved rotary embedding of 1500 x 10 x 72."""

    def rotate(x: Array, gain: Array, angle: Array) -> Array:
        x = rms_norm(x) * gain
        even, odd, cos, sin = x[..., ::2], x[..., 1::2], jnp.cos(angle), jnp.sin(angle)
        return jnp.stack([even * cos - odd * sin, even * sin + odd * cos], -1).reshape(x.shape)

    return Program(rotate, [r.normal(1500, 10, 72), r.normal(72), r.uniform(0, 100, 1500, 1, 36)])


@suite.add
def fused_short_axis(r: Random) -> Program:
    """Unit normals of 300,007 triangles, and a softmax over 5 classes for each."""

    def shade(a: Array, b: Array, logits: Array) -> tuple[Array, Array]:
        normal = jnp.cross(a, b)
        return normal / jnp.linalg.norm(normal, axis=-1, keepdims=True), jax.nn.softmax(logits)

    return Program(shade, [r.normal(300_007, 3), r.normal(300_007, 3), r.normal(300_007, 5)], atol=1e-4)


@suite.add
def fused_transpose(r: Random) -> Program:
    """The symmetric part of 1201 x 1201, and 7 byte images of 223 x 225 x 3 made NCHW floats."""

    def turn(a: Array, images: Array, mean: Array) -> tuple[Array, Array]:
        return (a + a.T) / 2, (images / 255 - mean).transpose(0, 3, 1, 2)

    return Program(turn, [r.normal(1201, 1201), r.ints(0, 256, 7, 223, 225, 3).astype(np.uint8), r.normal(3)])


@suite.add
def fused_pooling(r: Random) -> Program:
    """Strided max pooling and then average pooling of 6 x 35 x 111 x 111, NCHW."""

    def pool(x: Array) -> Array:
        x = lax.reduce_window(x, -jnp.inf, lax.max, (1, 1, 3, 3), (1, 1, 2, 2), "VALID")
        total: Array = lax.reduce_window(x, 0.0, lax.add, (1, 1, 3, 3), (1, 1, 1, 1), "SAME")
        return total / 9

    return Program(pool, [r.normal(6, 35, 111, 111)])


@suite.add
def fused_density_float64(r: Random) -> Program:
    """A Gaussian kernel density of 1103 points at 907 others, in 7 dimensions and float64."""
    args = [r.normal(907, 7).astype(np.float64), r.normal(1103, 7).astype(np.float64)]
    return Program(lambda x, y: jax.nn.logsumexp(-squared_distances(x, y) / 2, 1), args, rtol=1e-10, atol=1e-10)


suite.update(variants_control.suite)


@suite.add
def grad_gru(r: Random) -> Program:
    """The gradient of a GRU of width 72 scanned over 60 steps of 12 sequences."""
    args = [gru_params(r, 30, 72), r.normal(60, 12, 30)]
    return Program(lambda p, xs: (gru(p, xs) ** 2).mean(), args, grad=[0], rtol=1e-3, atol=1e-6)


@suite.add
def grad_embedding(r: Random) -> Program:
    """The gradient of a classifier of 250 bags of 37 words, from a table of 20,011 x 50."""

    def loss(table: Array, head: Array, words: Array, labels: Array) -> Array:
        return cross_entropy(jnp.tanh(table[words]).mean(1) @ head, labels)

    args = [r.normal(20_011, 50), r.weight(50, 17), r.ints(0, 20_011, 250, 37), r.ints(0, 17, 250)]
    return Program(loss, args, grad=[0, 1], rtol=1e-3, atol=1e-7)


@suite.add
def grad_nchw(r: Random) -> Program:
    """The gradient of three NCHW convolutions with batch norm over 14 images of 31 x 31."""

    def loss(filters: Sequence[Array], x: Array, labels: Array) -> Array:
        for w, stride in zip(filters, (1, 2, 1), strict=True):
            x = jax.nn.silu(batch_norm(lax.conv(x, w, (stride, stride), "SAME")))
        return cross_entropy(x.mean((2, 3)), labels)

    filters = [nchw_filter(r, 20, 3, 3), nchw_filter(r, 36, 20, 3), nchw_filter(r, 10, 36, 1)]
    return Program(loss, [filters, r.normal(14, 3, 31, 31), r.ints(0, 10, 14)], grad=[0], rtol=1e-3)


@suite.add
def grad_mixture(r: Random) -> Program:
    """The gradient of the likelihood of 9001 points under 11 diagonal Gaussians in 6 dimensions."""

    def loss(means: Array, log_scales: Array, logits: Array, x: Array) -> Array:
        each = jax.scipy.stats.norm.logpdf(x[:, None], means, jnp.exp(log_scales)).sum(-1)
        return -jax.nn.logsumexp(each + jax.nn.log_softmax(logits), 1).mean()

    args = [r.normal(11, 6), r.normal(11, 6, scale=0.2), r.normal(11), r.normal(9001, 6)]
    return Program(loss, args, grad=[0, 1, 2], rtol=1e-3)


@suite.add
def index_histogram(r: Random) -> Program:
    """1,000,003 values counted into 257 bins."""

    def count(x: Array) -> Array:
        return jnp.bincount(jnp.clip((x * 32).astype(jnp.int32) + 128, 0, 256), length=257)

    return Program(count, [r.normal(1_000_003)])


@suite.add
def index_bilinear(r: Random) -> Program:
    """Bilinear samples of a 701 x 903 image at 400,009 points."""

    def sample(image: Array, ys: Array, xs: Array) -> Array:
        values: Array = jax.scipy.ndimage.map_coordinates(image, [ys, xs], order=1, mode="nearest")
        return values

    return Program(sample, [r.normal(701, 903), r.uniform(0, 700, 400_009), r.uniform(0, 902, 400_009)])


@suite.add
def index_argmax(r: Random) -> Program:
    """The largest of each row and the least of each column of 1009 x 2003."""
    return Program(lambda x: (x.argmax(1), x.argmin(0)), [r.normal(1009, 2003)])


@suite.add
def index_sort_short(r: Random) -> Program:
    """40,009 sorted rows of 9."""
    return Program(jnp.sort, [r.normal(40_009, 9)])


@suite.add
def index_sort_long(r: Random) -> Program:
    """One sorted row of 250,007 integers."""
    return Program(jnp.sort, [r.ints(-(1 << 30), 1 << 30, 250_007)])


@suite.add
def index_cumsum_columns(r: Random) -> Program:
    """Running sums down the columns of 3001 x 333."""
    return Program(lambda x: jnp.cumsum(x, 0), [r.normal(3001, 333)], atol=1e-3)


@suite.add
def index_one_hot(r: Random) -> Program:
    """Cross entropy against smoothed one-hot labels, for 2003 x 1001."""

    def loss(logits: Array, labels: Array) -> Array:
        return -((0.9 * jax.nn.one_hot(labels, 1001) + 0.1 / 1001) * jax.nn.log_softmax(logits)).sum(-1)

    return Program(loss, [r.normal(2003, 1001), r.ints(0, 1001, 2003)])


@suite.add
def index_dropout(r: Random) -> Program:
    """Dropout of 1001 x 999 by Threefry bits, and 100,003 random integers."""

    def drop(key: Array, x: Array) -> tuple[Array, Array]:
        first, second = jax.random.split(jax.random.wrap_key_data(key))
        kept = jnp.where(jax.random.bernoulli(first, 0.9, x.shape), x / 0.9, 0)
        return kept, jax.random.randint(second, (100_003,), 0, 1000)

    return Program(drop, [np.array([3, 5], np.uint32), r.normal(1001, 999)])
