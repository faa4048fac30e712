"""Tokens spent across all sessions, and what they would cost at list prices."""
