"""The chat client for any OpenAI-compatible endpoint."""

from evalray.models.chat import Chat
from evalray.models.endpoint import Endpoint
from evalray.models.message import Message

__all__ = ["Chat", "Endpoint", "Message"]
