"""When a job stops: after a time, at a time of day, or after so many evaluations."""

import re
import time
from dataclasses import replace
from datetime import datetime, timedelta

from ..forms.errors import VenustasError
from ..options import SearchOptions
from ..store.jobs import JobProgress
from ..store.plans import Budget

DEFAULT_SECONDS = 90.0
_LONG_SECONDS, _LONG_EVALUATIONS = 29.0, 20_000
_SAME_MORNING = 4 * 3600
_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_PART = r"(\d+(?:\.\d+)?)\s*(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)\s*"


def budget_of(options: SearchOptions) -> Budget | None:
    """From what the user gave; None if that was nothing."""
    duration, until, evaluations = (
        options.get("time"),
        options.get("until"),
        options.get("evaluations"),
    )
    if evaluations is not None and evaluations < 1:
        raise VenustasError(f"evaluations must be 1 or more, not {evaluations}")
    deadline = None if until is None else _next_time_of_day(until)
    budget = Budget(
        seconds=None if duration is None else _seconds(duration),
        evaluations=evaluations,
        deadline=deadline.timestamp() if deadline else None,
        until=f"{deadline:%H:%M}" if deadline else None,
    )
    return None if budget == Budget() else budget


def continued_budget(own: Budget, given: Budget | None, progress: JobProgress) -> Budget | None:
    """The limits of a job that has come so far; None if `given` can only mean a new job."""
    if given is None:
        return own
    # The same --until means the same morning, for some hours after it has passed.
    is_recent = own.deadline is not None and time.time() < own.deadline + _SAME_MORNING
    if given.until == own.until and is_recent:
        given = replace(given, deadline=own.deadline)
    has_room = share_spent(given, progress.seconds, progress.evaluations) < 1
    return given if given == own or has_room else None


def is_long(budget: Budget) -> bool:
    """Whether it allows about half a minute of search on several cores, or more."""
    return share_spent(budget, _LONG_SECONDS, _LONG_EVALUATIONS) < 1


def share_spent(budget: Budget, seconds: float, evaluations: int) -> float:
    """From 0 to 1, by whichever limit is nearest."""
    shares = [
        seconds / (budget.seconds or float("inf")),
        evaluations / (budget.evaluations or float("inf")),
    ]
    if budget.deadline is not None:
        left = budget.deadline - time.time()
        shares.append(1.0 if left <= 0 else seconds / (seconds + left))
    return min(max(shares), 1.0)


def _seconds(duration: str | float) -> float:
    if isinstance(duration, str):
        text = duration.strip().lower()
        if not re.fullmatch(f"(?:{_PART})+", text):
            raise VenustasError(
                f"cannot read the time {duration!r}; write it like 8h, 90m or 1h30m"
            )
        duration = sum(float(amount) * _UNITS[unit[0]] for amount, unit in re.findall(_PART, text))
    if not 0 < duration < float("inf"):
        raise VenustasError("the time must be more than zero")
    return float(duration)


def _next_time_of_day(text: str) -> datetime:
    match = re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", text.strip())
    if match is None:
        raise VenustasError(f"cannot read the time of day {text!r}; write it like 07:00 or 23:30")
    now = datetime.now()
    then = now.replace(hour=int(match[1]), minute=int(match[2]), second=0, microsecond=0)
    return then if then > now else then + timedelta(days=1)
