"""What a study's table shows: Nash's gains on maximin, and the same in sentences."""

import math
from collections.abc import Iterator, Mapping

import pandas as pd

from gametheory.display import listed, one_line
from gametheory.studies.design import BEST_RESPONSE, CHALLENGER, MAXIMIN, NASH, POPULATION, Score, Setting

SETTING = list(Setting._fields)
SWEEPS = SETTING[1:]
MEANINGS = {
    BEST_RESPONSE: "The best response is the strongest opponent that knows a bot's strategy, but not its dice.",
    CHALLENGER: "A challenger knows a bot's strategy, but not its dice, and searches a little way for an answer.",
    POPULATION: "The population is a fixed set of bots that know nothing of their opponent.",
}
TOO_WEAK = (
    "Nash beats its challenger, which no bot can do to the best response. So only 50% of its score counts, and a "
    "stronger challenger may leave it far less."
)
_ROUNDING = 1e-6


def by_setting(table: pd.DataFrame) -> Iterator[tuple[Setting, pd.DataFrame]]:
    for (evaluator, candidates, depth, noise), rows in table.groupby(SETTING, sort=False, dropna=False):
        yield Setting(evaluator, None if pd.isna(candidates) else int(candidates), depth, noise), rows


def scores_in(rows: pd.DataFrame) -> dict[tuple[str, str], Score]:
    """One setting's, by bot and opponent."""
    return {(row.bot, row.opponent): Score(row.score, row.low, row.high) for row in rows.itertuples()}


def opponents_in(table: pd.DataFrame) -> list[str]:
    """Those against which Nash has a gain. The exploiter is first, and maximin, which every study has, is last."""
    met = set(table["opponent"])
    return [*(each for each in (BEST_RESPONSE, CHALLENGER, POPULATION) if each in met), MAXIMIN]


def gain(scores: Mapping[tuple[str, str], Score], opponent: str) -> Score | None:
    """Nash's score less maximin's, by Newcombe's interval. It is None if the challenger has failed its control."""
    nash = scores[NASH, opponent]
    maximin = Score(0.5, 0.5, 0.5) if opponent == MAXIMIN else scores[MAXIMIN, opponent]
    if opponent == CHALLENGER:
        if maximin.high >= 0.5:
            return None
        # A copy of Nash holds it to a half, so any more shows only how weak the challenger is.
        nash = Score(min(nash.score, 0.5), min(nash.low, 0.5), min(nash.high, 0.5))
    lead = nash.score - maximin.score
    below = math.hypot(nash.score - nash.low, maximin.high - maximin.score)
    return Score(lead, lead - below, lead + math.hypot(nash.high - nash.score, maximin.score - maximin.low))


def beats_its_challenger(scores: Mapping[tuple[str, str], Score]) -> bool:
    return (NASH, CHALLENGER) in scores and scores[NASH, CHALLENGER].low > 0.5


def gains_in(table: pd.DataFrame) -> pd.DataFrame:
    lines = [
        (*setting, opponent, found.score, found.low, found.high)
        for setting, rows in by_setting(table)
        for opponent in opponents_in(table)
        if (found := gain(scores_in(rows), opponent))
    ]
    return pd.DataFrame(lines, columns=[*SETTING, "opponent", "gain", "low", "high"]).astype({"candidates": "Int64"})


def sentences(table: pd.DataFrame, gaps: Mapping[Setting, float]) -> Iterator[str]:
    """Each evaluator's first setting in full, and then how each sweep from there moves the gain against exploiters."""
    settings, opponents = {setting: scores_in(rows) for setting, rows in by_setting(table)}, opponents_in(table)
    exploiter = opponents[0]
    for evaluator in table["evaluator"].unique():
        base = next(setting for setting in settings if setting.evaluator == evaluator)
        yield " ".join(_findings(base, settings[base], opponents[:-1], gaps.get(base)))
        for sweep in SWEEPS:
            swept = [each for each in settings if each._replace(**{sweep: getattr(base, sweep)}) == base]
            if len(swept) > 1:
                gains = (f"{_points(gain(settings[each], exploiter))} with {phrase(each, sweep)}" for each in swept)
                yield f'With "{one_line(evaluator)}", the gain in points against the {exploiter} is {listed(gains)}.'


def _findings(
    setting: Setting, scores: Mapping[tuple[str, str], Score], opponents: list[str], gap: float | None
) -> Iterator[str]:
    if gap is None:
        yield f"These results are with {described(setting)}."
    elif gap:
        share = "under 1%" if gap < 0.01 else "over 99%" if 0.99 < gap < 1 else f"{gap:.0%}"
        yield f"With {described(setting)}, maximin is below minimax in {share} of the positions, and Nash mixes there."
    else:
        yield f"With {described(setting)}, no matrix has a gap between maximin and minimax, so Nash need not mix."
    for opponent in opponents:
        nash, maximin = (percent(scores[bot, opponent]) for bot in (NASH, MAXIMIN))
        if found := gain(scores, opponent):
            yield f"Against the {opponent}, Nash scores {nash} and maximin {maximin}: {_verdict(found)}."
            if opponent == CHALLENGER and beats_its_challenger(scores):
                yield TOO_WEAK
        else:
            yield (
                f"The challenger failed its control: maximin never mixes, yet scores {maximin} against it, which is "
                "not clearly under 50%. So no gain against it is reported. Try more games, or challenger=."
            )
    yield f"Head to head, Nash scores {percent(scores[NASH, MAXIMIN])}."


def _verdict(found: Score) -> str:
    if max(-found.low, found.high) < _ROUNDING:
        return "no difference"
    if found.low <= 0 <= found.high:
        return "too close to call"
    size = f"{100 * abs(found.score):.1f} points" if abs(found.score) >= 0.001 else "under a tenth of a point"
    least, most = sorted(100 * abs(end) for end in (found.low, found.high))
    interval = f" ({least:.1f} to {most:.1f})" * (found.high - found.low > _ROUNDING)
    return f"Nash {'gains' if found.score > 0 else 'loses'} {size}{interval}"


def described(setting: Setting) -> str:
    changed = (sweep for sweep in SWEEPS if getattr(setting, sweep) != Setting._field_defaults[sweep])
    return listed([f'the evaluator "{one_line(setting.evaluator)}"', *(phrase(setting, sweep) for sweep in changed)])


def phrase(setting: Setting, sweep: str) -> str:
    count = setting.candidates
    candidates = "the default candidates" if count is None else f"{count} candidate{'s' * (count > 1)}"
    return {"candidates": candidates, "depth": f"depth {setting.depth}", "noise": f"noise {setting.noise:g}"}[sweep]


def percent(found: Score) -> str:
    interval = f" ({100 * found.low:.1f} to {100 * found.high:.1f})" * (found.high - found.low > _ROUNDING)
    return f"{found.score:.1%}{interval}"


def _points(found: Score | None) -> str:
    if found is None:
        return "unknown (the control failed)"
    interval = f" ({100 * found.low:+z.1f} to {100 * found.high:+z.1f})" * (found.high - found.low > _ROUNDING)
    return f"{100 * found.score:+z.1f}{interval}"
