"""The chat client for any OpenAI-compatible endpoint."""

from evalray.models.chat import Chat
from evalray.models.endpoint import Endpoint
from evalray.models.faults import Cause, ModelFault, PromptTooLong
from evalray.models.gate import Gate
from evalray.models.message import Message
from evalray.models.roles import Calls, Model, Models, Once, Unanswered
from evalray.models.usable import UnusableReply

__all__ = [
    "Calls",
    "Cause",
    "Chat",
    "Endpoint",
    "Gate",
    "Message",
    "Model",
    "ModelFault",
    "Models",
    "Once",
    "PromptTooLong",
    "Unanswered",
    "UnusableReply",
]
