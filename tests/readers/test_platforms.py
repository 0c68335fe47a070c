"""The traps of each JSON export that its case in cases/ does not show."""

import json
import tarfile
from pathlib import Path

CASES = Path(__file__).parent / "cases"
T = 1710579600


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_slack_markup_blocks_and_history(write, tmp_path, fields, notices):
    def post(second, **more):
        return {"type": "message", "user": "U1", "ts": f"{T + second}.000100"} | more

    rich = [{"type": "user", "user_id": "U1"}, {"type": "text", "text": " a <b>"}]
    write("top/users.json", [{"id": "U1", "name": "o", "profile": {"real_name": "Odile B"}}])
    write("top/channels.json", [{"id": "C1", "name": "kiln"}])
    posts = [
        post(0, text="<!here> <#C1> <https://example.org|site> &lt;@U1&gt; <@W9|pia>"),
        post(1, thread_ts=f"{T}.000100", blocks=[{"elements": [{"elements": rich}]}]),
        post(2, subtype="message_changed", text="old"),
        post(3, subtype="file_comment", user=None, comment={"user": "U1", "comment": "nice"}),
    ]
    write("top/kiln/2024-03-16.json", posts)
    assert fields(tmp_path, "author text thread mentions") == [
        ("Odile B", "@here #kiln site <@U1> @pia", f"{T}.000100", ("W9",)),
        ("Odile B", "@Odile B a <b>", f"{T}.000100", ("U1",)),
        ("Odile B", "nice", None, ()),
    ]
    assert "1 edits" in notices.text


def test_a_page_of_slacks_api(write, fields):
    root = {"type": "message", "user": "U1", "ts": f"{T}.1", "text": "hot?"}
    reply = root | {"ts": f"{T}.2", "thread_ts": root["ts"], "text": "<@U1> &amp; dry"}
    assert fields(write("kiln.json", {"ok": True, "messages": [reply, root]}), "text thread") == [
        ("hot?", root["ts"]),
        ("@U1 & dry", root["ts"]),
    ]


def test_slack_workspaces_stay_apart(write, tmp_path, fields):
    for number in (1, 2):
        write(f"{number}/channels.json", [{"id": f"C{number}", "name": "general"}])
        write(f"{number}/general/2024-03-16.json", [{"type": "message", "ts": f"{T}.{number}"}])
    assert fields(tmp_path, "channel") == ["general", "general (2)"]


def test_discord_parts_references_and_mentions(write, tmp_path, fields):
    wren = {"id": "9", "name": "wren", "nickname": "Wren B"}

    def part(name, *posts):
        stamp = "2024-03-16T09:00:0{}+00:00".format
        posts = [
            {"timestamp": stamp(p["id"]), "author": wren, "mentions": [wren]} | p for p in posts
        ]
        write(name, {"guild": {}, "channel": {"id": "7", "name": "kiln"}, "messages": posts})

    reply = {"id": "2", "content": "yes", "reference": {"messageId": "1", "channelId": "7"}}
    forward = {"id": "3", "reference": {"type": "Forward", "messageId": "1", "channelId": "7"}}
    part("a [part 2].json", reply, forward | {"forwardedMessage": {"content": "news"}})
    part("a.json", {"id": "1", "content": "<@9> hi"}, reply)
    assert fields(tmp_path, "channel id text reply_to mentions") == [
        ("kiln", "1", "@Wren B hi", None, ("9",)),
        ("kiln", "2", "yes", "1", ()),
        ("kiln", "3", "news", None, ()),
    ]


def test_discord_replies_survive_any_order_of_keys(write, fields):
    post = {"id": "2", "timestamp": "2024-03-16T09:00:00Z", "author": {"id": "9"}}
    post |= {"reference": {"messageId": "1", "channelId": "7"}}
    export = {"messages": [post], "channel": {"id": "7"}, "guild": {}}
    assert fields(write("a.json", export), "reply_to") == ["1"]


def test_discord_csv_of_2018(write, fields):
    rows = 'odile#1234;16-Mar-24 09:05 PM;"a\nb";;\n'
    rows += "odile#1234;16-Mar-24 09:06 PM;Pinned a message.;;\n"
    path = write("kiln.csv", "Author;Date;Content;Attachments;\n" + rows)
    assert fields(path, "id author time kind") == [
        ("kiln.csv:1", "odile", "2024-03-16T21:05:00", "message"),
        ("kiln.csv:3", "odile", "2024-03-16T21:06:00", "system"),
    ]


