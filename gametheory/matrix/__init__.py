"""Matrix games: solvers, theory and files. Knows no other game."""
