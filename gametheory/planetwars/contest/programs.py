"""An outside program as a player, over the contest's protocol."""

import contextlib
import io
import os
import re
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any

from gametheory.arena.bots import Bot
from gametheory.arena.registry import NoSuchProgramError
from gametheory.arena.rules import AnyRules, ForfeitError, Player
from gametheory.errors import GameError
from gametheory.planetwars.contest.processes import find_program, join_command, running, split_command
from gametheory.planetwars.state import State

OPENING_TURNS = 2  # these get three times as long, for a program to start up
MAX_BYTES_A_TURN = 1_000_000

_Orders = list[tuple[int, ...]]

_ORDER = re.compile(rb"\s*([-+]?\d{1,18})\s+([-+]?\d{1,18})\s+([-+]?\d{1,18})\s*")


@dataclass(frozen=True)
class Program(Bot):
    command: tuple[str, ...]
    folder: str
    seconds: float

    @contextlib.contextmanager
    def playing(self, rules: AnyRules, start: object) -> Iterator[Player[Any]]:
        with (
            running(self.command, self.folder) as process,
            contextlib.closing(Conversation(process, self.seconds)) as conversation,
        ):
            yield lambda seat: conversation.ask(seat.position)

    def settings(self) -> Mapping[str, object]:
        return {"command": self.command, "folder": self.folder, "seconds": self.seconds}

    def check(self, rules: AnyRules, start: object) -> None:
        if not isinstance(start, State):
            raise GameError(f"{self.name} is an outside program, and those play only Planet Wars")

    @property
    def calls_users_code(self) -> bool:
        return False


def program(command: str | Sequence[str], *, name: str | None = None, folder: str = ".", seconds: float = 1.0) -> Bot:
    """Make a bot of a program that speaks the contest's protocol. It is started afresh for each game, with no shell.

    Args:
        command: The command line, as a list of words, or as text with quotes around any word that holds a space.
        name: What to call the bot in results. By default, the command line.
        folder: The folder to run it in.
        seconds: Its time for a turn. It has three times as long for each of the first two.

    Returns:
        A bot for Planet Wars.

    Example:
        >>> import sys
        >>> import gametheory as gt
        >>> code = "while True: input() == 'go' and print('go', flush=True)"
        >>> idle = gt.program([sys.executable, "-c", code], name="idle")
        >>> gt.play_game(idle, "expander").winner
        2
    """
    try:
        words = tuple(split_command(command) if isinstance(command, str) else map(str, command))
    except ValueError as error:
        raise GameError(f"cannot read the command {command!r}: {error}") from None
    folder = os.path.abspath(folder)
    if not words or not find_program(words[0], folder):
        raise NoSuchProgramError(f"{command!r} is not a program that can be run")
    if not seconds > 0:
        raise GameError(f"seconds must be above 0, not {seconds!r}")
    return Program(name or join_command(words), words, folder, float(seconds))


class Conversation:
    """Talks to a running program without ever blocking on it.

    Threads do the waiting, because Windows cannot wait on several pipes at once. Each closes the pipes that it uses,
    since closing one that another thread is reading would block there.
    """

    def __init__(self, process: subprocess.Popen[bytes], seconds: float) -> None:
        self._process, self._seconds, self._turns, self._last_words = process, seconds, 0, b""
        self._messages: SimpleQueue[bytes] = SimpleQueue()
        self._answers: SimpleQueue[_Orders | ForfeitError] = SimpleQueue()
        self._listener = threading.Thread(target=self._listen, args=[process.stderr], daemon=True)
        self._listener.start()
        threading.Thread(target=self._talk, args=[process.stdin, process.stdout], daemon=True).start()

    def ask(self, state: State) -> _Orders:
        self._turns += 1
        seconds = self._seconds * (3 if self._turns <= OPENING_TURNS else 1)
        self._messages.put(f"{state.to_text()}go\n".encode())
        try:
            answer = self._answers.get(timeout=min(seconds, threading.TIMEOUT_MAX))
        except Empty:
            raise ForfeitError(f"it took more than {seconds:g} s") from None
        if isinstance(answer, ForfeitError):
            raise answer
        return answer

    def close(self) -> None:
        self._messages.put(b"")

    def _talk(self, sink: io.RawIOBase, source: io.RawIOBase) -> None:
        with sink, io.BufferedReader(source) as lines:
            while message := self._messages.get():
                try:
                    while message:
                        message = message[sink.write(message) :]
                    self._answers.put(_read_orders(lines))
                except ForfeitError as fault:
                    self._answers.put(fault)
                except (OSError, EOFError):
                    self._answers.put(self._exited())

    def _listen(self, errors: io.RawIOBase) -> None:
        with errors:
            while words := errors.read(65536):
                self._last_words = (self._last_words + words)[-300:]

    def _exited(self) -> ForfeitError:
        try:
            how = f"exited with status {self._process.wait(0.2)}"
        except subprocess.TimeoutExpired:
            how = "closed its input or output"
        self._listener.join(0.2)
        said = self._last_words.decode(errors="replace").strip().splitlines()
        return ForfeitError(f"it {how}" + (f", saying {said[-1][-200:]!r}" if said else ""))


def _read_orders(lines: io.BufferedIOBase) -> _Orders:
    """One turn's orders, up to its `go`."""
    orders: _Orders = []
    room = MAX_BYTES_A_TURN
    while True:
        line = lines.readline(room + 1)
        room -= len(line)
        if room < 0:
            raise ForfeitError(f"it flooded its output with over {MAX_BYTES_A_TURN:,} bytes in a turn")
        if not line.endswith(b"\n"):
            raise EOFError
        if line.strip().lower() == b"go":
            return orders
        if found := _ORDER.fullmatch(line):
            orders.append(tuple(map(int, found.groups())))
        elif line.strip():
            raise ForfeitError(f"it sent a malformed line, {line.rstrip()[:60].decode(errors='replace')!r}")
