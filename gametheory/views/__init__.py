"""How things show themselves in a notebook, as HTML. Colours are translucent, so any theme shows through."""

from importlib import import_module

from gametheory.views.markup import view

# The module that registers the views of each package's classes. It is imported only when one of them is shown, so
# that showing a matrix loads no game and no arena.
_MODULES = {
    "gametheory.matrix": "matrices",
    "gametheory.search": "searches",
    "gametheory.learning": "searches",
    "gametheory.extensive": "games",
    "gametheory.markov": "games",
    "gametheory.games": "games",
    "gametheory.planetwars": "planets",
    "gametheory.arena": "matches",
    "gametheory.studies": "studies",
}


def to_html(thing: object) -> str:
    for package, module in _MODULES.items():
        if any(kind.__module__.startswith(package) for kind in type(thing).__mro__):
            import_module(f"{__name__}.{module}")
    # These classes stop MathJax from reading a user's label as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">{view(thing)}</div>'
