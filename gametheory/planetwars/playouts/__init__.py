"""Score a pair of moves by playing on with a fast policy. Here the SIMD lanes hold the planets of one game.

From the top: `best_move` has the `evaluator` score a matrix of `proposals`, each cell by a `playout`.
Each turn, an `observation` turns the `timeline` into the networks' `features`. The policy then gives orders for
`captures` and `redistribution`, which it draws from `menus`, and the value `network` judges the position.
"""
