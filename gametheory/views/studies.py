"""The view of a study: its sentences, the scores against the exploiter, and a figure for each sweep."""

import functools

from gametheory.plot.study_figures import size_of, study
from gametheory.studies.findings import SWEEPS
from gametheory.studies.result import Study
from gametheory.views.markup import image, summary, view


@view.register
def _study(result: Study) -> str:
    table = result.table
    shown = ["evaluator", *(sweep for sweep in SWEEPS if table[sweep].nunique(dropna=False) > 1)]
    figures = (image(functools.partial(study, table, by=by), size_of(table, by), f"Results by {by}") for by in shown)
    return summary(result.blocks()) + "".join(figures)
