"""A canvas on the main thread of a helper process, for threads that may not open their own.

It is a plain subprocess, as multiprocessing would run the user's script again and refuses to start
from a Dask worker. Requests and answers are pickled over its standard input and output, so it ends
when this process does.
"""

import atexit
import os
import pickle
import subprocess
import sys
from contextlib import suppress
from typing import IO, cast

import numpy as np
from numpy.typing import NDArray

from ..errors import VenustasError
from .opengl_canvas import local_canvas

# The answers get standard output to themselves, before any library can print to it.
_PROGRAM = f"""
import os, signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
answers = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)
from {__name__} import serve
serve(sys.stdin.buffer, answers)
"""


class CanvasProcess:
    """Draws as `Canvas` does. It starts on first use, and again after a failure."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def draw(
        self, positions: NDArray[np.float32], dropped: NDArray[np.intp], rows: int, columns: int
    ) -> NDArray[np.int32]:
        process = self._process or self._start()
        requests, answers = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
        try:
            pickle.dump((positions, dropped, rows, columns), requests)
            requests.flush()
            answer = pickle.load(answers)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self.close()
            raise VenustasError(
                "the process that draws with pyrender stopped; try again, or use the numba renderer"
            ) from error
        if isinstance(answer, VenustasError):
            raise answer
        return np.asarray(answer)

    def close(self) -> None:
        if self._process is not None:
            with suppress(OSError), self._process as process:  # closes the pipes, and waits
                process.kill()
            self._process = None
            atexit.unregister(self.close)

    def _start(self) -> "subprocess.Popen[bytes]":
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        atexit.register(self.close)
        return self._process


def serve(requests: IO[bytes], answers: IO[bytes]) -> None:
    """The helper's side: draw each request, until the other side hangs up."""
    with suppress(EOFError, BrokenPipeError):
        while True:
            request = pickle.load(requests)
            try:
                pickle.dump(local_canvas().draw(*request), answers)
            except VenustasError as error:
                pickle.dump(error, answers)
            answers.flush()
