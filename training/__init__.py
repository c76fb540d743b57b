"""Fit the model that `best` plays by, from self-play alone. Run `python -m training --help`."""
