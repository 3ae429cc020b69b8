"""Texts that nearly repeat one another, by MinHash, and prompts that overlap a benchmark's.

With 128 permutations, the standard error at a similarity of 0.8 is 0.035, so a pair near the threshold can fall on
either side. Overlap with a benchmark is counted exactly.
"""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
from datasketch import MinHash
from numpy.typing import NDArray

_PERMUTATIONS = 128
_BANDS = 16
_COMPARED = 64  # of the texts in one bucket, so that a set made from one template does not take quadratic time
_AT_ONCE = 512  # shingles, so that their hashes stay in the processor's cache
_OVERLAP = 0.7
_TELLING = 10  # shingles; a shorter prompt may be part of another by chance
_SEPARATOR = re.compile(r"\W+")
_IN_WORD = np.array([chr(byte).isalnum() or byte >= 128 for byte in range(256)])
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)


def shingles(text: str) -> NDArray[np.uint64]:
    """A hash of the 16 bytes from each word's start, without case, spaces and punctuation.

    Each Chinese or Japanese character starts a word, so a shingle is three or four English words, or five characters.
    """
    if not text.isascii() and len(text) < 10_000:  # in a page, the few other marks make no difference
        text = _SEPARATOR.sub(" ", unicodedata.normalize("NFKC", text))
    data = np.frombuffer(f" {text.casefold()}".encode(), np.uint8)
    kept = _IN_WORD[data]
    starts = np.flatnonzero((~np.roll(kept, 1) | (data >= 0xE3))[kept])
    letters = data[kept].tobytes() + bytes(16)
    words: NDArray[np.uint64] = np.ndarray(len(letters) - 7, "<u8", letters, strides=1)
    starts = starts if len(starts) else np.zeros(1, int)
    first = words[starts] * _MIXERS[0]
    hashes: NDArray[np.uint64] = ((first ^ (first >> np.uint64(32))) + words[starts + 8]) * _MIXERS[1]
    return hashes


class NearDuplicates:
    """Remembers each text that it finds new, in about 3 KB."""

    def __init__(self, similarity: float) -> None:
        self._agreeing = similarity * _PERMUTATIONS
        self._empty = MinHash(_PERMUTATIONS, hashfunc=int)
        self._signatures = np.empty((1024, _PERMUTATIONS), np.uint32)
        self._names: list[str] = []
        self._buckets: dict[bytes, list[int]] = {}
        self._bands = _BANDS if similarity >= 0.75 else 2 * _BANDS

    def _signature(self, text: str) -> NDArray[np.uint32]:
        minhash, hashes = self._empty.copy(), shingles(text) >> np.uint64(32)
        for start in range(0, len(hashes), _AT_ONCE):
            minhash.update_batch(hashes[start : start + _AT_ONCE].tolist())
        return np.asarray(minhash.hashvalues, np.uint32)

    def original(self, name: str, text: str) -> str | None:
        """The name of an earlier text that this one nearly repeats."""
        signature = self._signature(text)
        keys = [bytes([at]) + band.tobytes() for at, band in enumerate(signature.reshape(self._bands, -1))]
        if near := sorted({each for key in keys for each in self._buckets.get(key, ())}):
            agreeing = (self._signatures[near] == signature).sum(axis=1)
            if agreeing.max() >= self._agreeing:
                return self._names[near[int(agreeing.argmax())]]
        if (number := len(self._names)) == len(self._signatures):
            self._signatures = np.concatenate([self._signatures, np.empty_like(self._signatures)])
        self._signatures[number] = signature
        self._names.append(name)
        for key in keys:
            self._buckets[key] = [*self._buckets.get(key, ())[1 - _COMPARED :], number]
        return None


class Benchmark:
    """A prompt overlaps one of its prompts if either is mostly contained in the other."""

    def __init__(self, prompts: Iterable[tuple[str, str]]) -> None:
        named = [(name, np.unique(shingles(text))) for name, text in prompts]
        self._names = [name for name, _ in named]
        self._sizes = np.array([len(each) for _, each in named], int)
        joined = np.concatenate([np.empty(0, np.uint64), *(each for _, each in named)])
        order = joined.argsort()
        self._shingles, self._owners = joined[order], np.repeat(np.arange(len(named)), self._sizes)[order]

    def overlap(self, prompt: str) -> str | None:
        if not self._names:
            return None
        own = np.unique(shingles(prompt))
        spans = zip(self._shingles.searchsorted(own), self._shingles.searchsorted(own, "right"), strict=True)
        owners = [self._owners[start:end] for start, end in spans if start < end]
        if not owners:
            return None
        shared = np.bincount(np.concatenate(owners), minlength=len(self._names))
        smaller = np.minimum(self._sizes, len(own))
        share = shared / np.where(smaller >= _TELLING, smaller, np.maximum(self._sizes, len(own)))
        return self._names[share.argmax()] if share.max() >= _OVERLAP else None