def test_telegram_topics_are_channels_that_keep_their_label(fields):
    assert fields(CASES / "tg_forum_topics.json", "id channel thread is_topic reply_to") == [
        ("2", "Kiln Club/Glazes", "Glazes", True, None),
        ("4", "Kiln Club/Glazes", "Glazes", True, None),
        ("6", "Kiln Club/Glazes", "Glazes", True, "4"),
        ("3", "Kiln Club/Repairs", "Repairs", True, None),
        ("5", "Kiln Club/Repairs", "Repairs", True, None),
        ("7", "Kiln Club", None, False, None),
    ]


def test_telegram_unquoted_values_and_foreign_replies(write, fields):
    text = [{"type": "mention_name", "text": "Wren", "user_id": 9}, {"text": "!", "document_id": 0}]
    post = {"id": 2, "type": "message", "date_unixtime": str(T), "from_id": 8, "text": text}
    post |= {"reply_to_message_id": 1, "reply_to_peer_id": "channel6"}
    export = json.dumps({"id": 5, "messages": [{"id": 1, "type": "unsupported"}, post]}, indent=1)
    path = write("result.json", export.replace('_id": 0', '_id": (File not included.)'))
    assert fields(path, "text reply_to person mentions") == [("@Wren!", None, "user8", ("user9",))]


def test_matrix_threads_edits_and_names(write, fields):
    def event(number, sender, content, **more):
        base = {"type": "m.room.message", "event_id": f"${number}", "sender": sender}
        return base | {"origin_server_ts": T * 1000 + number, "content": content} | more

    def text(body, **relation):
        return {"msgtype": "m.text", "body": body, "m.relates_to": relation}

    def edit(body):
        return text("*", rel_type="m.replace", event_id="$1") | {"m.new_content": text(body)}

    automatic = {"is_falling_back": True, "m.in_reply_to": {"event_id": "$1"}}
    events = [
        event(1, "@o:x", text("frist")),
        event(2, "@w:x", text("in", rel_type="m.thread", event_id="$1", **automatic)),
        event(3, "@o:x", edit("first")),
        event(4, "@w:x", edit("forged")),
        event(5, "@w:x", {"msgtype": "m.image", "body": "mug.png"}),
        event(6, "@w:x", {"body": 5}),
        event(7, "@o:x", {"displayname": "Odile"}, type="m.room.member", state_key="@o:x"),
    ]
    path = write("export.json", {"room_name": "Kiln", "messages": events})
    assert fields(path, "author text reply_to thread")[:-1] == [
        ("Odile", "first", None, "$1"),
        ("@w:x", "in", None, "$1"),
        ("@w:x", "", None, None),
    ]


def test_teams_capitalised_pages_with_nested_replies(write, fields):
    def post(id, content, **more):
        body = {"ContentType": "html", "Content": content}
        sender = {"User": {"Id": "o", "DisplayName": "Odile"}}
        return {
            "Id": id,
            "CreatedDateTime": f"2024-03-16T09:00:0{id}Z",
            "From": sender,
            "Body": body,
        } | more

    mentions = [{"Id": id, "Mentioned": {"User": {"Id": "w"}}} for id in (0, 1)]
    markup = '<p><at id="0">Wren</at>&nbsp;<at id="1">B</at> <emoji alt="🙂"></emoji></p><p>hi</p>'
    root = post("1", "hot?", Replies=[post("2", markup, Mentions=mentions)])
    assert fields(write("pages.json", [{"Value": [root]}]), "text thread mentions") == [
        ("hot?", "1", ()),
        ("@Wren B 🙂\nhi", "1", ("w",)),
    ]


def test_mattermost_teams_and_old_wording(write, fields):
    def post(team, second, message):
        post = {"team": team, "channel": "town", "user": "wren", "message": message}
        return {"type": "post", "post": post | {"create_at": (T + second) * 1000}}

    user = {"type": "user", "user": {"username": "wren", "password": "secret"}}
    posts = post("a", 0, "wren joined the channel."), post("b", 1, "hi")
    path = write("old.json", lines({"type": "version", "version": 1}, user, *posts))
    assert fields(path, "channel kind") == [("town", "system"), ("town (2)", "message")]


