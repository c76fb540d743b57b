"""Value functions, learnt by self-play."""
