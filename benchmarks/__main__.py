import importlib
import sys

NAMES = (
    "planets",
    "matrices",
    "searches",
    "own_games",
    "arena",
    "sampling",
    "playouts",
    "guided_search",
    "markov",
    "extensive",
    "batches",
    "learning",
    "large_games",
)

for name in sys.argv[1:] or NAMES:
    if name not in NAMES:
        sys.exit(f"there is no benchmark called {name!r}; they are {', '.join(NAMES)}")
    print(f"\n## {name}", flush=True)
    importlib.import_module(f"benchmarks.{name}").main()
