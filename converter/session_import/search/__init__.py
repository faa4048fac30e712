"""Finding sessions: a full-text index that refreshes itself, and the queries on it."""
