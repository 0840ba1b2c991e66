"""The entry point of every executable: it finds the tool, runs it and turns errors into an exit status."""

import gc
import os
import signal
import sys
import warnings
from types import FrameType
from typing import NoReturn, cast

import lidtools
from lidtools.cli import registry
from lidtools.cli.flags import apply_flags, split_words
from lidtools.cli.tool import StandardOptions, Tool
from lidtools.errors import InputError, UsageError
from lidtools.io.log import ledger, log, say
from lidtools.parallel import thread_count

EXIT_USAGE, EXIT_ERROR, EXIT_CLOSED_PIPE = 1, 255, 128 + signal.SIGPIPE


def main() -> NoReturn:
    """Run the tool that this executable is named after, or with `lidtools`, the one that its first argument names."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _stop)
    # A stream that the shell closed, as by 2>&-, is None. Its stand-in is empty, refuses data or drops messages.
    sys.stdin = sys.stdin or os.fdopen(os.open(os.devnull, os.O_RDONLY))
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    # Importing makes many lasting objects and no garbage, so the collector can wait longer between rounds.
    gc.set_threshold(100_000)
    # Overflow and NaN are refused by key when they are read or written; numpy's warnings name no key.
    warnings.simplefilter("ignore", RuntimeWarning)
    name = os.path.basename(sys.argv[0])
    status = run_command([name, *sys.argv[1:]] if name in registry.tools() else sys.argv[1:])
    # Every file is closed by now. Tearing down numpy would add a fifth to a short run.
    sys.stderr.flush()
    os._exit(status)


def run_command(words: list[str]) -> int:
    """Run `tool [options] arguments` in this process, and return the exit status."""
    ledger.start("lidtools")
    try:
        status = _run_tool(words[0], words[1:]) if words and words[0] in registry.tools() else _run_suite(words)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        return EXIT_CLOSED_PIPE
    except InputError as error:
        say("ERROR", str(error))
        return EXIT_USAGE if isinstance(error, UsageError) else EXIT_ERROR
    except OSError as error:
        say("ERROR", f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return EXIT_ERROR
    except UnicodeEncodeError as error:
        say("ERROR", f"cannot write {error.object[max(error.start - 40, 0) : error.end + 40]!r} as {error.encoding}")
        return EXIT_ERROR
    except MemoryError as error:
        say("ERROR", f"out of memory. {error}")
        return EXIT_ERROR


def _run_tool(name: str, words: list[str]) -> int:
    ledger.start(name)
    tool = Tool(name)
    given, positionals = split_words(words, tool.flags)
    standard = cast(StandardOptions, apply_flags(tool.standard, given))
    if standard.version:
        print(f"{name} (lidtools) {lidtools.__version__}")
        return 0
    if standard.help or not words:
        from lidtools.cli.help import tool_help

        (sys.stdout if words else sys.stderr).write(tool_help(tool))
        return 0 if words else EXIT_USAGE
    if standard.print_args:
        import shlex

        print(shlex.join([name, *words]), file=sys.stderr)
    ledger.start(name, standard.verbose, standard.max_errors, standard.allow_empty)
    _share_cores(getattr(tool.module, "BLAS_THREADS", False))
    tool.call(given, positionals)
    if ledger.done or ledger.skipped:
        log(f"Done {ledger.done}, skipped {ledger.skipped}.")
    return 0


def _run_suite(words: list[str]) -> int:
    if words == ["--version"]:
        print(f"lidtools {lidtools.__version__}")
    elif words == ["--utils"]:
        package = os.path.dirname(os.path.abspath(lidtools.__file__))
        installed = os.path.join(package, "utils")
        print(installed if os.path.isdir(installed) else os.path.join(os.path.dirname(package), "utils"))
    elif words in ([], ["--help"], ["-h"]):
        from lidtools.cli.help import tool_list

        sys.stdout.write(tool_list())
    else:
        from difflib import get_close_matches

        guesses = [f" Did you mean {guess}?" for guess in get_close_matches(words[0], registry.tools(), 1)]
        raise UsageError(f"there is no tool '{words[0]}'.{''.join(guesses)} `lidtools` alone lists the tools.")
    return 0


def _share_cores(to_blas: bool) -> None:
    """Give the cores either to BLAS or to our own threads, never to both. BLAS reads this when numpy is imported."""
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[variable] = str(thread_count() if to_blas else 1)


def _stop(number: int, _frame: FrameType | None) -> NoReturn:
    """Unwind, so that unfinished outputs are removed."""
    raise SystemExit(128 + number)
