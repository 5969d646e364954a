"""A job's plan: what the user asked for, and all that the job pins so that it can be resumed."""

from dataclasses import dataclass

from .documents import Document

Weights = list[list[list[float]]]  # (sets, levels, weights)


@dataclass(frozen=True)
class Budget:
    """The first limit that is reached ends the job. Limits count the whole job, resumed or not."""

    seconds: float | None = None  # of searching: sleep, pauses and waits for workers do not count
    evaluations: int | None = None
    deadline: float | None = None  # in seconds since the epoch
    until: str | None = None  # the deadline as a time of day


@dataclass(frozen=True)
class Steering:
    """The choices that make one job differ from another."""

    start: str | None = None  # a form's id
    hold: tuple[str, ...] = ()
    require: tuple[str, ...] = ()
    size: float | None = None  # millimetres, for physical rules
    like: str | None = None  # the picture at a quarter of the view's size, in hexadecimal
    like_share: float = 0.8
    around: tuple[str, ...] = ()  # the starred forms, when search is to find more like them
    blend: str | None = None  # the form to cross with `start`

    @property
    def forms(self) -> tuple[str, ...]:
        """Those that search starts from; none if it is free to choose."""
        return self.around or tuple(filter(None, (self.start, self.blend)))

    @property
    def is_narrow(self) -> bool:
        return bool(self.require or self.like)


@dataclass(frozen=True)
class Start:
    form: str
    point: list[int]  # its bytes in the plan's ranges


@dataclass(frozen=True)
class Plan:
    judge: int
    steering: Steering
    budget: Budget
    seed: tuple[int, ...]
    climbs: int
    low: Weights  # the ranges, which study.toml may have left behind since
    high: Weights
    starts: tuple[Start, ...]  # best first
    sample: tuple[str, ...]  # library forms that give rules and likeness their scale
    uncertainty_floor: float = 0.0
    effects: list[float] | None = None  # of each byte, measured when the job first runs
    # Any ornament's low ends, high ends and absent shares, each (sets, controls).
    dials: list[list[list[float]]] | None = None
    has_atlas: bool = False


PLAN = Document("a job's plan", Plan, 2)
