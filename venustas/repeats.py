"""Telling a file's new votes from those that are already here, without losing any."""

import json
import re
from collections import Counter, defaultdict
from secrets import token_hex
from typing import Literal

from .folder import Folder
from .forms.errors import VenustasError
from .votes import Vote, folded, voter_name

# Two people seldom agree on this share of so many pairs, while an edited copy of a file does.
_ALIKE_SHARE = 0.9
_CORRECTIONS = 3  # rows in which even a short copy may differ, if half of it is the same

Repeats = Literal["skip", "keep"]


def _content(vote: Vote) -> tuple[str, ...]:
    """What a vote says, without the times, which spreadsheets rewrite."""
    return vote.left, vote.right, vote.winner, folded(voter_name(vote.voter))


def new_by_id(votes: dict[int, Vote], stored: dict[str, Vote]) -> list[Vote]:
    known, new = dict(stored), []
    for number, vote in votes.items():
        before = known.setdefault(folded(vote.id), vote)
        if before is vote:
            new.append(vote)
        elif _content(before) != _content(vote._replace(voter=vote.voter or before.voter)):
            raise VenustasError(
                f"row {number}: the id {vote.id!r:.60} belongs to another vote; "
                "if this column does not identify votes, add --id-column none"
            )
    return new


def new_by_content(
    folder: Folder, votes: list[Vote], stored: dict[str, Vote], repeats: Repeats | None
) -> list[Vote]:
    """The new votes among those without an id. The study notes which votes the file held."""
    if not (rows := [vote for vote in votes if not vote.id]):
        return []
    listed = {folded(vote.id) for vote in votes if vote.id}
    others = {vote.id: vote for key, vote in stored.items() if key not in listed}
    if repeats is None:
        here = _earlier_files(folder, rows, others, has_ids=bool(listed))
    else:
        here = list(others.values()) if repeats == "skip" else []
    waiting = defaultdict(list)
    for vote in reversed(here):
        waiting[_content(vote)].append(vote.id)
    held, new = [], []
    for row in rows:
        if same := waiting[_content(row)]:
            held.append(same.pop())
        else:
            new.append(row._replace(id="v" + token_hex(10)))
    with folder.db.writing() as db:
        ids = json.dumps(sorted(held + [vote.id for vote in new]))
        db.execute("INSERT INTO imports SELECT ? EXCEPT SELECT votes FROM imports", (ids,))
    return new


def _earlier_files(
    folder: Folder, rows: list[Vote], stored: dict[str, Vote], *, has_ids: bool
) -> list[Vote]:
    """The votes of each earlier file that these rows hold whole. Sharing some rows is chance."""
    imports = [json.loads(ids) for ids in folder.db.column("SELECT votes FROM imports")]
    # The file may also be an export that has lost its id column.
    exported = [] if has_ids else folder.db.column("SELECT id FROM standing_votes")
    rest, days, unmatched = Counter(map(_content, rows)), _days(rows), dict(stored)
    found: list[Vote] = []

    def remaining(ids: list[str]) -> tuple[list[Vote], Counter[tuple[str, ...]]]:
        votes = [unmatched[one] for one in ids if one in unmatched]
        if days and _days(votes) and days.isdisjoint(_days(votes)):
            votes = []
        return votes, Counter(map(_content, votes))

    for ids in sorted([*imports, exported], key=len, reverse=True):
        votes, contents = remaining(ids)
        if contents <= rest:
            rest -= contents
            found += [unmatched.pop(vote.id) for vote in votes]
    for votes, contents in map(remaining, imports):
        # Without the voters, in case the file is being imported again to give it a name.
        is_unnamed = not any(vote.voter for vote in votes)
        shared = (contents & (_unnamed(rest) if is_unnamed else rest)).total()
        size = min(len(votes), rest.total())
        if shared < max(1, size / 2, min(_ALIKE_SHARE * size, size - _CORRECTIONS)):
            continue
        if shared > (contents & rest).total():
            raise VenustasError(
                f"an earlier file has {shared:,} of these rows without a voter's name, and stored "
                "votes cannot be renamed; leave the name out if this is that file again, or add "
                "--repeats keep if these are another person's votes"
            )
        raise VenustasError(
            f"an earlier file has {shared:,} of these rows, and others that this one lacks; add "
            "--repeats skip if this is an edited copy, or --repeats keep if its votes are new"
        )
    return found


def _unnamed(contents: Counter[tuple[str, ...]]) -> Counter[tuple[str, ...]]:
    return Counter((*content[:-1], "") for content in contents.elements())


def _days(votes: list[Vote]) -> set[str]:
    return {vote.time[:10] for vote in votes if re.match(r"\d{4}-\d\d-\d\d", vote.time)}
