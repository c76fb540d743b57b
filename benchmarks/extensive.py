"""Games with hidden information, beside OpenSpiel's sequence-form LP. Every time includes the walk of the tree."""

import contextlib
import io
import tempfile
from functools import partial

import pyspiel
from open_spiel.python.algorithms import sequence_form_lp

import gametheory as gt
from benchmarks.timing import heading, row, seconds, shown

# Whether OpenSpiel's LP is timed too. Its dense matrices for six-sided dice would take tens of gigabytes.
GAMES = {
    "kuhn_poker": True,
    "leduc_poker": True,
    "leduc_poker(suit_isomorphism=True)": True,
    "liars_dice(dice_sides=4)": True,
    "turn_based_simultaneous_game(game=goofspiel(num_cards=4,imp_info=True,points_order=descending))": True,
    "liars_dice": False,
}


def ours(game, exact=False):
    return gt.solve(gt.from_openspiel(game), exact=exact)


def theirs(game):
    with contextlib.redirect_stdout(io.StringIO()):
        return sequence_form_lp.solve_zero_sum_game(game)[0]


def refuse(game):
    with contextlib.suppress(gt.LimitError):
        ours(game)
        raise AssertionError(f"{game} was not refused")


def main():
    heading("game", "information sets", "ours", "our gap", "OpenSpiel", "times as fast", "values differ by")
    for name, with_peer in GAMES.items():
        game = pyspiel.load_game(name)
        found, taken = ours(game), seconds(partial(ours, game), 1)
        peer = ["", "", ""]
        if with_peer:
            difference, their_time = abs(theirs(game) - found.value), seconds(partial(theirs, game), 1)
            peer = [shown(their_time), f"{their_time / taken:.1f}", f"{difference:.0e}"]
        row(name, f"{len(found.row) + len(found.col):,}", shown(taken), f"{found.upper - found.lower:.0e}", *peer)

    leduc = pyspiel.load_game("leduc_poker")
    heading("job", "time")
    with tempfile.TemporaryDirectory() as folder:
        gt.write_game(gt.from_openspiel(leduc), path := f"{folder}/leduc.efg")
        jobs = {
            "Kuhn poker from its rules in Python, exactly": lambda: gt.solve(gt.games.kuhn(), exact=True),
            "the same with 12 cards": lambda: gt.solve(gt.games.kuhn(12), exact=True),
            "Leduc poker from an .efg file": lambda: gt.solve(gt.read_game(path)),
            "Leduc poker, exactly": partial(ours, leduc, exact=True),
            "the exploitability of random play in Leduc poker": partial(gt.exploitability, leduc, "random"),
            "refusing liar's dice with three dice each": partial(refuse, pyspiel.load_game("liars_dice(numdice=3)")),
        }
        for job, work in jobs.items():
            row(job, shown(seconds(work)))
