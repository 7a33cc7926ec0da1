"""Running one function in a fresh process, with its log.

A fork server imports the libraries once, and each job is a copy of it. So a job starts in
milliseconds, and still has its own memory, threads and GPU context.
"""

import gc
import logging
import multiprocessing
import os
import sys
import threading
import time
import traceback
from collections.abc import Sequence
from multiprocessing.connection import Connection
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from shda.errors import InputError

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_context: Any = multiprocessing.get_context("spawn" if os.name == "nt" else "forkserver")


class JobFailed(Exception):
    """Its message says why."""


def preload(modules: Sequence[str]) -> None:
    """Name what the server imports before the first job. None of it may start CUDA."""
    # The server must import the very shda that planned its jobs, wherever that lies.
    os.environ.update(PYTHONPATH=os.pathsep.join(sys.path), PYTHONSAFEPATH="1")
    _context.set_forkserver_preload(["snakemake.cli", *modules])


def run(function: str, log: str, threads: int, /, *arguments: Any, **settings: Any) -> Any:
    """Call ``module:function`` in a new process, whose output goes to the file ``log``."""
    ours, theirs = _context.Pipe(duplex=False)
    call = (function, arguments, settings)
    process = _context.Process(target=_main, args=(theirs, log, threads, *call))
    process.start()
    theirs.close()
    try:
        error, result = ours.recv()
    except EOFError:
        error, result = "The job was killed, perhaps for lack of memory.", None
    process.join()
    if error:
        raise JobFailed(error)
    return result


def _main(
    reply: Connection, log: str, threads: int, function: str, arguments: Any, settings: Any
) -> None:
    # The server's many objects live until the end, so spare the collector from visiting them.
    gc.freeze()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    Path(log).parent.mkdir(parents=True, exist_ok=True)
    with Path(log).open("wb") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    logging.basicConfig(format="%(asctime)s %(message)s", force=True)
    logging.getLogger("shda").setLevel(logging.INFO)
    _limit_threads(threads)
    # A user's method may lie in the working folder.
    sys.path.insert(0, "")
    start, message, result = time.perf_counter(), "", None
    try:
        result = resolve_name(function)(*arguments, **settings)
    except (InputError, OSError, MemoryError) as error:
        message = str(error) or type(error).__name__
    except BaseException:
        message = traceback.format_exc()
    spent = f"{time.perf_counter() - start:.1f} s, {time.process_time():.1f} CPU s"
    print(f"{message or 'Done.'} ({spent})", flush=True)
    reply.send((message, result))


def _limit_threads(threads: int) -> None:
    """Libraries that are loaded later read the variables. The others have to be told."""
    from threadpoolctl import threadpool_limits

    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(threads)))
    threadpool_limits(threads)
    if "torch" in sys.modules:
        sys.modules["torch"].set_num_threads(threads)


def _end_with_parent() -> None:
    """A job that outlived a killed Snakemake would write beside the next one."""
    parent = multiprocessing.parent_process()
    if parent:
        parent.join()
        os._exit(1)
