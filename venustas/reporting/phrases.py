"""Sentences that the command line, the report and the pages share.

A command stands in `backticks`, and STUDY in it stands for the study's path.
"""

import os
import re
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ..judging.records import FormRecord
from ..judging.summary import JudgeSummary
from ..models.accuracy import Rate
from ..models.inputs import SEEN
from ..votes.blind import BlindTest, VoterResult

if TYPE_CHECKING:
    from ..forms.solid import SolidReport
    from ..forms.solid.sizing import RoughSize


def naming(sentence: str, study: str) -> str:
    """With the study's path in any command, quoted for this system's shell."""
    path = f".{os.sep}{study}" if study.startswith("-") else study
    quoted = subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(path)
    return re.sub(r"(`venustas [^`]*?)\bSTUDY\b", lambda match: match[1] + quoted, sentence)


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def duration_phrase(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.1f} hours"


def rate_phrase(rate: Rate, thing: str = "vote") -> str:
    if rate.share is None:
        return "not measured"
    low, high = rate.interval
    return (
        f"{rate.share:.1%} of {counted(rate.count, thing)} (95% interval {low:.0%} to {high:.0%})"
    )


def standing_phrase(form: FormRecord) -> str:
    """Percentiles cannot tell apart the forms that beat the whole library, so those get a score."""
    if form.score is None or form.percentile is None:
        return ""
    if form.percentile >= 100:
        return f"score {form.score:.2f}, above the library"
    return f"percentile {min(form.percentile, 99.9):.1f}"


def judge_phrase(judge: JudgeSummary) -> str:
    training = judge.training
    taught = {
        "starter": f"{training.simulated_votes:,} simulated votes of the starter taste"
        if training.simulated_votes
        else "model-labelled ratings"
        + f" and {counted(training.votes, 'vote')}" * (training.votes > 0),
        "carried": "another study's votes",
        "votes": f"{training.votes:,} votes"
        + (f" by {training.voter}, on top of any others'" if training.voter else ""),
    }[training.taste]
    return f"Judge {judge.number} sees {SEEN[training.input]}, and learnt from {taught}."


def accuracy_phrase(judge: JudgeSummary) -> str:
    accuracy, thing = judge.training.accuracy, "vote"
    if accuracy.share is None:
        return "Its accuracy on this study's votes is not measured."
    if judge.training.taste == "starter":
        thing = "simulated vote"
    return (
        f"On forms that were held out of its training, it predicted {rate_phrase(accuracy, thing)}."
    )


def blind_phrases(tests: Sequence[BlindTest], testable_job: int) -> list[str]:
    """A line for each tested job, and under it an indented one for each voter."""
    lines = []
    if testable_job and testable_job not in [test.job for test in tests]:
        lines.append(
            f"No blind test of job {testable_job}'s winners was taken; "
            "`venustas serve STUDY` offers one."
        )
    for test in tests:
        lines += blind_job_phrases(test)
    return lines


def blind_job_phrases(test: BlindTest) -> list[str]:
    opening = (
        f"In all rounds of the blind test, job {test.job}'s winners beat library favourites in"
    )
    return [f"{opening} {rate_phrase(test.rate)}.", *map(_voter_line, test.voters)]


def _voter_line(result: VoterResult) -> str:
    rounds = ", ".join(f"{one.rate.share:.1%} of {one.rate.count}" for one in result.rounds)
    adds_nothing = [one.rate for one in result.rounds] in ([], [result.rate])
    by_round = "" if adds_nothing else f"; round by round, {rounds}"
    return f"  {result.voter or '(unnamed)'}: {rate_phrase(result.rate)}{by_round}."


def solid_phrases(report: "SolidReport") -> list[str]:
    size = " × ".join(f"{side:.1f}" for side in report.size_mm)
    cm3 = report.volume_mm3 / 1e3
    volume = f"{cm3:.3g} cm³" if cm3 < 999 else f"{cm3 / 1e3:,.2f} litres"
    summary = (
        f"{size} mm, {volume}, {report.triangles:,} triangles; "
        f"the thinnest neck is {report.thinnest_neck_mm:.1f} mm, "
        f"and the thinnest wall {report.thinnest_wall_mm:.1f} mm."
    )
    summary += f" It weighs {_weights(report.weight_kg, '.3g')}."
    if report.capacity_mm3 is not None:
        litres = report.capacity_mm3 / 1e6
        summary += f" It holds {litres:.3g} litres." if litres else " It does not hold water."
    return [summary, *report.warnings]


def size_phrase(size: "RoughSize") -> str:
    from ..forms.solid.materials import weights_of

    shell = f"With a wall of {size.shell:g} mm, about" if size.shell else "About"
    sides = f"{size.width:,.0f} × {size.height:,.0f} mm"
    return f"{sides}. {shell} {_weights(weights_of(size.volume), '.2g')}."


def _weights(kilograms: Mapping[str, float], digits: str) -> str:
    def mass(kg: float) -> str:
        value, unit = (kg, "kg") if kg >= 1 else (1000 * kg, "g")
        return f"{float(format(value, digits)):,g} {unit}"

    return " or ".join(f"{mass(kg)} in {material}" for material, kg in kilograms.items())
