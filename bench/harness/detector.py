"""A detector in PyTorch with the layers of common one-stage designs, to be exported with random weights."""

from __future__ import annotations

import torch
from torch import nn


def unit(before: int, after: int, kernel: int = 1, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(before, after, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.SiLU())


class Stage(nn.Module):  # type: ignore[misc]
    """Splits the channels, passes one half through residual blocks, and joins every step."""

    def __init__(self, before: int, after: int, depth: int = 1) -> None:
        super().__init__()
        half = after // 2
        self.enter, self.leave = unit(before, after), unit((2 + depth) * half, after)
        self.blocks = nn.ModuleList(nn.Sequential(unit(half, half, 3), unit(half, half, 3)) for _ in range(depth))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        parts = list(self.enter(x).chunk(2, 1))
        for block in self.blocks:
            parts.append(parts[-1] + block(parts[-1]))
        return self.leave(torch.cat(parts, 1))


class Detector(nn.Module):  # type: ignore[misc]
    """A small one-stage detector: a backbone, pooled context, a pyramid up and down, and boxes at three scales."""

    def __init__(self) -> None:
        super().__init__()
        widths = (64, 128, 256)
        self.stem = nn.Sequential(unit(3, 16, 3, 2), unit(16, 32, 3, 2), Stage(32, 32))
        self.levels = nn.ModuleList(nn.Sequential(unit(w // 2, w, 3, 2), Stage(w, w, 2 - w // 256)) for w in widths)
        self.narrow, self.widen = unit(256, 128), unit(512, 256)
        self.ups = nn.ModuleList(Stage(3 * w, w) for w in widths[:2])
        self.strides = nn.ModuleList(unit(w, w, 3, 2) for w in widths[:2])
        self.downs = nn.ModuleList(Stage(3 * w, 2 * w) for w in widths[:2])
        self.heads = nn.ModuleList(
            nn.Sequential(unit(w, 96, 3), unit(96, 96, 3), nn.Conv2d(96, 144, 1)) for w in widths
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = self.stem(x)
        maps = [x := level(x) for level in self.levels]
        pooled = [self.narrow(x)]
        for _ in range(3):
            pooled.append(nn.functional.max_pool2d(pooled[-1], 5, 1, 2))
        maps[2] = self.widen(torch.cat(pooled, 1))
        for i in (1, 0):
            maps[i] = self.ups[i](torch.cat([nn.functional.interpolate(maps[i + 1], scale_factor=2), maps[i]], 1))
        for i in (0, 1):
            maps[i + 1] = self.downs[i](torch.cat([self.strides[i](maps[i]), maps[i + 1]], 1))
        cells = torch.cat([head(level).flatten(2) for head, level in zip(self.heads, maps, strict=True)], 2)
        bins, classes = cells.split([64, 80], 1)
        sides = (bins.reshape(len(x), 4, 16, -1).softmax(2) * torch.arange(16.0)[:, None]).sum(2)
        return torch.cat([sides, classes.sigmoid()], 1)
