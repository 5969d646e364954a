"""Telling a file's new votes from those that are already here, with none lost or doubled.

A row whose id is known goes by it. Other rows are compared a sheet at a time, where a sheet is one
voter's rows in one file, or their votes on the pages. Two sheets overlap when they share over half
of the shorter one's pairs, or five pairs in a row. Then there is one rule:

    the file holds the whole earlier sheet, unchanged     those rows are skipped
    they are plainly different sittings                   all rows are added
    anything else                                         the import stops, and says what matches

Sittings are plainly different when they are dated on different days, or bear different names and
differ in over a fifth of the shared answers.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from ..forms.errors import VenustasError
from ..store.imports import StoredVote, VoteSource
from ..store.votes import Vote, folded, voter_key

_RUN = 5  # pairs
_SAME_ANSWERS = 0.8  # of the shared pairs; two people seldom agree on more

Repeats = Literal["skip", "keep"]


@dataclass
class Sorted:
    """A file's rows, sorted into the new ones and the numbers of the stored votes among them."""

    new: list[Vote] = field(default_factory=list)
    stored: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class _Sheet:
    votes: Sequence[Vote]
    source: VoteSource | None = None
    stored: Sequence[StoredVote] = ()

    @cached_property
    def voter(self) -> str:
        return voter_key(self.votes[0].voter)

    @cached_property
    def pairs(self) -> Counter[tuple[str, str]]:
        return Counter((vote.left, vote.right) for vote in self.votes)

    @cached_property
    def answers(self) -> Counter[tuple[str, str, str]]:
        return Counter(map(_answer, self.votes))

    @cached_property
    def runs(self) -> set[tuple[tuple[str, str], ...]]:
        pairs = [(vote.left, vote.right) for vote in self.votes]
        return set(zip(*(pairs[k:] for k in range(_RUN)), strict=False))

    @cached_property
    def days(self) -> set[str]:
        return {vote.time[:10] for vote in self.votes if re.match(r"\d{4}-\d\d-\d\d", vote.time)}

    def is_on_other_days(self, other: "_Sheet") -> bool:
        return bool(self.days and other.days) and self.days.isdisjoint(other.days)

    def may_repeat(self, other: "_Sheet") -> bool:
        """Whether the two overlap, and are not plainly different sittings."""
        if self.pairs.keys().isdisjoint(other.pairs) or self.is_on_other_days(other):
            return False
        shared = _shared(self.pairs, other.pairs)
        if 2 * shared <= min(len(self.votes), len(other.votes)) and self.runs.isdisjoint(
            other.runs
        ):
            return False
        are_two_people = self.voter and other.voter and self.voter != other.voter
        return not are_two_people or _shared(self.answers, other.answers) >= _SAME_ANSWERS * shared


def sort_rows(rows: dict[int, Vote], sources: list[VoteSource], repeats: Repeats | None) -> Sorted:
    """`rows` are by their number in the file. Raises where it takes `repeats` to decide."""
    found = _by_id(rows, sources)
    if repeats == "keep":
        return found
    # A file with ids tells its votes from others with ids, so only the rest can be in doubt.
    has_ids = any(vote.id for vote in rows.values())
    earlier = [
        _Sheet([one.vote for one in votes], source, votes)
        for source in sources
        if not (has_ids and source.has_ids)
        for votes in _by_voter(source)
    ]
    earlier.sort(key=lambda sheet: -len(sheet.votes))
    sheets: defaultdict[str, list[Vote]] = defaultdict(list)
    for vote in found.new:
        sheets[voter_key(vote.voter)].append(vote)
    taken = dict.fromkeys(found.stored)
    # By identity, since equal rows are separate votes.
    kept = {
        id(vote) for own in sheets.values() for vote in _new_votes(own, earlier, taken, repeats)
    }
    return Sorted([vote for vote in found.new if id(vote) in kept], list(taken))


def _by_id(rows: dict[int, Vote], sources: list[VoteSource]) -> Sorted:
    stored = {folded(one.vote.id): one for source in sources for one in source.votes}
    known, found = {key: one.vote for key, one in stored.items()}, Sorted()
    for number, vote in rows.items():
        before = known.setdefault(key := folded(vote.id), vote) if vote.id else vote
        if before is vote:
            found.new.append(vote)
        elif _answer(before) != _answer(vote) or voter_key(vote.voter) not in (
            "",
            voter_key(before.voter),
        ):
            raise VenustasError(
                f"row {number}: the id {vote.id!r:.60} belongs to another vote; if this file "
                "corrects an earlier one, take that back with `venustas votes revert STUDY N`; "
                "if this column does not identify votes, add --id-column none"
            )
        elif key in stored:
            found.stored.append(stored[key].number)
    return found


def _by_voter(source: VoteSource) -> Iterable[list[StoredVote]]:
    sheets: defaultdict[str, list[StoredVote]] = defaultdict(list)
    for one in source.votes:
        sheets[voter_key(one.vote.voter)].append(one)
    return sheets.values()


def _new_votes(
    votes: list[Vote], earlier: list[_Sheet], taken: dict[int, None], repeats: Repeats | None
) -> list[Vote]:
    """One sheet's new votes. The stored votes that it accounts for go into `taken`."""
    sheet = _Sheet(votes)
    own = [one for one in earlier if one.voter == sheet.voter and not one.is_on_other_days(sheet)]
    for other in own:
        # An export leaves out the votes that were taken back, so those need not be there.
        needed = (one for one in other.stored if one.number not in taken and not one.is_retracted)
        if repeats == "skip" or Counter(_answer(one.vote) for one in needed) <= sheet.answers:
            sheet = _without(sheet, other, taken)
    for other in earlier:
        if (
            sheet.votes
            and sheet.may_repeat(other)
            and any(one.number not in taken for one in other.stored)
        ):
            if repeats is None:
                raise VenustasError(_doubt(sheet, other))
            sheet = _without(sheet, other, taken)
    return list(sheet.votes)


def _without(sheet: _Sheet, other: _Sheet, taken: dict[int, None]) -> _Sheet:
    """The sheet less the rows that give the same answer as a vote of the other."""
    waiting: defaultdict[tuple[str, str, str], list[int]] = defaultdict(list)
    for one in reversed(other.stored):
        if one.number not in taken:
            waiting[_answer(one.vote)].append(one.number)
    rest = []
    for vote in sheet.votes:
        if same := waiting.get(_answer(vote)):
            taken[same.pop()] = None
        else:
            rest.append(vote)
    return _Sheet(rest)


def _doubt(sheet: _Sheet, other: _Sheet) -> str:
    def by(one: _Sheet) -> str:
        return f"by {one.votes[0].voter!r:.60}" if one.voter else "with no name"

    source, revert = "the pages", ""
    if other.source is not None and other.source.number:
        number, file = other.source.number, other.source.file
        source = f"import {number}" + f" ({file})" * bool(file)
        revert = f"if it replaces that import, first run `venustas votes revert STUDY {number}`; "
    return (
        f"of {len(sheet.votes):,} rows {by(sheet)}, {_shared(sheet.pairs, other.pairs):,} repeat "
        f"pairs that were voted on {by(other)} in {source}, "
        f"{_shared(sheet.answers, other.answers):,} with the same answer, so nothing was imported; "
        f"{revert}add --repeats skip to leave those same answers out, or --repeats keep if all "
        "are new votes"
    )


def _answer(vote: Vote) -> tuple[str, str, str]:
    return vote.left, vote.right, vote.winner


def _shared(first: Counter[Any], second: Counter[Any]) -> int:
    return sum(min(first[key], second[key]) for key in first.keys() & second.keys())
