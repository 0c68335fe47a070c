import pytest

import unbraid
from unbraid import Message
from unbraid.linking.encoding import Encoder
from unbraid.linking.mentions import REMEMBERED, code

SPEAKERS = [
    "Xavier_99",
    "help",
    "Mary Ann Lee",
    "Mary",
    "田中",
    "Ёжик",
    "bob|away",
    "zork1",
    "zork2",
]


def mentioned(*messages):
    stretch = Encoder(unbraid.load_model("fast").lexicon, 100, 0).encode(messages)
    return [person for person in stretch.mentions[-1].tolist() if person]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Xavier_99: try again", ["Xavier_99"]),
        ("XAVIER_99, try again", ["Xavier_99"]),
        ("xavier99:try again", ["Xavier_99"]),
        ("xavi try again", ["Xavier_99"]),
        ("xaveir_99: try again", ["Xavier_99"]),
        ("thanks xavier!", ["Xavier_99"]),
        ("as xavier_99 said to bob|away, no", ["Xavier_99", "bob|away"]),
        ("can you help me", []),
        ("help: what is it", ["help"]),
        ("zork, which of you?", []),
        ("hello @Mary Ann Lee how are you", ["Mary Ann Lee"]),
        ("hello @Mary how are you", ["Mary"]),
        ("ありがとう@田中さん、助かりました", ["田中"]),
        ("ёжик, привет", ["Ёжик"]),
        ("write to someone@mary.example", []),
        ("@stranger are you there?", ["stranger"]),
        ("asker: talking to myself", []),
    ],
)
def test_who_is_mentioned(text, names):
    earlier = [Message(author=name, text="hi") for name in [*SPEAKERS, "asker"]]
    assert mentioned(*earlier, Message(author="asker", text=text)) == [
        code(name.casefold()) for name in names
    ]


def test_a_platform_id_tells_namesakes_apart():
    earlier = [Message(author="Sam", author_id=each, text="hi") for each in ("U1", "U2")]
    assert mentioned(*earlier, Message(author="Jo", text="@Sam hi", mentions=("U1",))) == [
        code("U1")
    ]


def test_a_name_is_forgotten_at_the_stated_distance():
    def after(gap):
        filler = [Message(author="other", text="hm")] * gap
        return mentioned(Message(author="xavier", text="hi"), *filler, Message(text="hi xavier"))

    assert (after(REMEMBERED - 1), after(REMEMBERED)) == ([code("xavier")], [])
