"""What a game is: the protocols, and the view of a simultaneous game as a turn-taking one."""
