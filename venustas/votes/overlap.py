"""Telling a file's new votes from those that are already here, with none lost or doubled.

A row whose id is known goes by it. Other rows are compared a sheet at a time, where a sheet is one
voter's rows in one file, or their votes on the pages. There is one rule: rows that repeat a whole
earlier sheet under the same name are skipped, and if what is left still looks like a copy of an
earlier sheet (`Sheet.looks_like`), the import stops and says what matches.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ..forms.errors import VenustasError
from ..options import Repeats
from ..store.imports import StoredVote, VoteSource
from ..store.votes import Vote, folded, voter_key
from .sheet import FEWEST_BETWEEN_PEOPLE, RUN, Answer, Pair, Sheet, answer_of, shared


class SortedRows(NamedTuple):
    new: list[Vote]
    stored: list[int]  # the numbers of the stored votes that the other rows repeat


@dataclass(frozen=True, eq=False)
class _Earlier:
    sheet: Sheet
    source: VoteSource
    stored: list[StoredVote]  # the sheet's votes


def sort_rows(
    rows: dict[int, Vote], sources: list[VoteSource], repeats: Repeats | None
) -> SortedRows:
    """`rows` are by their number in the file. Raises where it takes `repeats` to decide."""
    unknown, known = _by_id(rows, sources)
    matcher, parts = _Matcher(sources, known), defaultdict(list)
    for vote in unknown:
        parts[voter_key(vote.voter), bool(vote.id)].append(vote)
    # All certain repeats go first, so that the order of the file's voters plays no part.
    sheets = [matcher.less_whole_sheets(Sheet(votes)) for votes in parts.values()]
    if repeats == "keep" and not any(sheet.votes for sheet in sheets):
        return SortedRows(unknown, known)  # the very same file, which is said to be new votes
    if repeats != "keep":
        sheets = [matcher.less_doubtful(one, skip=repeats == "skip") for one in sheets if one.votes]
    new = {id(vote) for sheet in sheets for vote in sheet.votes}  # equal rows are separate votes
    return SortedRows([vote for vote in unknown if id(vote) in new], sorted(matcher.matched))


def _by_id(rows: dict[int, Vote], sources: list[VoteSource]) -> SortedRows:
    stored = {folded(one.vote.id): one for source in sources for one in source.votes}
    seen, found = {key: one.vote for key, one in stored.items()}, SortedRows([], [])
    for number, vote in rows.items():
        key = folded(vote.id)
        before = seen.setdefault(key, vote) if vote.id else vote
        if before is vote:
            found.new.append(vote)
        elif answer_of(before) != answer_of(vote) or voter_key(vote.voter) not in (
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


class _Matcher:
    """Matches one file's rows with stored votes, each of which can account for a single row."""

    def __init__(self, sources: list[VoteSource], known: list[int]) -> None:
        self.matched = set(known)
        # A file that names a source's votes by their ids does not hold them again without.
        sources = [
            source
            for source in sources
            if not source.has_ids or self.matched.isdisjoint(one.number for one in source.votes)
        ]
        earlier = [one for source in sources for one in _sheets_of(source)]
        self._by_voter: defaultdict[str, list[_Earlier]] = defaultdict(list)
        self._by_pair: defaultdict[Pair, list[_Earlier]] = defaultdict(list)
        for one in sorted(earlier, key=lambda one: -len(one.stored)):
            self._by_voter[one.sheet.voter].append(one)
            for pair in one.sheet.pairs:
                self._by_pair[pair].append(one)
        self._returning: set[str] = set()  # voters who have grown a sheet of their own

    def less_whole_sheets(self, sheet: Sheet) -> Sheet:
        for own in list(self._comparable(sheet, self._by_voter[sheet.voter])):
            # An export leaves out the votes that were taken back, so those need not be there.
            needed = (answer_of(one.vote) for one in self._unmatched(own) if not one.is_retracted)
            if Counter(needed) <= sheet.answers:
                self._returning.add(own.sheet.voter)
                sheet = self._less(sheet, own)
        return sheet

    def less_doubtful(self, sheet: Sheet, *, skip: bool) -> Sheet:
        """With `skip`, less the answers that its look-alikes and its own voter have given."""
        doubtful = [
            other
            for other in self._comparable(sheet, self._near(sheet))
            if self._is_doubtful(sheet, other)
        ]
        if doubtful and not skip:
            raise VenustasError(_what_matches(sheet, doubtful[0]))
        own = self._comparable(sheet, self._by_voter[sheet.voter])
        for other in [*own, *doubtful] if skip else ():
            sheet = self._less(sheet, other)
        return sheet

    def _near(self, sheet: Sheet) -> Iterator[_Earlier]:
        """Those that share enough pairs to be looked at, which keeps a crowd's file quick."""
        counts: Counter[_Earlier] = Counter()
        for pair in sheet.pairs:
            counts.update(self._by_pair.get(pair, ()))
        for other, count in counts.most_common():
            if count >= FEWEST_BETWEEN_PEOPLE or not sheet.is_by_another(other.sheet):
                yield other

    def _is_doubtful(self, sheet: Sheet, other: _Earlier) -> bool:
        if not any(self._unmatched(other)):  # the file holds it already: does it hold it twice?
            is_own = sheet.voter == other.sheet.voter
            return is_own and len(other.stored) >= RUN and other.sheet.answers <= sheet.answers
        is_known_apart = sheet.voter in self._returning and sheet.is_by_another(other.sheet)
        return not is_known_apart and sheet.looks_like(other.sheet)

    @staticmethod
    def _comparable(sheet: Sheet, others: Iterable[_Earlier]) -> Iterator[_Earlier]:
        """Votes with ids of their own, or of different days, are different votes."""
        has_ids = bool(sheet.votes[0].id)
        for other in others:
            if not (has_ids and other.source.has_ids) and not sheet.is_on_other_days(other.sheet):
                yield other

    def _unmatched(self, other: _Earlier) -> Iterator[StoredVote]:
        return (one for one in other.stored if one.number not in self.matched)

    def _less(self, sheet: Sheet, other: _Earlier) -> Sheet:
        """The sheet less the rows that repeat a vote of the other, which is then matched."""
        waiting: defaultdict[Answer, list[int]] = defaultdict(list)
        for one in self._unmatched(other):
            waiting[answer_of(one.vote)].append(one.number)
        rest = []
        for vote in sheet.votes:
            if same := waiting.get(answer_of(vote)):
                self.matched.add(same.pop())
            else:
                rest.append(vote)
        return Sheet(rest)


def _sheets_of(source: VoteSource) -> list[_Earlier]:
    by_voter: defaultdict[str, list[StoredVote]] = defaultdict(list)
    for one in source.votes:
        by_voter[one.voter_key].append(one)
    return [_Earlier(Sheet([one.vote for one in own]), source, own) for own in by_voter.values()]


def _what_matches(sheet: Sheet, other: _Earlier) -> str:
    def by(one: Sheet) -> str:
        return f"by {one.votes[0].voter!r:.60}" if one.voter else "with no name"

    where, revert, source = "the pages", "", other.source
    if source.number:
        where = f"import {source.number}" + f" ({source.file})" * bool(source.file)
        revert = (
            f"if it replaces all {len(source.votes):,} votes of that import, first run "
            f"`venustas votes revert STUDY {source.number}`; "
        )
    return (
        f"of {len(sheet.votes):,} rows {by(sheet)} that may be new, "
        f"{shared(sheet.pairs, other.sheet.pairs):,} repeat pairs that were voted on "
        f"{by(other.sheet)} in {where}, {shared(sheet.answers, other.sheet.answers):,} with the "
        f"same answer, so nothing was imported; {revert}add --repeats skip to leave those same "
        "answers out, or --repeats keep if they are new votes"
    )
