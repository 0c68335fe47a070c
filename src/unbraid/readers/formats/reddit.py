"""Reddit: Pushshift's comments and submissions, one a line. Ids keep their `t1_` or `t3_`."""

from collections.abc import Iterator

import msgspec

from unbraid.chat import Message
from unbraid.readers.format import Format, Job
from unbraid.readers.markup import unescape
from unbraid.readers.times import from_epoch

_STUBS = ("[deleted]", "[removed]")


class _Post(msgspec.Struct, gc=False):
    id: str
    created_utc: float
    author: str | None = None
    subreddit: str | None = None
    body: str | None = None
    parent_id: str | int | None = None
    link_id: str | None = None
    title: str = ""
    selftext: str | None = None


def parse(job: Job) -> Iterator[Message]:
    decode = msgspec.json.Decoder(_Post, strict=False).decode
    for file in job.files:
        for post in map(decode, filter(None, file.lines())):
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


FORMAT = Format(lambda file: '"created_utc"' in file.head.partition("\n")[0], parse)
