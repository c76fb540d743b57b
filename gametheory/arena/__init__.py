"""Bots, whole games, matches and their statistics."""
