"""When a job stops: after a time, at a time of day, or after so many evaluations."""

import re
import time
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from .forms.errors import VenustasError

DEFAULT_SECONDS = 90.0
_SAME_MORNING = 4 * 3600
_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_PART = r"(\d+(?:\.\d+)?)\s*(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)\s*"


@dataclass(frozen=True)
class Budget:
    """The first limit that is reached ends the job. Limits count the whole job, resumed or not."""

    seconds: float | None = None  # of searching: sleep and pauses do not count
    evaluations: int | None = None
    deadline: float | None = None  # in seconds since the epoch
    until: str | None = None  # the deadline as a time of day

    @classmethod
    def of(
        cls, duration: str | float | None, until: str | None, evaluations: int | None
    ) -> "Budget | None":
        """From what the user gave; None if that was nothing."""
        if evaluations is not None and evaluations < 1:
            raise VenustasError(f"evaluations must be 1 or more, not {evaluations}")
        deadline = None if until is None else _next_time_of_day(until)
        budget = cls(
            None if duration is None else _seconds(duration),
            evaluations,
            deadline.timestamp() if deadline else None,
            f"{deadline:%H:%M}" if deadline else None,
        )
        return None if budget == cls() else budget

    def changed_to(
        self, given: "Budget | None", seconds: float, evaluations: int
    ) -> "Budget | None":
        """The limits of a job that has come so far; None if `given` can only mean a new job."""
        if given is None:
            return self
        # The same --until means the same morning, for some hours after it has passed.
        is_recent = self.deadline is not None and time.time() < self.deadline + _SAME_MORNING
        if given.until == self.until and is_recent:
            given = replace(given, deadline=self.deadline)
        return given if given == self or given.share_spent(seconds, evaluations) < 1 else None

    def share_spent(self, seconds: float, evaluations: int) -> float:
        shares = [
            seconds / (self.seconds or float("inf")),
            evaluations / (self.evaluations or float("inf")),
        ]
        if self.deadline is not None:
            left = self.deadline - time.time()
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
