"""Reviewing a session: rules over what it did, and other agents' opinions of its diff."""
