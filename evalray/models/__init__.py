"""The chat client for any OpenAI-compatible endpoint."""

from evalray.models.chat import Chat
from evalray.models.endpoint import Endpoint
from evalray.models.faults import Cause, ModelFault, PromptTooLong
from evalray.models.gate import Gate
from evalray.models.message import Message
from evalray.models.roles import Cached, Calls, Model, Models, Unanswered
from evalray.models.usable import UnusableReply

__all__ = [
    "Cached",
    "Calls",
    "Cause",
    "Chat",
    "Endpoint",
    "Gate",
    "Message",
    "Model",
    "ModelFault",
    "Models",
    "PromptTooLong",
    "Unanswered",
    "UnusableReply",
]
