"""The errors that the package raises on purpose. The commands print these without a traceback."""

import linecache
import numbers
import traceback

_MOST_CALLS = 5


class GameError(ValueError):
    """Bad input: the message names the cause."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows: the message, the user's own lines that led to it, and any error behind it."""
        calls = []
        for frame, number in traceback.walk_tb(self.__traceback__):
            module, code = frame.f_globals.get("__name__", ""), frame.f_code
            if module.partition(".")[0] not in ("gametheory", "IPython"):
                place = "" if module == "__main__" else f" of {code.co_filename}"
                function = "" if code.co_name == "<module>" else f", in {code.co_name}"
                calls.append(f"  line {number}{place}{function}: {linecache.getline(code.co_filename, number).strip()}")
        lines = [f"{type(self).__name__}: {self}", *getattr(self, "__notes__", ()), *calls[-_MOST_CALLS:]]
        if self.__cause__:
            lines += ["", "It was caused by:", *"".join(traceback.format_exception(self.__cause__)).splitlines()]
        return lines


class LimitError(GameError):
    """The input is past one of the stated limits."""


class IllegalMoveError(GameError):
    """A move or order that the rules do not allow."""


class SolverError(RuntimeError):
    """Another library's answer failed the check that every solution must pass."""


def whole_number(name: str, value: object, least: int, most: int | None = None) -> int:
    """`value` as an int, or an error that says what `name` may be."""
    if not isinstance(value, numbers.Integral) or isinstance(value, bool) or int(value) < least:
        raise GameError(f"{name} must be a whole number of at least {least}, not {value!r}")
    if most is not None and int(value) > most:
        raise LimitError(f"{name} is limited to {most:,}, not {int(value):,}")
    return int(value)


def checked_discount(discount: object, depth: object = None) -> float:
    if isinstance(discount, bool) or not isinstance(discount, numbers.Real) or not 0 <= float(discount) <= 1:
        raise GameError(f"discount must be a number from 0 to 1, not {discount!r}")
    if discount != 1 and depth is not None:
        raise GameError("with a discount the whole game is solved, so give no depth")
    return float(discount)


def player_number(player: object) -> int:
    if player not in (1, 2):
        raise GameError(f"a player is 1 or 2, not {player!r}")
    return 1 if player == 1 else 2