def test_zulip_organisation_export(write, tmp_path, fields):
    def post(id, sender, subject, content):
        return {"id": id, "sender": sender, "recipient": 4, "date_sent": T + id} | {
            "subject": subject,
            "content": content,
        }

    realm = {
        "zerver_userprofile": [{"id": 1, "full_name": "Odile"}],
        "zerver_userprofile_crossrealm": [{"id": 2, "email": "notification-bot@example.org"}],
        "zerver_recipient": [{"id": 4, "type": 2, "type_id": 5}],
        "zerver_stream": [{"id": 5, "name": "kiln"}],
    }
    quote = "@_**Odile|1** [said](https://example.org/#narrow/near/1):\n```quote\nhot?\n```\n"
    posts = [post(1, 1, "Heat", "hot?"), post(2, 1, "✔ heat", quote + "@**Odile|1** yes")]
    write("org/realm.json", realm)
    write("org/messages-000001.json", {"zerver_message": [*posts, post(3, 2, "news", "moved")]})
    with tarfile.open(path := tmp_path / "org.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "org", "org")
    assert fields(path, "channel thread kind text reply_to") == [
        ("kiln/Heat", "Heat", "message", "hot?", None),
        ("kiln/Heat", "Heat", "message", "@Odile yes", "1"),
        ("kiln/news", "news", "system", "moved", None),
    ]


def test_zulip_archive_in_html(write, fields):
    content = (
        '<p><span class="user-mention silent" data-user-id="1">Odile</span> '
        '<a href="#narrow/near/1">said</a>:</p>\n<blockquote>\n<blockquote>a</blockquote>b'
        '</blockquote>\n<p><span class="user-mention" data-user-id="1">@Odile</span> 1 &lt; 2</p>'
    )
    post = {"id": 2, "sender_full_name": "Wren", "timestamp": T, "content": content}
    assert fields(write("12-kiln/too.20hot.3F.json", [post]), "channel text reply_to") == [
        ("kiln/too hot?", "@Odile 1 < 2", "1")
    ]


def test_twitch_trusts_the_offset_and_keeps_a_renewals_words(write, fields):
    body = "Wren subscribed at Tier 1. They've subscribed for 5 months! lovely vase"
    comment = {"_id": "c", "created_at": "2024-03-16T02:00:05Z", "content_offset_seconds": 5}
    comment |= {"commenter": {"display_name": "Wren", "_id": "9"}, "message": {"body": body}}
    export = {"video": {"created_at": "2024-03-16T09:00:00Z"}, "comments": [comment]}
    assert fields(write("chat.json", json.dumps(export).encode("utf-16")), "time text") == [
        ("2024-03-16T09:00:05+00:00", "lovely vase")
    ]


def test_youtube_deletions_repeats_and_a_cut_line(write, fields, notices):
    def said(id, author):
        post = {"id": id, "timestampUsec": f"{T}00000{id}", "authorExternalChannelId": author}
        return {"addChatItemAction": {"item": {"liveChatPaidMessageRenderer": post}}}

    actions = [said("1", "o"), said("1", "o"), said("2", "o"), said("3", "w")]
    actions += [{"removeChatItemAction": {"targetItemId": "2"}}]
    actions += [{"removeChatItemByAuthorAction": {"externalChannelId": "w"}}, said("4", "w")]
    text = lines(*({"replayChatItemAction": {"actions": [action]}} for action in actions))
    assert fields(write("a.live_chat.json", text + '{"replayChat'), "id") == ["1", "4"]
    assert "2 deleted" in notices.text and "1 cut short" in notices.text


def test_reddit_submissions_root_their_comments(write, tmp_path, fields):
    post = {"id": "k", "subreddit": "kiln", "author": "[deleted]", "created_utc": T}
    write("RS.ndjson", lines(post | {"title": "Wax?", "selftext": "which"}))
    write(
        "RC.ndjson",
        lines(
            post
            | {"created_utc": T + 1, "body": "soy"}
            | dict.fromkeys(("link_id", "parent_id"), "t3_k")
        ),
    )
    assert fields(tmp_path, "id text reply_to thread") == [
        ("t3_k", "Wax?\n\nwhich", None, "t3_k"),
        ("t1_k", "soy", "t3_k", "t3_k"),
    ]
    assert len(set(fields(tmp_path, "person"))) == 2


def test_old_convokit_with_counters(write, fields):
    first = {"id": "a", "user": "odile", "root": "a", "reply_to": None, "timestamp": 0, "text": "x"}
    second = first | {"id": "b", "reply_to": "a", "timestamp": 1}
    assert fields(write("kiln/utterances.json", [second, first]), "channel id time thread") == [
        ("kiln", "a", None, "a"),
        ("kiln", "b", None, "a"),
    ]
