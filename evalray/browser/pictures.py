"""Screenshots, and the two measures that checks take of them."""

import io
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_THUMBNAIL = (160, 90)
_BLOCK = 8
_FLAT_VARIANCE = 0.05
_C1, _C2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2  # SSIM's stabilisers for 8-bit pixels


@dataclass(frozen=True)
class Screenshot:
    jpeg: bytes

    def _grey(self, least: tuple[int, int] | None = None) -> Image.Image:
        image = Image.open(io.BytesIO(self.jpeg))
        image.draft("L", least or image.size)  # the decoder then skips the colours, and scales for free
        return image.convert("L")

    @cached_property
    def _blocks(self) -> NDArray[np.float64]:
        width, height = _THUMBNAIL
        pixels = np.asarray(self._grey((width * 4, height * 4)).resize(_THUMBNAIL), dtype=np.float64)
        rows = height // _BLOCK
        return pixels[: rows * _BLOCK].reshape(rows, _BLOCK, -1, _BLOCK).swapaxes(1, 2).reshape(-1, _BLOCK**2)

    @cached_property
    def variance(self) -> float:
        counts, levels = np.array(self._grey().histogram()), np.arange(256)
        mean = np.average(levels, weights=counts)
        return float(np.average((levels - mean) ** 2, weights=counts))

    @property
    def flat(self) -> bool:
        """Whether not even one small word is on the screen."""
        return self.variance < _FLAT_VARIANCE

    def difference(self, other: "Screenshot") -> float:
        """1 - SSIM, in grey at 160x90, as the mean over 8x8 blocks: 0 for equal pictures."""
        if self.jpeg == other.jpeg:
            return 0.0
        ours, theirs = self._blocks, other._blocks
        our_mean, their_mean = ours.mean(axis=1), theirs.mean(axis=1)
        covariance = (ours * theirs).mean(axis=1) - our_mean * their_mean
        brightness = (2 * our_mean * their_mean + _C1) / (our_mean**2 + their_mean**2 + _C1)
        structure = (2 * covariance + _C2) / (ours.var(axis=1) + theirs.var(axis=1) + _C2)
        return float(np.clip(1 - (brightness * structure).mean(), 0, 1))
