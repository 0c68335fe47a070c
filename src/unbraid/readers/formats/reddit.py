"""Reddit: Pushshift's comments and submissions, one a line. Ids keep their `t1_` or `t3_`."""

from collections.abc import Iterator

from msgspec import Struct

from unbraid.chat import Message
from unbraid.readers.file import File
from unbraid.readers.format import Format, Job
from unbraid.readers.json_stream import records
from unbraid.readers.markup import unescape
from unbraid.readers.stamps import from_epoch

_STUBS = ("[deleted]", "[removed]")


class _Post(Struct, gc=False):
    id: str
    created_utc: float
    author: str | None = None
    subreddit: str | None = None
    body: str | None = None
    parent_id: str | int | None = None
    link_id: str | None = None
    title: str = ""
    selftext: str | None = None


def recognises(file: File) -> bool:
    keys = file.json_keys
    return "created_utc" in keys and (keys >= {"body", "link_id"} or keys >= {"title", "selftext"})


def parse(job: Job) -> Iterator[Message]:
    for file in job:
        for post in records(file, _Post):
            if post.body in _STUBS:
                job.skipped["deleted"] += 1
                continue
            if post.link_id:
                id, text = f"t1_{post.id.removeprefix('t1_')}", post.body or ""
            else:
                id, text = f"t3_{post.id.removeprefix('t3_')}", post.title
                if post.selftext and post.selftext not in _STUBS:
                    text += f"\n\n{post.selftext}"
            yield Message(
                channel=post.subreddit or file.stem,
                id=id,
                author=post.author,
                time=from_epoch(post.created_utc),
                text=unescape(text),
                kind="bot" if post.author == "AutoModerator" else "message",
                reply_to=post.parent_id if isinstance(post.parent_id, str) else None,
                thread=post.link_id or id,
                author_id=id if post.author == "[deleted]" else None,  # They are many people.
            )


FORMAT = Format(recognises, parse)
