"""Telling which thing a picture shows from the words of its name, by a pretrained image-text model."""

from __future__ import annotations

import importlib.util
import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from hwm.errors import InputError
from hwm.files.progress import phase
from hwm.geometry.pose import Array

SUGGESTED = "google/siglip-base-patch16-224"


class VisionModel:
    """A `Namer`: SigLIP, CLIP or a model like them, by its name on the Hugging Face hub or its folder."""

    def __init__(self, name: str) -> None:
        if importlib.util.find_spec("transformers") is None:
            raise InputError(
                "--vision-model needs the package transformers.", hint="Install hwm's extra `words`."
            )
        from transformers import AutoModel, AutoProcessor

        try:
            with phase(f"loading {name}"):
                self._processor, self._model = (
                    AutoProcessor.from_pretrained(name),
                    AutoModel.from_pretrained(name),
                )
        except (OSError, ValueError) as error:
            cause = str(error).splitlines()[0]
            raise InputError(
                f"The model {name} cannot be loaded: {cause}", hint=f"Try {SUGGESTED}."
            ) from None
        if not hasattr(self._model, "get_text_features") or not hasattr(self._model, "get_image_features"):
            raise InputError(f"{name} does not match pictures with words.", hint=f"Try {SUGGESTED}.")

    def __call__(self, pictures: Sequence[Array], names: Sequence[str]) -> Array:
        import torch
        from PIL import Image

        texts = [f"a photo of {words_of(name)}." for name in names]
        images = [Image.fromarray(np.ascontiguousarray(picture)) for picture in pictures]
        inputs = self._processor(
            text=texts, images=images, padding="max_length", truncation=True, return_tensors="pt"
        )
        with torch.no_grad():
            return np.asarray(self._model(**inputs).logits_per_image)


@lru_cache(maxsize=1)
def load_vision_model(name: str) -> VisionModel:
    return VisionModel(name)


def words_of(name: str) -> str:
    """Its words without its number: `red mug` of `red-mug_2`."""
    return " ".join(re.findall(r"[^\W\d_]+", name)) or name
