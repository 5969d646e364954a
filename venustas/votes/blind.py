"""The blind test's results: how often a job's winners beat library favourites, unlabelled.

Every place that shows a result takes it from here. Jobs are never pooled. A round's pairs are drawn
at random, so its votes are independent whatever the voter is like, and Wilson's interval holds.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from ..models.accuracy import Rate
from ..store.folder import Folder
from ..store.votes import BlindVote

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
    votes = folder.votes.blind()
    names = folder.votes.names() if votes else {}

    def of_voter(key: str, own: list[BlindVote]) -> VoterResult:
        rounds = _grouped(own, lambda vote: vote.round).items()
        results = tuple(RoundResult(name, _rate(cast)) for name, cast in rounds if name)
        return VoterResult(names[key], _rate(own), results)

    def of_job(job: int, cast: list[BlindVote]) -> BlindTest:
        voters = _grouped(cast, lambda vote: vote.voter_key).items()
        return BlindTest(job, _rate(cast), tuple(of_voter(*voter) for voter in voters))

    jobs = _grouped(votes, lambda vote: vote.job)
    return [of_job(job, jobs[job]) for job in sorted(jobs, reverse=True)]


def _rate(votes: list[BlindVote]) -> Rate:
    return Rate.of(sum(vote.won for vote in votes), len(votes))


def _grouped(
    votes: Iterable[BlindVote], key: Callable[[BlindVote], Key]
) -> dict[Key, list[BlindVote]]:
    groups: dict[Key, list[BlindVote]] = {}
    for vote in votes:
        groups.setdefault(key(vote), []).append(vote)
    return groups
