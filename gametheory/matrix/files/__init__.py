"""The formats in which matrix games are saved."""
