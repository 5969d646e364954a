"""The blind test's results: how often a job's winners beat library favourites, unlabelled.

Every place that shows a result takes it from here. Jobs are never pooled. A round's pairs are drawn
at random, so its votes are independent whatever the voter is like, and Wilson's interval holds.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from ..models.accuracy import Rate
from ..store.folder import Folder
from ..store.votes import BlindVote

ROUND = 20  # pairs between two looks at the result, which would otherwise give each away

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class RoundResult:
    id: str
    rate: Rate


@dataclass(frozen=True)
class VoterResult:
    voter: str
    rate: Rate
    rounds: tuple[RoundResult, ...]  # oldest first; votes from files belong to none


@dataclass(frozen=True)
class BlindTest:
    job: int
    rate: Rate
    voters: tuple[VoterResult, ...]


def blind_tests(folder: Folder) -> list[BlindTest]:
    """One for each job that has been tested, newest first."""
    votes = list(_with_jobs(folder, folder.votes.blind()))
    names = folder.votes.names() if votes else {}

    def of_voter(key: str, own: list[BlindVote]) -> VoterResult:
        rounds = _grouped(own, lambda vote: vote.round).items()
        results = tuple(RoundResult(name, _rate(cast)) for name, cast in rounds if name)
        return VoterResult(names[key], _rate(own), results)

    def of_job(job: int, cast: list[BlindVote]) -> BlindTest:
        voters = _grouped(cast, lambda vote: vote.voter_key).items()
        return BlindTest(job, _rate(cast), tuple(of_voter(*voter) for voter in voters))

    jobs = _grouped(votes, lambda vote: vote.job or 0)
    return [of_job(job, jobs[job]) for job in sorted(jobs, reverse=True)]


def _with_jobs(folder: Folder, votes: list[BlindVote]) -> Iterator[BlindVote]:
    """Give a job to votes that name none. One form can win in several jobs, so each round's worth
    of a voter's votes goes to the first job that had all of their winners."""
    yield from (vote for vote in votes if vote.job)
    if not (unplaced := [vote for vote in votes if not vote.job]):
        return
    jobs_of: dict[str, set[int]] = {}
    for job in folder.jobs.with_winners():
        for placing in folder.jobs.winners(job):
            jobs_of.setdefault(placing.form, set()).add(job)
    for own in _grouped((v for v in unplaced if v.form in jobs_of), lambda v: v.voter_key).values():
        while own:
            jobs, count = jobs_of[own[0].form], 1
            while count < min(len(own), ROUND) and jobs & jobs_of[own[count].form]:
                jobs, count = jobs & jobs_of[own[count].form], count + 1
            yield from (vote._replace(job=min(jobs)) for vote in own[:count])
            own = own[count:]


def _rate(votes: list[BlindVote]) -> Rate:
    return Rate.of(sum(vote.won for vote in votes), len(votes))


def _grouped(
    votes: Iterable[BlindVote], key: Callable[[BlindVote], Key]
) -> dict[Key, list[BlindVote]]:
    groups: dict[Key, list[BlindVote]] = {}
    for vote in votes:
        groups.setdefault(key(vote), []).append(vote)
    return groups
