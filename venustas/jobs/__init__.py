"""Searches that survive: from a request to a plan, a running job and its winners."""
