"""Training judges, scoring forms with them, and choosing the pairs that teach them most."""
