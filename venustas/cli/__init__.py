"""The command line: parse, call the same operations as the Python API, and print."""

import atexit
import gc
import io
import json
import os
import signal
import sys
from collections.abc import Sequence

from numpy.linalg import LinAlgError

from ..checks import fit_failure
from ..forms.errors import VenustasError
from ..reporting.phrases import naming
from ..reporting.to_json import to_json
from ..store.database import DatabaseError
from . import commands
from .arguments import build_parser


def main(argv: Sequence[str] | None = None) -> int:
    gc.set_threshold(10_000)  # or collecting takes a tenth of the time of importing and compiling
    atexit.register(gc.freeze)  # and most of a second as it exits
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows would redirect in a local code page, which lacks many letters and spoils our CSV.
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.getfilesystemencodeerrors())
    words = sys.argv[1:] if argv is None else argv
    options = vars(build_parser().parse_args(words or ["--help"]))
    command, as_json = options.pop("command"), options.pop("json")
    if command == "serve_command":  # which prints before it blocks
        options["as_json"] = as_json
    study = options["study"] or "STUDY"

    def fail(message: object, status: int = 1) -> int:
        print("venustas: " + " ".join(naming(str(message), study).splitlines()), file=sys.stderr)
        return status

    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        value, text = getattr(commands, command)(**options)
        if value is not None:
            print(json.dumps(to_json(value)) if as_json else naming(text(), study), flush=True)
    except BrokenPipeError:  # as in `venustas list STUDY | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return fail("stopped; finished work is kept, and the same command goes on from there", 130)
    except (VenustasError, ImportError) as error:
        return fail(error)
    except LinAlgError as error:
        return fail(fit_failure(error))
    except OSError as error:
        return fail(f"{error.filename}: {error.strerror}" if error.filename else error)
    except DatabaseError as error:
        return fail(f"the study's database failed ({error}); mend that, and run the same command")
    except MemoryError:
        return fail("out of memory; close other programs, or use fewer levels or workers")
    finally:
        signal.signal(signal.SIGTERM, before)
    return 0
