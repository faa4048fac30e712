"""An import: read, live branch, last turns, mode, redaction, budget, repair, write, pointer."""
