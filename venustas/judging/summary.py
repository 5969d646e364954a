"""Which judge is meant, and what every output that rests on it has to say."""

from collections.abc import Container
from dataclasses import dataclass

from ..forms.errors import VenustasError
from ..models.accuracy import Rate
from ..models.inputs import Input
from ..store.folder import Folder
from ..store.forms import Origin
from ..store.judges import Taste, Training

MIN_VOTES = 30  # decided ones, before they replace the starter taste
GOOD_VOTES = 300
_CAUTIONS = {
    "starter": "This judge has the built-in starter taste, which was not learnt from people.",
    "carried": "This judge carries another study's taste.",
    "votes": "What this judge found in the votes could still be chance.",
}


@dataclass(frozen=True)
class JudgeSummary:
    number: int
    training: Training
    note: str | None  # a caution with its remedy, in which STUDY stands for the study's path
    caution: str | None  # the same with no command, for pages on which the judge follows the votes


@dataclass(frozen=True)
class InputAccuracy:
    """A row of `train --compare`."""

    input: Input
    taste: Taste
    accuracy: Rate
    learnt: bool


def judge_summary(folder: Folder, number: int | None = None) -> JudgeSummary | None:
    """That judge, or the current one, or None before there is one."""
    if number is None and (number := folder.judges.current()) is None:
        return None
    training = folder.judges.training(number)
    if training.followed and number != folder.judges.current() and folder.judges.is_lost(number):
        raise VenustasError(
            f"judge {number} was a step on the way, which the pages have cleared since no job used "
            "it; leave --judge out to use the current one"
        )
    return JudgeSummary(number, training, *_notes(folder, number, training))


def required_judge(folder: Folder, number: int | None = None) -> JudgeSummary:
    summary = judge_summary(folder, number)
    if summary is None:
        raise VenustasError("this study has no judge yet; train one with `venustas train STUDY`")
    return summary


def missing_votes(folder: Folder) -> int:
    """How many more decided votes a judge needs."""
    return MIN_VOTES - folder.votes.decided(MIN_VOTES)


def learning_command(origins: Container[Origin]) -> str:
    """A study of the user's own pictures can be trained, but not run."""
    return f"`venustas {'train' if 'picture' in origins else 'run'} STUDY`"


def _notes(folder: Folder, number: int, training: Training) -> tuple[str | None, str | None]:
    caution = None if training.taste == "votes" and training.learnt else _CAUTIONS[training.taste]
    if number != (current := folder.judges.current()):
        older = f"All this rests on judge {number}, and not on the current one, judge {current}."
        return (f"{caution} {older}" if caution else older,) * 2
    if folder.judges.is_lost(number):
        lost = "This judge's file is lost."
        return f"{lost} Train another with `venustas train STUDY`.", lost
    if training.taste == "votes":
        return (caution and f"{caution} Cast more.",) * 2
    missing, command = missing_votes(folder), learning_command(folder.forms.origins())
    aim = "adapt it to these forms" if training.taste == "carried" else "teach it your own taste"
    if missing <= 0:
        how = f"type {command}, which trains on the votes that are now here"
        return f"{caution} To {aim}, {how}.", f"{caution} It has yet to learn from the new votes."
    cast = f"cast at least {missing} more vote{'s' * (missing > 1)} ({GOOD_VOTES} is a good number)"
    opening = f"{caution} To {aim}, {cast}"
    return f"{opening} with `venustas serve STUDY`, then {command}.", f"{opening}."
