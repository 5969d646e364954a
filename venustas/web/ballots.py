"""Storing the votes of many voters at once."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from ..store.folder import Folder
from ..store.votes import Round, Vote

_Ballot = tuple[Vote, Round | None]


class BallotBox:
    """Votes that arrive during one write to disk share the next, so a crowd waits for two at most.

    It has a thread to itself, so that votes never queue behind pictures.
    """

    def __init__(self, folder: Folder) -> None:
        self._folder, self._thread = folder, ThreadPoolExecutor(1, "ballots")
        self._waiting: list[tuple[_Ballot, asyncio.Future[None]]] = []
        self._writing: asyncio.Task[None] | None = None

    async def cast(self, vote: Vote, round: Round | None) -> None:
        """Returns once the vote is on disk."""
        stored = asyncio.get_running_loop().create_future()
        self._waiting.append(((vote, round), stored))
        if self._writing is None or self._writing.done():
            self._writing = asyncio.create_task(self._write())
        await asyncio.shield(stored)

    async def _write(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, []
            try:
                await self._store(batch)
            except Exception:
                # One voter's bad vote must not fail the others'.
                for ballot, stored in batch:
                    try:
                        await self._store([(ballot, stored)])
                    except Exception as error:
                        stored.set_exception(error)

    async def _store(self, batch: list[tuple[_Ballot, asyncio.Future[None]]]) -> None:
        ballots = [ballot for ballot, _ in batch]
        await asyncio.wrap_future(self._thread.submit(self._folder.votes.add_together, ballots))
        for _, stored in batch:
            stored.set_result(None)
