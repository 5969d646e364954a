"""Random content, saved as various programs would save it, reads back as it was."""

import csv
import io
import json
import re
import tomllib
from dataclasses import replace
from random import Random

import numpy as np
import pytest
import tomlkit
from awkward import CAGES, random_recipe
from damage import ROUNDS
from PIL import Image, ImageOps
from web_fixtures import AWKWARD_NAMES, named_study

from venustas import Recipe
from venustas.forms.geometry.boundary import Boundary
from venustas.forms.io.picturefile import png_bytes, read_picture
from venustas.forms.recipes.defaults import default_space
from venustas.forms.rendering.view import View
from venustas.forms.solid import parse_length
from venustas.jobs.budget import budget_of
from venustas.search.rules import parse_rules
from venustas.store.settings import Settings
from venustas.store.votes import Vote
from venustas.votes.cells import as_cell
from venustas.votes.importing import import_votes


def randoms(count):
    return map(Random, range(count * ROUNDS))


def save(path, text, random):
    encoding, newline = random.choice(("utf-8", "utf-8-sig")), random.choice(("\n", "\r\n"))
    path.write_text(text + random.choice(("", "\n\n")), encoding, newline=newline)
    return path


def reordered(value, random):
    """The same data with its keys shuffled, and whole numbers without a point."""
    if isinstance(value, dict):
        keys = random.sample(list(value), len(value))
        return {key: reordered(value[key], random) for key in keys}
    if isinstance(value, list):
        return [reordered(one, random) for one in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def recased(text, random):
    return random.choice((str, str.upper, str.title))(text)


def any_recipe(random):
    cage, boundary = random.choice(list(CAGES.values())), random.choice(list(Boundary))
    levels, sets = random.randint(1, 12), random.randint(1, 3)
    recipe = random_recipe(cage, levels, random.getrandbits(32), boundary, sets)
    weights = (3 * recipe.weights).round(random.choice((0, 3, 17)))
    weights[:, 0, 5:] = 0  # which the first level does not have
    return replace(recipe, weights=weights)


def assert_same(read, recipe):
    assert read.id == recipe.id and np.array_equal(read.weights, recipe.weights)
    assert np.array_equal(read.cage.vertices, recipe.cage.vertices)


def test_a_recipe(tmp_path):
    for random in randoms(60):
        recipe = any_recipe(random)
        data = reordered(json.loads(recipe.to_text()), random)
        text = json.dumps(data, indent=random.choice((None, 2, "\t")))
        assert_same(Recipe.load(save(tmp_path / "ré cipe.JSON", text, random)), recipe)


def test_a_recipe_in_a_png_wherever_an_editor_put_it(tmp_path):
    for random in randoms(20):
        recipe = any_recipe(random)
        png = png_bytes(np.eye(4, dtype=np.uint8), recipe.to_text())
        text, pixels, end = (png.index(chunk) - 4 for chunk in (b"tEXt", b"IDAT", b"IEND"))
        moved = png[:text] + png[pixels:end] + png[text:pixels] + png[end:]
        (tmp_path / "a.PNG").write_bytes(random.choice((png, moved)))
        assert_same(Recipe.load(tmp_path / "a.PNG"), recipe)


def test_study_toml(tmp_path):
    for random in randoms(30):
        like = any_recipe(random)
        space = default_space(like.cage, like.levels, like.boundary, len(like.stops), ornament=True)
        view = View(random.uniform(-360, 360), random.randint(-90, 90), 8 * random.randint(16, 256))
        settings = Settings(space, view, "pyrender", random.getrandbits(63))
        text = settings.to_text()
        text = random.choice((text, tomlkit.dumps(reordered(tomllib.loads(text), random))))
        save(tmp_path / "study.toml", text.replace(" = ", random.choice(("=", "\t=  "))), random)
        save(tmp_path / "cage.json", json.dumps(like.cage.to_json()), random)
        read = Settings.load(tmp_path)
        assert read.lasting() == settings.lasting()
        assert (read.renderer, read.seed) == (settings.renderer, settings.seed)
        assert np.array_equal([read.space.low, read.space.high], [space.low, space.high])


def test_votes(tmp_path, tmp_path_factory):
    folder, expected = named_study(tmp_path_factory, []), []
    for random in randoms(40):
        votes = [
            Vote(
                f"v{len(expected) + k}",
                *random.sample(AWKWARD_NAMES, 2),
                random.choice(("left", "right", "tie")),
                "".join(random.choices("aÉ,;|\"'=-+@#", k=random.randrange(4))),
                random.choice(("", "2026-01-02T03:04:05+00:00", "2/1/26 3:04")),
                random.choice(("random", "duel", "import")),
                random.choice((None, random.randrange(10**6))),
            )
            for k in range(random.randint(1, 6))
        ]
        columns, out = random.sample(Vote._fields, len(Vote._fields)), io.StringIO()
        quoting = random.choice((csv.QUOTE_MINIMAL, csv.QUOTE_ALL))
        rows = csv.writer(
            out, delimiter=random.choice(",;\t|"), quoting=quoting, lineterminator="\n"
        )
        rows.writerows(random.choice(([], [["Our votes, May"], []])))
        rows.writerow(recased(name, random) for name in columns)
        for vote in votes:
            winner = random.choice((vote.winner, vote._asdict().get(vote.winner, "tie")))
            spelt = vote._replace(left=recased(vote.left, random), winner=recased(winner, random))
            rows.writerow(
                as_cell(getattr(spelt, name)) + random.choice(("", " ")) for name in columns
            )
            rows.writerows(random.choice(([], [[""] * len(columns)])))
        import_votes(folder, save(tmp_path / "mes votés.csv", out.getvalue(), random), {})
        expected += votes
    assert folder.votes.standing() == expected


@pytest.mark.parametrize(
    ("suffix", "mode"),
    [(".png", "RGBA"), (".png", "LA"), (".png", "I;16"), (".tif", "CMYK"), (".tif", "I;16")]
    + [(suffix, "RGB") for suffix in (".png", ".webp", ".bmp", ".gif")],
)
def test_a_picture_in_any_lossless_format(tmp_path, suffix, mode):
    for seed in range(3 * ROUNDS):
        greys = np.random.default_rng(seed).integers(256, size=(8, 16), dtype=np.uint8)
        image, exif = Image.fromarray(greys), Image.Exif()
        if mode == "I;16":
            image = Image.fromarray(greys * np.uint16(257))
        if seed % 2 and suffix in (".png", ".webp", ".tif"):
            exif[274] = 2  # to be shown mirrored
            image = ImageOps.mirror(image)
        image.convert(mode).save(tmp_path / f"é{suffix}", lossless=True, exif=exif)
        assert (read_picture(tmp_path / f"é{suffix}", 16, 8) == greys[..., None]).all()


def spaced(text, random):
    """With or without a space at each underscore, and in any case."""
    return recased(re.sub("_", lambda _: random.choice(("", " ")), text), random)


def test_durations_lengths_and_rules():
    for random in randoms(200):
        hours, minutes = random.randrange(99), random.randrange(1, 999) / 4
        h, m = random.choice(("h", "hr", "hours")), random.choice(("m", "min", "minutes"))
        budget = budget_of({"time": spaced(f"_{hours}_{h}_{minutes}_{m}_", random)})
        assert budget.seconds == 3600 * hours + 60 * minutes

        millimetres = random.uniform(1, 5000)
        unit, each = random.choice([("", 1), ("cm", 10), ("m", 1000), ("in", 25.4), ("ft", 304.8)])
        length = f"_{millimetres / each}_{unit}_"
        assert parse_length(spaced(length, random)) == pytest.approx(millimetres)

        sign = random.choice(("<", "<=", ">", ">="))
        (rule,) = parse_rules([spaced(f"_height_{sign}{length}", random)], 6000)
        assert (rule.name, rule.sign) == ("height", 1 if ">" in sign else -1)
        assert rule.bound == pytest.approx(millimetres)
