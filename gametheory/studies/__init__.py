"""Nash against minimax, on any game in which both players move at once."""
