"""Pure functions from model to model, one for each step of an import. Each counts what it loses in a tally."""
