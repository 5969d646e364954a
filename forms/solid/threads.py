"""Sharing work among threads. Kernels and NumPy release the GIL, so they use a core each."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from numpy.typing import NDArray

Item = TypeVar("Item")
Result = TypeVar("Result")

_SLABS_PER_THREAD = 4  # those through a form's middle take longest
_STACK = 1 << 20  # voxels, whose temporary arrays all stay in the processor's cache


def each(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> list[Result]:
    """The results in the order of the items."""
    if threads == 1:
        return list(map(work, items))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


def in_slabs(work: Callable[[int, int], Result], count: int, threads: int) -> list[Result]:
    """`work(first, end)` over stretches of `count` layers or rows. It must not matter to the
    outcome where they are cut."""
    slabs = 1 if threads == 1 else max(min(_SLABS_PER_THREAD * threads, count), 1)
    return each(lambda k: work(count * k // slabs, count * (k + 1) // slabs), range(slabs), threads)


def in_stacks(
    work: Callable[[int, NDArray[Any]], Result], grid: NDArray[Any], threads: int, overlap: int = 0
) -> list[Result]:
    """`work(first, layers)` over stacks of a grid's layers that are small enough for NumPy to be
    quick. Neighbours share `overlap` layers. The stacks are the same for any number of threads."""
    count = _STACK // grid[0].size + 1 + 2 * overlap
    firsts = range(0, len(grid) - overlap, count)
    return each(lambda first: work(first, grid[first : first + count + overlap]), firsts, threads)
