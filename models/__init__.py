"""From votes to rankings, the judge, and the choice of pairs. Sees arrays only."""
