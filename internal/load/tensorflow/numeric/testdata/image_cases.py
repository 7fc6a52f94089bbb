"""Cases for the ops of tf.image."""

from typing import Any

import numpy as np
import tensorflow as tf
from recorder import case, f32, fails, ints, reals

GRIDS: list[dict[str, Any]] = [{}, {"align_corners": True}, {"half_pixel_centers": True}]


def resizes() -> None:
    for grid in GRIDS:
        for op in ("ResizeBilinear", "ResizeBicubic"):
            case(op, reals(1, 3, 7, 1), [7, 3], **grid)
            case(op + "Grad", reals(1, 5, 2, 1), reals(1, 3, 5, 1), **grid)
        case("ResizeNearestNeighbor", ints(0, 99, 1, 3, 14, 1), [7, 5], **grid)
        case("ResizeNearestNeighborGrad", reals(1, 5, 2, 1), [3, 5], **grid)
    case("ResizeBilinear", ints(0, 255, 2, 2, 2, 2, dtype=np.uint8), [2, 3], half_pixel_centers=True)
    case("ResizeNearestNeighbor", reals(1, 2, 1, 2), [4, 3], half_pixel_centers=True)
    fails("size", "ResizeBilinear", reals(1, 2, 2, 1), [0, 2])
    for corners in (True, False):
        case("ResizeArea", reals(1, 3, 7, 1), [5, 3], align_corners=corners)
    for kernel in ("lanczos1", "lanczos3", "lanczos5", "gaussian", "box", "triangle", "keyscubic", "mitchellcubic"):
        case("ScaleAndTranslate", reals(1, 3, 8, 1), [5, 3], f32([5 / 3, 3 / 8]), f32([0, 0]), kernel_type=kernel)
    moved = f32([1.5, 0.5]), f32([1.25, -0.5])
    case("ScaleAndTranslate", reals(1, 3, 8, 1), [5, 3], *moved, antialias=False)
    case("ScaleAndTranslateGrad", reals(1, 5, 2, 1), reals(1, 3, 4, 1), *moved)


def warps() -> None:
    images, owners = reals(2, 4, 5, 2), [1, 0, 1]
    boxes = f32([[0, 0, 1, 1], [0.9, -0.2, 0.15, 0.7], [0.3, 0.3, 1.3, 0.55]])
    for method in ("bilinear", "nearest"):
        case("CropAndResize", images, boxes, owners, [3, 4], method=method, extrapolation_value=9)
        case("CropAndResizeGradImage", reals(3, 2, 2, 1), boxes, owners, [2, 4, 5, 1], T=tf.float32, method=method)
    case("CropAndResize", images, boxes, owners, [1, 1])
    case("CropAndResize", images, boxes[:0], [], [2, 2])
    case("CropAndResizeGradBoxes", reals(2, 2, 3, 2), images, boxes[1:], owners[1:])
    fails("image 2", "CropAndResize", images, boxes, [0, 2, 0], [2, 2])
    transform = f32([[1.9, -2.3, 1.4, 2.1, 1.2, -4.3, 0.01, 0.02]])
    for mode in ("CONSTANT", "NEAREST", "REFLECT", "WRAP"):
        for interpolation in ("NEAREST", "BILINEAR"):
            case(
                "ImageProjectiveTransformV3",
                reals(1, 3, 4, 1),
                transform,
                [4, 5],
                7.0,
                interpolation=interpolation,
                fill_mode=mode,
            )
    shifts = f32([[1, 0, 0.5, 0, 1, 0, 0, 0], [1, 0, 0, 0, 1, -0.25, -1, 0]])
    case(
        "ImageProjectiveTransformV2", ints(0, 255, 2, 2, 3, 1, dtype=np.uint8), shifts, [2, 3], interpolation="BILINEAR"
    )


def colours() -> None:
    pixels = np.concatenate([reals(1, 8, 3, low=0, high=1), f32([[[0, 0, 0], [0.5, 0.5, 0.5], [1, 1, 0]]])], axis=1)
    case("RGBToHSV", pixels)
    case("HSVToRGB", pixels)
    case("AdjustHue", pixels * 255, -0.3)
    case("AdjustSaturation", pixels, 1.5)
    case("AdjustContrastv2", reals(2, 2, 2, 2), 1.5)


def suppression() -> None:
    corners = reals(12, 2, low=0, high=0.6)
    boxes = np.concatenate([corners, corners + reals(12, 2, low=0.3, high=0.6)], axis=1)
    boxes[3], boxes[5, 2] = boxes[3, [2, 3, 0, 1]], boxes[5, 0]
    scores = ints(0, 8, 12, dtype=np.float32) / 8
    case("NonMaxSuppression", boxes, scores, 20)
    case("NonMaxSuppressionV2", boxes, scores, 3, 0.3)
    case("NonMaxSuppressionV3", boxes, scores, 9, 0.3, 0.25)
    case("NonMaxSuppressionV3", boxes[:0], scores[:0], 9, 0.3, 0.25)
    fails("threshold", "NonMaxSuppressionV2", boxes, scores, 3, 1.5)
    for padded in (True, False):
        case("NonMaxSuppressionV4", boxes, scores, 14, 0.3, 0.0, pad_to_max_output_size=padded)
        case("NonMaxSuppressionV5", boxes, scores, 10, 0.3, 0.3, 0.25 * padded, pad_to_max_output_size=padded)
    case("NonMaxSuppressionWithOverlaps", reals(6, 6, low=0, high=1), scores[:6], 5, 0.6, 0.0)
    distinct = f32(np.arange(24) * 7 % 24 / 24).reshape(2, 4, 3)
    case("CombinedNonMaxSuppression", boxes[:8].reshape(2, 4, 1, 4), distinct, 2, 7, 0.3, 0.2)
    case(
        "CombinedNonMaxSuppression",
        boxes.reshape(1, 4, 3, 4),
        distinct[:1],
        1,
        7,
        0.3,
        0.2,
        pad_per_class=True,
        clip_boxes=False,
    )


GROUPS = (resizes, warps, colours, suppression)
