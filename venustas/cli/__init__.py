"""The command line: parse, call the same functions as the Python API, and print."""

import io
import json
import os
import signal
import sqlite3
import sys
from collections.abc import Sequence

from ..forms.errors import VenustasError
from .arguments import build_parser


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows would redirect in a local code page, which lacks many letters and spoils our CSV.
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.getfilesystemencodeerrors())
    words = sys.argv[1:] if argv is None else argv
    options = vars(build_parser().parse_args(words or ["--help"]))
    command, as_json = options.pop("command"), options.pop("json")
    if command == "serve_command":  # which prints before it blocks
        options["as_json"] = as_json
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        from . import commands

        value, text = getattr(commands, command)(**options)
        if value is not None:
            print(json.dumps(value) if as_json else text(), flush=True)
    except BrokenPipeError:  # as in `venustas list STUDY | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return _fail("stopped; finished work is kept, and the same command goes on from there", 130)
    except VenustasError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except sqlite3.DatabaseError as error:
        return _fail(f"the study's database failed ({error}); mend that, and run the same command")
    except MemoryError:
        return _fail("out of memory; close other programs, or use fewer levels or workers")
    finally:
        signal.signal(signal.SIGTERM, before)
    return 0


def _fail(message: str, status: int = 1) -> int:
    print("venustas: " + " ".join(message.splitlines()), file=sys.stderr)
    return status
