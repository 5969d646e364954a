"""Keeping linear algebra on the calling thread."""

from collections.abc import Iterator
from contextlib import contextmanager

import scipy.linalg  # noqa: F401 - SciPy brings a BLAS of its own, and only loaded ones are limited
from threadpoolctl import threadpool_limits


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Also a decorator.

    BLAS's threads spin while they wait for each other, so beside a running job they make a fit
    tens of times slower. Their number also changes the last bits of results.
    """
    with threadpool_limits(1):
        yield
