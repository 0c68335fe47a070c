"""How fast each reader is, and how its time and memory grow.

    python benchmarks/reading.py [--messages 1000000] [FORMAT ...]

Writes an invented export in each format, laid out as its exporter does, and reads it in a fresh
process at a tenth of the size and in full. Times are CPU seconds.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from unbraid.outputs.batches import batches

SENTENCE = "does anyone know why the kiln stops at cone six when the lid is shut tight today"
PICTURE = "https://example.org/avatars/0123456789abcdef0123456789abcdef.png?size=512"
SLACK_DAYS = "slack-days"  # A folder with a file for each day, of ten messages.
MEASURE = """
import sys, time, unbraid
start = time.process_time()
count = sum(1 for _ in unbraid.read(sys.argv[1]))
status = open("/proc/self/status").read()
print(count, time.process_time() - start, status.partition("VmHWM:")[2].split()[0])
"""


class Post(NamedTuple):
    id: int
    user: int
    name: str
    epoch: int
    iso: str
    text: str
    parent: int | None


def posts(count: int) -> Iterator[Post]:
    for id in range(1, count + 1):
        user, epoch = id * 7 % 53, 1_700_000_000 + 7 * id
        iso = datetime.fromtimestamp(epoch, UTC).isoformat()[:19]
        text = " ".join(SENTENCE.split()[id % 5 : 7 + id % 11])
        yield Post(id, user, f"person{user}", epoch, iso, text, id - 3 if id % 5 == 0 else None)


def lines(records: Iterable[Any]) -> Iterator[str]:
    return (msgspec.json.encode(record).decode() + "\n" for record in records)


def document(header: dict[str, Any], key: str, records: Iterable[Any]) -> Iterator[str]:
    """An indented object with a list under `key`, or with no key a bare list."""
    yield json.dumps(header | {key: []}, indent=2).removesuffix("]\n}") if key else "["
    for number, record in enumerate(records):
        text = msgspec.json.format(msgspec.json.encode(record)).decode()
        yield ("," if number else "") + f"\n{text}".replace("\n", "\n    ")
    yield "\n  ]\n}" if key else "\n]"


def discord(p: Post) -> dict[str, Any]:
    author = {"id": str(p.user), "name": p.name, "discriminator": "0000", "nickname": p.name}
    author |= {"color": None, "isBot": False, "roles": [], "avatarUrl": PICTURE}
    post = {"id": str(p.id), "type": "Default", "timestamp": f"{p.iso}.123+01:00"}
    post |= {"timestampEdited": None, "callEndedTimestamp": None, "isPinned": False}
    post |= {"content": p.text, "author": author}
    post |= {key: [] for key in ("attachments", "embeds", "stickers", "reactions", "mentions")}
    return post | (
        {"reference": {"messageId": str(p.parent), "channelId": "1"}} if p.parent else {}
    )


def telegram(p: Post) -> dict[str, Any]:
    post = {"id": p.id, "type": "message", "date": p.iso, "date_unixtime": str(p.epoch)}
    post |= {"from": p.name, "from_id": f"user{p.user}", "reply_to_message_id": p.parent}
    return post | {"text": p.text, "text_entities": [{"type": "plain", "text": p.text}]}


def slack(p: Post) -> dict[str, Any]:
    profile = {"image_72": PICTURE, "real_name": p.name, "display_name": p.name, "name": p.name}
    section = {"type": "rich_text_section", "elements": [{"type": "text", "text": p.text}]}
    post = {"type": "message", "user": f"U{p.user}", "ts": f"{p.epoch}.000100", "text": p.text}
    post |= {"user_profile": profile, "blocks": [{"type": "rich_text", "elements": [section]}]}
    return post | ({"thread_ts": f"{p.epoch - 21}.000100"} if p.parent else {})


def matrix(p: Post) -> dict[str, Any]:
    content: dict[str, Any] = {"msgtype": "m.text", "body": p.text, "m.mentions": {}}
    if p.parent:
        content["m.relates_to"] = {"m.in_reply_to": {"event_id": f"${p.parent}"}}
    event = {"type": "m.room.message", "event_id": f"${p.id}", "sender": f"@{p.name}:example.org"}
    event |= {"room_id": "!kiln:example.org", "origin_server_ts": p.epoch * 1000}
    return event | {"content": content, "unsigned": {"age": 1234}}


def teams(p: Post) -> dict[str, Any]:
    user = {"id": str(p.user), "displayName": p.name, "userIdentityType": "aadUser"}
    post = {"id": str(p.id), "etag": str(p.id), "messageType": "message", "chatId": "19:kiln"}
    post |= {"createdDateTime": f"{p.iso}.123Z", "lastModifiedDateTime": f"{p.iso}.123Z"}
    post |= dict.fromkeys(("replyToId", "deletedDateTime", "subject", "summary", "eventDetail"))
    post |= {"from": {"application": None, "device": None, "user": user}}
    post |= {"body": {"contentType": "html", "content": f"<p>{p.text}</p>"}}
    return post | {"attachments": [], "mentions": [], "reactions": []}


def zulip(p: Post) -> dict[str, Any]:
    post = {"id": p.id, "sender_id": p.user + 1, "sender_full_name": p.name, "timestamp": p.epoch}
    post |= {"subject": f"topic {p.id // 50}", "stream_id": 1, "display_recipient": "kiln"}
    return post | {"content": f"<p>{p.text}</p>", "avatar_url": PICTURE, "reactions": []}


def twitch(p: Post) -> dict[str, Any]:
    commenter = {"display_name": p.name, "_id": str(p.user), "name": p.name, "logo": PICTURE}
    body = {"body": p.text, "fragments": [{"text": p.text, "emoticon": None}], "user_badges": []}
    post = {"_id": str(p.id), "created_at": f"{p.iso}Z", "content_offset_seconds": 7 * p.id}
    return post | {"commenter": commenter, "message": body}


def youtube(p: Post) -> dict[str, Any]:
    post = {"id": str(p.id), "timestampUsec": f"{p.epoch}000000"}
    post |= {"authorName": {"simpleText": p.name}, "authorExternalChannelId": f"UC{p.user}"}
    post |= {"message": {"runs": [{"text": p.text}]}}
    post |= {"authorPhoto": {"thumbnails": [{"url": PICTURE, "width": 32, "height": 32}] * 2}}
    action = {"addChatItemAction": {"item": {"liveChatTextMessageRenderer": post}}}
    return {"replayChatItemAction": {"actions": [action]}}


def mattermost(p: Post) -> dict[str, Any]:
    post = {"team": "club", "channel": "kiln", "user": p.name, "type": "", "message": p.text}
    return {"type": "post", "post": post | {"create_at": p.epoch * 1000, "replies": None}}


def reddit(p: Post) -> dict[str, Any]:
    post = {"id": str(p.id), "author": p.name, "body": p.text, "created_utc": p.epoch}
    thread = f"t3_{p.id // 20}"
    return post | {"link_id": thread, "parent_id": thread, "subreddit": f"club{p.id // 20 % 100}"}


def convokit(p: Post) -> dict[str, Any]:
    post = {"id": str(p.id), "speaker": p.name, "conversation_id": str(p.parent or p.id)}
    return post | {"reply-to": p.parent, "timestamp": p.epoch, "text": p.text, "meta": {}}


def table(p: Post) -> dict[str, Any]:
    return {"id": p.id, "ts": p.epoch, "author": p.name, "text": p.text, "reply_to": p.parent}


def csv(header: str, line: Callable[[Post], str], chat: Iterable[Post]) -> Iterator[str]:
    yield f"{header}\n"
    yield from map(line, chat)


def day_first(p: Post) -> str:
    return f"{p.iso[8:10]}/{p.iso[5:7]}/{p.iso[:4]}, {p.iso[11:]}"


EXPORTS: dict[str, Callable[[Iterable[Post]], Iterable[str]]] = {
    "irc": lambda chat: (f"[{p.iso[11:]}] <{p.name}> {p.text}\n" for p in chat),
    "weechat": lambda chat: (f"{p.iso[:10]} {p.iso[11:]}\t{p.name}\t{p.text}\n" for p in chat),
    "whatsapp": lambda chat: (f"[{day_first(p)}] {p.name}: {p.text}\n" for p in chat),
    "jsonl": lambda chat: lines(map(table, chat)),
    "json": lambda chat: document({}, "", map(table, chat)),
    "csv": lambda chat: csv("time,user,text", lambda p: f"{p.iso},{p.name},{p.text}\n", chat),
    "csv-local-dates": lambda chat: csv(
        "time;user;text", lambda p: f"{day_first(p)};{p.name};{p.text}\n", chat
    ),
    "discord-csv": lambda chat: csv(
        "AuthorID,Author,Date,Content,Attachments,Reactions",
        lambda p: f'"{p.user}","{p.name}","{p.iso}.1230000+01:00","{p.text}","",""\n',
        chat,
    ),
    "discord": lambda chat: document(
        {"guild": {}, "channel": {"id": "1"}}, "messages", map(discord, chat)
    ),
    "telegram": lambda chat: document({"name": "Kiln"}, "messages", map(telegram, chat)),
    "slack": lambda chat: document({}, "", map(slack, chat)),
    "matrix": lambda chat: document({"room_name": "Kiln"}, "messages", map(matrix, chat)),
    "teams": lambda chat: document({}, "value", map(teams, chat)),
    "zulip": lambda chat: document({}, "messages", map(zulip, chat)),
    "twitch": lambda chat: document({"streamer": {}}, "comments", map(twitch, chat)),
    "youtube": lambda chat: lines(map(youtube, chat)),
    "mattermost": lambda chat: lines(map(mattermost, chat)),
    "reddit": lambda chat: lines(map(reddit, chat)),
    "convokit": lambda chat: lines(map(convokit, chat)),
}


def write_export(name: str, chat: Iterable[Post], path: Path) -> int:
    """Gives its size in bytes."""
    if name != SLACK_DAYS:
        with path.open("w", encoding="utf-8") as file:
            file.writelines(EXPORTS[name](chat))
        return path.stat().st_size
    size = 0
    for number, day in enumerate(batches(chat, 10)):
        folder = path / f"channel{number // 1000}"
        folder.mkdir(parents=True, exist_ok=True)
        size += write_export(
            "slack", day, folder / f"{date(2020, 1, 1) + timedelta(number % 1000)}.json"
        )
    return size


def measure(name: str, count: int) -> tuple[float, float, float]:
    """CPU seconds, peak megabytes, and the export's megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        size = write_export(name, posts(count), path := Path(folder, "export"))
        output = subprocess.check_output([sys.executable, "-c", MEASURE, path], text=True)
        found, seconds, kilobytes = map(float, output.split())
        assert found == count, f"{name}: read {found:.0f} of {count} messages"
        return seconds, kilobytes / 1e3, size / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=[*EXPORTS, SLACK_DAYS])
    parser.add_argument("--messages", type=int, default=1_000_000)
    arguments = parser.parse_args()
    print("| format | file, MB | messages a second | peak MB | ten times the size: time | memory |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in arguments.formats:
        small_seconds, small_peak, _ = measure(name, arguments.messages // 10)
        seconds, peak, size = measure(name, arguments.messages)
        print(
            f"| {name} | {size:,.0f} | {round(arguments.messages / seconds, -3):,.0f} | {peak:.0f} "
            f"| {seconds / small_seconds:.1f}× | {peak / small_peak:.1f}× |",
            flush=True,
        )


if __name__ == "__main__":
    main()
