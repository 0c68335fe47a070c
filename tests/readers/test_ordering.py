from collections import Counter
from datetime import datetime, timedelta, timezone
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from unbraid import Message
from unbraid.readers import ordering

START = datetime(2024, 3, 16, tzinfo=timezone(timedelta(hours=1)))


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 9))), st.integers(0, 9000))
def test_spilling_gives_a_stable_sort_by_channel_and_time(posts, held_bytes):
    messages = [
        Message(channel, str(id), time=START + timedelta(0, second), mentions=("x",))
        for id, (channel, second) in enumerate(posts)
    ]
    with patch.object(ordering, "HELD_BYTES", held_bytes):
        found = list(ordering.in_order(messages, Counter()))
    channels = list(dict.fromkeys(message.channel for message in found))
    assert found == sorted(messages, key=lambda each: (channels.index(each.channel), each.time))
    starts = [min(second for name, second in posts if name == channel) for channel in channels]
    assert starts == sorted(starts)
    assert all(message.time.utcoffset() == timedelta(hours=1) for message in found)


def test_copies_are_dropped_and_other_messages_with_one_id_are_kept(fields, notices):
    records = [{"id": 1, "text": "a"}, {"id": 1, "text": "a"}, {"id": 1, "text": "b"}]
    records.append({"id": 1, "text": "a", "channel": "other", "reply_to": 1})
    assert fields(records, "id text reply_to") == [
        ("1", "a", None),
        ("1 (2)", "b", None),
        ("1", "a", None),
    ]
    assert "1 repeated" in notices.text and "suffix" in notices.text
