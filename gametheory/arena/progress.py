"""Show how far a match has got, and say what is kept if it is stopped."""

from os import PathLike
from typing import Self

from gametheory._runtime import progress


class Progress:
    """Use it in a `with` statement. It counts the games of one match, or of all the matches of a round robin."""

    def __init__(self, games: int, path: str | PathLike[str] | None, reuse: bool | None) -> None:
        self._games, self._path, self._reuse = games, path, reuse
        self._played = self._reused = 0
        self._bar = progress.progress_bar(0, total=games, unit="game", miniters=1, postfix="a first run compiles")

    def begin(self, a: str, b: str) -> None:
        self._bar.set_description(f"{a} v {b}"[:30])

    def count(self, was_stored: bool) -> None:
        """Count a game that is now in the store."""
        self._reused += was_stored
        self._played += not was_stored
        self._bar.set_postfix_str("", refresh=False)
        self._bar.update()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._bar.close()
        if isinstance(error, KeyboardInterrupt):
            progress.say(self._what_is_kept())
            # IPython shows this in place of a page of traceback.
            vars(error)["_render_traceback_"] = lambda: ["KeyboardInterrupt"]

    def _what_is_kept(self) -> str:
        stopped = f"Stopped after {self._played + self._reused:,} of {self._games:,} games"
        if self._path is None:
            return f"{stopped}. None is kept, because store=None."
        if not self._played:
            return f"Stopped before any new game had finished. Earlier games in {self._path} are kept."
        again = "again with reuse allowed" if self._reuse is False else "again"
        return f"{stopped}, kept in {self._path}. Run it {again} to go on from there."
