"""When a message was written, as people read it."""

from unbraid.chat import Message


def stamp(message: Message) -> str:
    """`YYYY-MM-DD HH:MM` on the chat's own clock, `HH:MM` if it gives no date, or else empty."""
    if message.time:
        return message.time.isoformat(" ")[:16]
    if message.clock is not None:
        return "{:02}:{:02}".format(*divmod(int(message.clock // 60) % 1440, 60))
    return ""
