"""Bringing a session into a running chat, instead of converting it. No model is used, so all of it is repeatable."""
