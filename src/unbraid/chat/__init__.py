"""The vocabulary that every other part shares. Imports nothing else of ours."""

from unbraid.chat.conversation import Conversation, conversations, spoken_conversations
from unbraid.chat.message import MESSAGE_FIELDS, ROW_FIELDS, Kind, LinkSource, Message, Row

__all__ = [
    "MESSAGE_FIELDS",
    "ROW_FIELDS",
    "Conversation",
    "Kind",
    "LinkSource",
    "Message",
    "Row",
    "conversations",
    "spoken_conversations",
]
