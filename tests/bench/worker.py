"""A process for each contender, frozen while it waits so that its idle threads cannot spin."""

import ctypes
import multiprocessing
import os
import signal
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Concatenate, ParamSpec, Self, TypeVar, cast
from unittest import mock

from .contenders import Contender
from .session import Session

Arguments = ParamSpec("Arguments")
Reply = TypeVar("Reply")

PR_SET_PDEATHSIG = 1


class WorkerError(Exception):
    """A request failed in the worker. The message holds its traceback."""


def _serve(contender: Contender, connection: Connection) -> None:
    # A frozen process would never notice that its parent has gone.
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    session = Session(contender)
    while True:
        request, args, kwargs = connection.recv()
        try:
            connection.send(request(session, *args, **kwargs))
        except Exception:
            connection.send(WorkerError(f"{contender.name} failed:\n{traceback.format_exc()}"))


class Worker:
    def __init__(self, contender: Contender) -> None:
        self.name = contender.name
        spawn = multiprocessing.get_context("spawn")
        self._connection, theirs = spawn.Pipe()
        self._process = spawn.Process(target=_serve, args=(contender, theirs), daemon=True)
        with mock.patch.dict(os.environ, contender.environment):
            self._process.start()
        theirs.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.kill()
        self._process.join()

    def ask(
        self,
        request: Callable[Concatenate[Session, Arguments], Reply],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Reply:
        """Runs request(session, ...) in the worker."""
        pid = cast(int, self._process.pid)
        os.kill(pid, signal.SIGCONT)
        try:
            self._connection.send((request, args, kwargs))
            reply = self._connection.recv()
        except (EOFError, ConnectionError):
            self._process.join()
            raise WorkerError(f"{self.name} died with status {self._process.exitcode}") from None
        os.kill(pid, signal.SIGSTOP)
        if isinstance(reply, WorkerError):
            raise reply
        return cast(Reply, reply)
