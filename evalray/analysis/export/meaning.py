"""Prompts that say the same in other words, by sentence embeddings. It needs the `embeddings` extra.

The default model reads only English, and only a prompt's first 256 tokens.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from evalray.core.outcomes import UsageError

_BLOCK = 512


def embed(prompts: Sequence[str], model: str) -> NDArray[np.float32]:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise UsageError("--embeddings needs an extra: pip install 'evalray[embeddings]'.") from None
    try:
        encoder = SentenceTransformer(model)
    except (OSError, ValueError) as error:
        raise UsageError(f"The embedding model {model} cannot be loaded: {error}") from error
    return np.asarray(encoder.encode(list(prompts), normalize_embeddings=True), np.float32)


def originals(vectors: NDArray[np.float32], cosine: float) -> list[int | None]:
    """For each unit vector, an earlier one that stays and is at least this close."""
    found: list[int | None] = []
    stays = np.zeros(len(vectors), bool)
    for start in range(0, len(vectors), _BLOCK):
        end = start + _BLOCK
        for at, cosines in enumerate(vectors[start:end] @ vectors[:end].T, start):
            nearest = int(np.argmax(cosines := cosines * stays[:end]))
            stays[at] = cosines[nearest] < cosine
            found.append(None if stays[at] else nearest)
    return found
