"""Say why a user's game cannot be compiled: the cause, the user's line, and what to write."""

import linecache
import re
from collections.abc import Collection

from gametheory.core.compiled import WHOLE_MOVES
from gametheory.core.protocols import offers
from gametheory.errors import GameError

# A phrase in the compiler's complaint or in the user's line, and what to write instead.
_ADVICE = {
    re.escape(WHOLE_MOVES): "Number the moves from 0, and look each one up in a global tuple or array.",
    "_replace": "In place of _replace, call the class with every field: {name}({fields}).",
    "In 'NamedTupleClass'|missing a required argument|Invalid use of class|parameters given": (
        "Give every field and argument, even those with defaults: {name}({fields})."
    ),
    "Cannot unify|safely cast|Cannot cast|list\\.append|Can't unify": (
        "Give every field when you make a position, and let each keep one type. Start a field at 0.0 if it will "
        "hold floats, and at False if it will hold truth values."
    ),
    "Untyped global name|reflected list|reflected set": "Keep tables in tuples or NumPy arrays, not lists or dicts.",
    "imprecise type": "For an empty list write a comprehension that keeps nothing, or use range(0).",
    "re-entrant": "Write a loop in place of recursion.",
    "Unknown attribute": "Only fields and methods can be reached through self. Keep constants in globals.",
    "generator|yield|Yield": "Write a list comprehension or a loop in place of a generator expression.",
}
_GENERAL_ADVICE = "Keep to numbers, tuples, lists of numbers, NumPy arrays and loops."


def check_fits(position: object) -> None:
    """Refuse a position or a key that the compiler cannot hold, or would silently cut down."""
    assert isinstance(position, tuple)
    _check_fields(position, type(position).__name__)
    if offers(position, "key"):
        _check_fields((position.key(),), "key()")
    if offers(position, "canonical_key"):
        _check_fields((position.canonical_key(),), "canonical_key()")


def _check_fields(position: tuple[object, ...], owner: str) -> None:
    for name, value in zip(getattr(position, "_fields", [owner] * len(position)), position, strict=True):
        if isinstance(value, tuple):
            _check_fields(value, name)
        elif isinstance(value, int) and not -(2**63) <= value < 2**63:
            raise GameError(f"a compiled game's integers have 64 bits, and {name} holds {value}")
        elif value is None or isinstance(value, str | list | dict | set | frozenset):
            raise GameError(f"a compiled game's fields are numbers or tuples of them, and {name} holds {value!r:.60}")


def explain_failure(game: object, error: Exception, files: Collection[str]) -> GameError:
    """The compiler's complaint cut down to its cause, the user's line, and what to write."""
    name, text = type(game).__name__, re.sub(r"\x1b\[[\d;]*m", "", str(error))
    innermost = text.rpartition("Failed in nopython mode pipeline")[2] if "Failed in" in text else f"\n{text}"
    reason = next((line.strip() for line in innermost.splitlines()[1:] if line.strip()), type(error).__name__)
    reason = re.sub(r" for '\w+(\.\d+)?', defined at .*", "", reason)
    if WHOLE_MOVES in text:
        reason = text[text.index(WHOLE_MOVES) :].splitlines()[0]
    # The compiler writes paths relative to the working folder.
    places = [
        (file, int(line))
        for path, line in re.findall(r'File "(.+?)", line (\d+)', innermost + text)
        for file in files
        if file.endswith(path.lstrip("./"))
    ]
    if not places:
        code = getattr(game, _blamed_method(game, text)).__code__
        places = [(code.co_filename, code.co_firstlineno)]
    file, line = places[0]
    source = linecache.getline(file, line).strip()
    advice = next((said for sign, said in _ADVICE.items() if re.search(sign, f"{reason} {source}")), _GENERAL_ADVICE)
    fields = ", ".join(getattr(game, "_fields", ()))
    return GameError(
        f"{name} cannot be compiled, at {file}, line {line}:\n    {source}\n"
        f"{re.sub(rf'{name}_[0-9]+', name, reason):.300}\n"
        f"{advice.format(name=name, fields=fields)} Or remove @gt.compiled, and it runs as plain Python."
    )


def _blamed_method(game: object, complaint: str) -> str:
    """Where no line is named, the fault is in what a method returns."""
    signs = {"moves": "enqueue", "chances": "extend", "key": "fingerprint|recall", "score": r"score\(\)"}
    found = (method for method, sign in signs.items() if hasattr(game, method) and re.search(sign, complaint))
    return next(found, "step" if hasattr(type(game), "step") else "play")
