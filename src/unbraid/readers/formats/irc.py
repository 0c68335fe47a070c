"""IRC logs, as clients, bouncers, bots and the disentanglement corpus write them."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from itertools import islice

from unbraid.chat import Kind, Message
from unbraid.readers.calendar import Calendar
from unbraid.readers.daily_logs import LogPath, distinct_names, log_of
from unbraid.readers.file import File
from unbraid.readers.format import Format, Job
from unbraid.readers.formats.irc_wording import EVENT, RENAME
from unbraid.readers.options import DateOrder, Options
from unbraid.readers.stamps import decide_order

_NICK = r"[~&@%+]?([^\s<>!]+)"
_STYLE = re.compile(r"\x03(?:\d\d?(?:,\d\d?)?)?|[\x02\x0f\x11\x16\x1d\x1e\x1f]")
_LINE = re.compile(
    r"""(?:[\w#.-]+\ (?=\d{4}-\d\d-\d\d\ [\[=]))?                # the corpus's channel
    (?:\d{4}-\d\d-\d\d\ (?====))?
    ([\[(]?                                                      # the stamp, with its
      (?:(\d{1,4}[./-]\d\d?[./-]\d{1,4}                          # date,
        |[^\W\d]{3,5}\.?\ +\d\d?|\d\d\ [^\W\d]{3})[T\ ]\[?)?
      (\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)      # dial
      (?:\ ?([AaPp])[Mm]\b)?[\])]?                               # and half of the day
    )?
    (?:[ \t]*<(?!--)\ *[~&@%+]?                                  # the speaker
      ([^\s<>!]+(?:\ [^\s<>!]+){,4})(?:![^>]*|\ *)>[ \t]?
    )?
    """,
    re.VERBOSE,
)
_ACTION = re.compile(rf"\s*(\*|===|Action:)\s+{_NICK} ?(.*)")
_TO_CHANNEL = re.compile(rf" \({_NICK}/#\S+\) ?(.*)")
_NOTICE = re.compile(r" -([^\s.:]+)- (.*)")
_WEECHAT_SPEECH = re.compile(r"\t? *[~&@%+]?([\w\[\]\\`^{|}][^\s!]*)(?:\t| +|$)(.*)")
_SYSTEM_SIGN = re.compile(r"\s*(\*\*\*|-!-|===|-->|<--|=!=|--)\s+")
_MARKER = re.compile(r"\s*(--- |\*\*\*\* |Session (Start|Time|Close|Ident):)")
_OPENINGS = ("=== ", "--- Log ", "**** ", "Session Start: ")
_WEECHAT_COLUMNS = re.compile(r"\d{4}-\d\d-\d\d [\d:.Z]+(\t.*\t| +\S+  )")
_BOT = re.compile(r"(ubott?u|ubot|FloodBot\w?|.+[-_]bot|.*[a-z]Bot|ChanServ)\d*_*")


def recognises(file: File) -> bool:
    """Most opening lines are stamped or signed as IRC's are, and some are IRC's beyond doubt."""
    lines = list(islice(filter(str.strip, _plain(file.head).split("\n")), 50))
    plausible = certain = 0
    for number, line in enumerate(lines):
        match = _LINE.match(line)
        assert match
        stamp, date, nick, rest = match[1], match[2], match[5], line[match.end() :]
        is_signed = any(sign.match(rest) for sign in (_SYSTEM_SIGN, _MARKER, _ACTION))
        is_event = not date and EVENT.match(rest.lstrip())
        if not stamp:
            certain += bool(nick and rest and match[0][-1] != ">") or line.startswith(_OPENINGS)
        elif nick or plausible == number:  # Or else a table's header may stand above.
            certain += bool(nick or is_signed or is_event or _WEECHAT_COLUMNS.match(line))
        plausible += bool(stamp or nick or is_signed)
    return certain > 0 and 2 * plausible >= len(lines)


def parse(job: Job) -> Iterator[Message]:
    people = _People()
    job.files = sorted(job.files, key=lambda file: LogPath.of(file).day or datetime.min)
    for file, name in zip(job, distinct_names(job.files), strict=True):
        path = LogPath.of(file)
        calendar = Calendar(path.day, partial(_date_order, file, job.options))
        yield from _Log(path.channel, people, calendar).parse(file, name)


def _plain(text: str) -> str:
    """Without colours, and without the no-break spaces of a log that was copied from a page."""
    return _STYLE.sub("", text).replace("\xa0", " ")


def _date_order(file: File, options: Options) -> DateOrder:
    matches = (_LINE.match(_plain(line)) for line in file.lines())
    days = (match[2] for match in matches if match and match[2])
    return options.date_order or decide_order(days, file.name)


class _People(dict[str, tuple[Kind, str | None]]):
    """The kind and `author_id` of each nick. Someone who is renamed keeps their first nick."""

    def __init__(self) -> None:
        self._first_nicks: dict[str, str] = {}
        self._spellings: dict[str, list[str]] = {}

    def __missing__(self, nick: str) -> tuple[Kind, str | None]:
        self._spellings.setdefault(nick.casefold(), []).append(nick)
        kind: Kind = "bot" if _BOT.fullmatch(nick) else "message"
        self[nick] = kind, self._first_nicks.get(nick.casefold())
        return self[nick]

    def rename(self, old: str, new: str) -> None:
        old, new = old.casefold(), new.casefold()
        self._first_nicks[new] = self._first_nicks.get(old, old)
        for nick in self._spellings.pop(new, ()):
            del self[nick]


class _Log:
    def __init__(self, channel: str, people: _People, calendar: Calendar) -> None:
        self.channel, self.people, self.calendar = channel, people, calendar
        self.events_have_own_sign = False

    def parse(self, file: File, name: str) -> Iterator[Message]:
        channel, people, calendar = self.channel, self.people, self.calendar
        latest_stamp = None
        pending: Message | None = None
        continued: list[str] = []
        for number, line in enumerate(file.lines()):
            if not line.isprintable():
                line = _plain(line)
            match = _LINE.match(line)
            assert match
            stamp, date, dial, half, nick = match.groups()
            text = line[match.end() :]
            if stamp and stamp != latest_stamp:
                calendar.read_stamp(date, dial, half)
                latest_stamp = stamp
            if not nick:
                if not line.strip():
                    continue
                if pending and stamp and text.startswith(" | "):  # The Lounge
                    continued.append(text[3:])
                    continue
                if _MARKER.match(text):
                    calendar.read_marker(text)
                    latest_stamp = None
                # The corpus, whose lines open with their channel, counts bots' notices as speech.
                if match.start(1) > 0 and (notice := _NOTICE.match(text)):
                    nick, text = notice.groups()
                    people[nick] = "bot", None
                else:
                    is_weechat = bool(date) and stamp[0] != "[" and stamp[10:11] == " "
                    nick, text = self._without_brackets(text, is_weechat)
            elif date and date[2:3] == " " and text.startswith(("+", "-")):  # dircproxy's flag
                text = text[1:]
            if pending:
                if continued:
                    pending.text, continued = "\n".join([pending.text, *continued]), []
                yield pending
            kind, person = people[nick] if nick else ("system", None)
            pending = Message(
                channel, f"{name}:{number}", nick, calendar.time, text.strip(), kind,
                author_id=person, clock=calendar.clock,
            )  # fmt: skip
        if pending:
            pending.text = "\n".join([pending.text, *continued])
            yield pending

    def _without_brackets(self, text: str, is_weechat: bool) -> tuple[str | None, str]:
        """The author, if any, and text of a line that has no `<nick>`."""
        if action := _ACTION.match(text):
            sign, nick, words = action.groups()
            wording = text[action.end(1) :].lstrip()
            is_sure = sign == "Action:" or (
                sign == "*" and (self.events_have_own_sign or is_weechat or text[:2] == "  ")
            )
            if is_sure or not EVENT.match(wording):
                return nick, words
            text = wording
        elif system := _SYSTEM_SIGN.match(text):
            self.events_have_own_sign = True
            text = text[system.end() :]
        elif speech := _TO_CHANNEL.match(text) or (is_weechat and _WEECHAT_SPEECH.match(text)):
            return speech[1], speech[2]
        if rename := RENAME.match(text.lstrip()):
            self.people.rename(*rename.groups())
        return None, text


FORMAT = Format(recognises, parse, is_ordered=True, group_of=log_of)
