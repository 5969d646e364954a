"""A sheet, which is one voter's votes from one source, and when it looks like a copy of another."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..store.votes import Vote, voter_key

RUN = 5  # pairs in a row, which chance does not repeat
FEWEST_BETWEEN_PEOPLE = 10  # shared pairs; on fewer, two people may well agree throughout
_FEWEST_OF_A_SHORT_SHEET = 3  # that a much longer file must share with it
_SAME_ANSWERS = 0.8  # of the shared pairs; two people seldom agree on more

Pair = tuple[str, str]  # sorted, since the sides play no part
Answer = tuple[str, str, str]  # a pair, and the form that won, or nothing for a tie


@dataclass(frozen=True)
class Sheet:
    votes: Sequence[Vote]

    @cached_property
    def voter(self) -> str:
        return voter_key(self.votes[0].voter)

    @cached_property
    def pairs(self) -> Counter[Pair]:
        return Counter(map(_pair_of, self.votes))

    @cached_property
    def answers(self) -> Counter[Answer]:
        return Counter(map(answer_of, self.votes))

    def is_by_another(self, other: "Sheet") -> bool:
        """A sheet with no name may be anybody's."""
        return bool(self.voter and other.voter) and self.voter != other.voter

    def is_on_other_days(self, other: "Sheet") -> bool:
        return bool(self._days and other._days) and self._days.isdisjoint(other._days)

    def looks_like(self, earlier: "Sheet") -> bool:
        """Under another name it takes the same list and nearly the same answers. Otherwise it
        takes over half of either's pairs, or a run of them, whatever the answers."""
        common = len(self.pairs.keys() & earlier.pairs.keys())
        most_of_mine, most_of_theirs = (2 * common > len(one.pairs) for one in (self, earlier))
        if self.is_by_another(earlier):
            is_same_list = common >= FEWEST_BETWEEN_PEOPLE and most_of_mine and most_of_theirs
            enough = _SAME_ANSWERS * shared(self.pairs, earlier.pairs)
            return is_same_list and shared(self.answers, earlier.answers) >= enough
        return (
            most_of_mine
            or (most_of_theirs and common >= _FEWEST_OF_A_SHORT_SHEET)
            or not self._runs.isdisjoint(earlier._runs)
        )

    @cached_property
    def _runs(self) -> set[tuple[Pair, ...]]:
        pairs = list(map(_pair_of, self.votes))
        return set(zip(*(pairs[k:] for k in range(RUN)), strict=False))

    @cached_property
    def _days(self) -> set[str]:
        starts = {vote.time[:10] for vote in self.votes}
        return {start for start in starts if re.fullmatch(r"\d{4}-\d\d-\d\d", start)}


def answer_of(vote: Vote) -> Answer:
    won = vote.left if vote.winner == "left" else vote.right if vote.winner == "right" else ""
    return *_pair_of(vote), won


def shared(first: Counter[Any], second: Counter[Any]) -> int:
    return sum(min(first[key], second[key]) for key in first.keys() & second.keys())


def _pair_of(vote: Vote) -> Pair:
    return (vote.left, vote.right) if vote.left < vote.right else (vote.right, vote.left)
