"""Searches over any game. Imports no concrete game."""
