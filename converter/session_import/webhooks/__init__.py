"""Signed messages to the URLs in the config file. With none there, nothing is sent or stored."""

from session_import.webhooks.announcing import announce_recorded, announce_review
from session_import.webhooks.outbox import Outbox

__all__ = ["Outbox", "announce_recorded", "announce_review"]
