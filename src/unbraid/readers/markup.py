"""Platforms' markup to plain text."""


def unescape(text: str) -> str:
    """Undo the three escapes of Slack and Reddit. Any other entity was typed."""
    if "&" not in text:
        return text
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
