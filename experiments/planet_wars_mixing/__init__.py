"""Nash meets maximin in `gt.study`, from both seats on random maps, with one static 12 x 12 matrix a turn for both.
Each version changes one thing in the cells or the rules. Both bots also meet an exploiter that has rehearsed the game
against a copy of them. A game has the contest's 200 turns, but ends once a player leads by 25%, both in ships and
growth and by the evaluation. To check that rule, each version's games are also played to the end. The first games also
give positions with a gap, which are followed for a turn. No learnt weights are used.
"""

import itertools

import numpy as np
import pandas as pd

import gametheory as gt
from experiments.lab import Column
from experiments.lab.claims import estimate
from experiments.planet_wars_mixing.answers import BOTS, STAGES, leads
from experiments.planet_wars_mixing.figures import FIGURES, INCHES, draw
from experiments.planet_wars_mixing.game import Game, Version, cells
from experiments.planet_wars_mixing.rehearsal import MAXIMIN, NASH, rehearser

__all__ = ["COLUMNS", "FIGURES", "INCHES", "QUESTION", "SETTINGS", "SIZES", "draw", "measure"]

QUESTION = "Why does maximin beat Nash in Planet Wars?"
SIZES = {"games": (1000, 4, 2), "followed_games": (400, 4, 2), "turns": (200, 30, 2)}
SETTINGS = {"versions": ("none", "kept", "replies", "short"), "rehearsals": 1}
COLUMNS = {
    "lead": Column("Lead on maximin's move, in ships", "{:+z.1f}"),
    "positions": Column("Positions", "{:,}"),
    "gaps": Column("Turns with a gap in a game", "{:.1f}"),
    "drawn": Column("Drawn", "{:.0%}"),
    "stopped": Column("Ended early", "{:,}"),
    "changed": Column("Results changed", "{:,}"),
    "reversed": Column("Of those, wins that became losses", "{:,}"),
}

VERSIONS = {
    "none": ("this turn's orders alone", Version()),
    "kept": ("plans scored and kept", Version(plans="kept")),
    "replies": ("cells with next turn's replies", Version(replies=True)),
    "short": ("trips a quarter as long", Version(scale=0.25)),
}
_SEEDS_A_RUN = 1_000_000  # as in `lab.play`, so that its matches have the studies' maps


def measure(lab):
    size = lab.size
    names = [size["versions"]] if isinstance(size["versions"], str) else size["versions"]
    if unknown := set(names) - VERSIONS.keys():
        raise gt.GameError(f"there is no version {unknown.pop()!r}; there are {', '.join(VERSIONS)}")
    labels = {name: label for name, (label, _) in VERSIONS.items()}
    versions = {name: version._replace(turns=size["turns"]) for name, (_, version) in VERSIONS.items()}
    plain = versions["none"]
    scores = [lab.once(_studied, lab, versions[name]).assign(version=labels[name]) for name in names]
    scores += [_rehearsed(lab, plain, target).assign(version=labels["none"]) for target in (MAXIMIN, NASH)]
    endings = [{"version": labels[name], **lab.once(_played_on, lab, versions[name])} for name in names]
    return {
        "scores": pd.concat(scores)[["version", "bot", "opponent", "games", "score", "score_low", "score_high"]],
        "answers": lab.once(_followed, lab, plain),
        "endings": pd.DataFrame(endings),
    }


def _studied(lab, version):
    found = gt.study(
        version.start,
        evaluators={"static": None, "shared": cells},
        bots=[],
        population=[],
        challenger=False,
        games=lab.size["games"],
        limit=0,
        seed=lab.seed * _SEEDS_A_RUN,
        store=lab.store,
        workers=lab.workers,
        scheduler=lab.scheduler,
    )
    return found.table.query("bot == 'nash'").rename(columns={"low": "score_low", "high": "score_high"})


def _rehearsed(lab, version, target):
    exploiter = gt.bot(rehearser, target=target, rehearsals=lab.size["rehearsals"], name="rehearser")
    row = lab.match(target, exploiter, lab.size["games"], starts=version.start)
    return row.assign(bot="nash" if target is NASH else "maximin", opponent="rehearser")


def _replays(lab, version, games):
    match = lab.play(NASH, MAXIMIN, games, starts=version.start)
    return [(match.replay(row), seat) for row, seat in enumerate(match.games["seat"])]


def _followed(lab, version):
    """The mean leads, with a map as the sample."""
    maps = {}
    for replay, _ in _replays(lab, version, lab.size["followed_games"]):
        maps.setdefault(replay.start, {}).update(dict.fromkeys(filter(_can_be_followed, replay)))
    jobs = [(list(games),) for games in maps.values() if games]
    means, rows = lab.each(_mean_leads, jobs), []
    sample = {"maps": len(jobs), "positions": sum(len(games) for [games] in jobs)}
    for bot, stage in itertools.product(BOTS, STAGES):
        samples = [each[bot, stage] for each in means] or [np.nan]  # a few short games may have no gap
        rows.append({"bot": bot, "stage": stage, **sample, **estimate("lead", samples, -np.inf, np.inf)})
    return pd.DataFrame(rows)


def _can_be_followed(game):
    return not game.is_between_choices and game.moves(1) and game.state.turn + 1 < game.state.last_turn


def _mean_leads(games):
    table = pd.DataFrame(row for game in games for row in leads(game))
    return table.groupby(["bot", "stage"], sort=False)["lead"].mean()


def _played_on(lab, version):
    """What becomes of the results if no game is ended early."""
    table = pd.DataFrame(lab.each(_ending, _replays(lab, version, lab.size["games"])))
    means, counts = table[["gaps", "drawn"]].mean(), table[["stopped", "changed", "reversed"]].sum()
    return {"games": len(table), **means, **counts}


def _ending(replay, nashs_seat):
    version, state, _ = replay[-1]
    bots = (NASH, MAXIMIN) if nashs_seat == 1 else (MAXIMIN, NASH)
    rest = gt.play_game(*bots, Game(version._replace(decisive_lead=None), state), seed=state.turn)
    return {
        "gaps": sum(not game.is_between_choices for game in replay.positions[:-1]),
        "drawn": replay.winner == 0,
        "stopped": state.turn < version.turns and not state.is_over,
        "changed": rest.winner != replay.winner,
        "reversed": {rest.winner, replay.winner} == {1, 2},
    }
