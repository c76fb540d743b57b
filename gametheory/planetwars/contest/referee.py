"""Planet Wars as the arena referees and stores it."""

import random
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from gametheory.arena.rules import BuiltInPlayer, HomeRules, Json, Transition
from gametheory.errors import IllegalMoveError
from gametheory.planetwars.bots.roster import PLAYERS
from gametheory.planetwars.candidates.moves import Move
from gametheory.planetwars.contest.playback_format import format_playback
from gametheory.planetwars.maps.files import parse, read_map
from gametheory.planetwars.maps.generator import random_map
from gametheory.planetwars.rules.position import Fleet, Orders, Plan, plan_after
from gametheory.planetwars.state import State


class _Choice(NamedTuple):
    fleets: list[Fleet]
    plan: Plan


class PlanetWarsRules(HomeRules[State, _Choice]):
    """Each player sees itself as player 1, as in the contest. A turn is recorded as both players' orders."""

    name = "Planet Wars"
    may_be_endless = False  # the position has its own last turn

    @property
    def players(self) -> Mapping[str, BuiltInPlayer]:
        return PLAYERS

    def covers(self, start: object) -> bool:
        return isinstance(start, State)

    def turns_before(self, start: State) -> int:
        return start.turn

    def movers(self, position: State) -> tuple[int, ...]:
        return () if position.is_over else (1, 2)

    def view(self, position: State, player: int) -> tuple[State, int]:
        return position if player == 1 else position.swapped(), 1

    def as_played(self, move: object) -> object:
        return list(move) if isinstance(move, Move) and not move.kept else move

    def accept(self, position: State, player: int, move: object) -> _Choice:
        if not isinstance(move, Iterable):
            raise IllegalMoveError(f"it returned {move!r}, not a list of orders")
        return _Choice(position.fleets_for(player, move), plan_after(move))

    def advance(self, position: State, choices: Sequence[_Choice], dice: random.Random) -> Transition[State]:
        first, second = choices
        orders = [[(fleet.source, fleet.target, fleet.ships) for fleet in choice.fleets] for choice in choices]
        return Transition(position.launch(first.fleets + second.fleets, (first.plan, second.plan)), orders, 0.0)

    def lead(self, position: State) -> float:
        if position.winner is None:
            return position.total_ships(1) - position.total_ships(2)
        return (0, 1, -1)[position.winner]

    def moves_in(self, position: State, record: Sequence[Orders]) -> dict[int, Orders]:
        return dict(enumerate(record, 1))

    def follow(self, position: State, record: Sequence[Orders]) -> State:
        return position.step(*record)

    def describe(self, position: State, move: Orders) -> str:
        return ", ".join(f"{ships} from {source} to {target}" for source, target, ships in move) or "waits"

    def to_json(self, start: State) -> dict[str, Json]:
        return {"map": start.to_text(), "turn": start.turn, "last_turn": start.last_turn}

    def from_json(self, stored: dict[str, Json]) -> State | None:
        if "map" not in stored:
            return None
        return parse(stored["map"], turn=stored["turn"], last_turn=stored["last_turn"])

    def to_playback(self, positions: Sequence[State], winner: int | None) -> str:
        return format_playback(positions, winner)

    def random_start(self, seed: int) -> State:
        return random_map(seed)

    def read_starts(self, path: str | PathLike[str]) -> list[State]:
        files = sorted(Path(path).glob("*.txt")) if Path(path).is_dir() else [Path(path)]
        return [read_map(file) for file in files]
