"""Simulated voters who look at the picture through SigLIP, which the judge has never met.

A taste is either a head on SigLIP's features, fitted to model-labelled ratings, or the likeness to
a phrase. These voters need more libraries, and download google/siglip-base-patch16-224:

    uv run --with torch --with transformers --with sentencepiece python benchmarks/winners.py
"""

from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from rated import OWN, rated, remembered

from venustas.models.imitation import imitation
from venustas.models.kernel import Scaling

MODEL = "google/siglip-base-patch16-224"
PHRASES = {
    "coral": "a delicate coral",
    "gothic": "gothic stone tracery",
    "shell": "a ribbed seashell",
}
TUNING, REPORTING = ("crisp", "coral"), ("beauty", "floral", "gothic", "shell")


@cache
def model():
    import torch
    from transformers import AutoModel

    torch.set_num_threads(1)
    return AutoModel.from_pretrained(MODEL, dtype=torch.bfloat16).eval().requires_grad_(False)


def seen(pictures):
    """SigLIP's features of grey pictures, each of length 1."""
    import torch

    rows = []
    for picture in pictures:
        greys = np.asarray(Image.fromarray(picture).resize((224, 224), Image.Resampling.BICUBIC))
        pixels = torch.tensor(greys / 127.5 - 1).bfloat16().expand(1, 3, -1, -1)
        rows.append(model().vision_model(pixels).pooler_output[0].float().numpy())
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def meaning(phrase):
    from transformers import AutoTokenizer

    words = AutoTokenizer.from_pretrained(MODEL)(
        [phrase], padding="max_length", max_length=64, return_tensors="pt"
    )
    return model().text_model(words["input_ids"]).pooler_output[0].float().numpy()


@cache
def raw_taste(name):
    """A function of SigLIP's features."""
    if name in PHRASES:
        phrase = f"a sculpture like {PHRASES[name]}"
        aim = remembered("phrase", np.array(phrase), lambda _: meaning(phrase))
        return lambda features: features @ aim
    ratings, shown = rated(Path(OWN / "cube.jsonl"))
    features = remembered("siglip", shown["pictures"], seen)
    head = imitation(features, Scaling.of(features), ratings[name].astype(float), noise=0.5)
    return lambda features: head.assess(features).score
