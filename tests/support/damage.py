"""Seeded damage to a reader's input. ROUNDS in the environment multiplies the number of cases."""

import os
import re
from random import Random

from venustas import VenustasError

ROUNDS = int(os.environ.get("ROUNDS", 1))
WORDS = [
    *b"0 -1 1 2 7 0.0 .5 1,5 1e29 1e300 1e-300 1e999 nan inf -inf true null [] {} [[]]".split(),
    *rb'"" " \ # x \ud800 \u0000 4294967295 99999999999999999999'.split(),
    *(word.encode() for word in ("", "\n", "\r", "\0", "\ufeff", "\u2028", "²", "٣", "é")),
    b"9" * 400,
    b"9" * 5000,
]


def damaged(data, random):
    """Cut short, or with a few bytes, words or lines changed."""
    if random.random() < 0.1:
        return data[: random.randrange(len(data))]
    for _ in range(random.choice((1, 1, 2, 3))):
        unit = random.choice((rb"(?s).", rb"[\w.+-]+", rb"[\d.]+", rb".*\n"))
        found = list(re.finditer(unit, data)) or [re.match(b"", data)]
        (start, end), other = random.choice(found).span(), random.choice(found)[0]
        new = random.choice(
            (b"", 2 * data[start:end], other, random.randbytes(1), *random.sample(WORDS, 3))
        )
        data = data[:start] + new + data[end:]
    return data


def try_damage(clean, read, count, path=None):
    """`read` asserts that its result is sound. It gets the file `path`, or else text."""
    refused = 0
    for seed in range(-1, count * ROUNDS):
        data = clean if seed < 0 else damaged(clean, Random(seed))
        if path:
            path.write_bytes(data)
        try:
            read(path or data.decode(errors="surrogateescape"))
        except VenustasError as error:
            assert seed >= 0 and len(str(error).encode().splitlines()) == 1
            refused += 1
        except BaseException as error:
            error.add_note(f"seed {seed}: {data!r:.3000}")
            raise
    assert refused
