"""`explain`: which measures predict the votes, and which weights matter to a judge."""
