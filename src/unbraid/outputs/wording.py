"""What a message's wording says that it is doing. English, but for the question marks.

Every test takes the output of `plain`.
"""

import re
from collections.abc import Container

_OPENING = 600  # Characters that are read: the rest of a long message is usually a paste.
_FIRST_WORD = re.compile(r"(@?)([^\s:,]+)[:,\s]*")
_URL = re.compile(r"https?://\S+")


def _anywhere(phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{phrases})\b")


def _whole(phrases: str) -> re.Pattern[str]:
    """Matches a message made of nothing but these phrases and punctuation."""
    return re.compile(rf"\W*+(?:(?:{phrases})\b\W*+)*+")


_ANYONE = r"(?:any|some|no) ?(?:one|body|1)"
_HELLO = (
    r"hi+|he+y+a?|hel+o+|hiya|hola|yo|howdy|greetings|good|morning|afternoon|evening|night|all"
    r"|everyone|everybody|guys|folks|people|there|again"
)
_QUESTION_MARK = re.compile(r"[?？¿؟]|(?:です|ます|ません|でしょう)か")
_SMALL_TALK = _whole(
    rf"how(?: are| r|s| is) (?:you|u|it|everyone|things)(?: all| going| doing| today)*|whats up|sup"
    rf"|(?:is |are )?(?:{_ANYONE}|you|u)(?: still| out| in)? (?:here|there|around|home|alive|awake)"
    rf"|{_HELLO}|what|huh|really|lol|ping|test"
)
_ASKS = re.compile(
    r"\b(?:how (?:do|can|to|would|could|should|does|come|i)"
    r"|(?:where|why|what|which) (?:do|can|does|is) (?:i|you|my|the)"
    rf"|(?:does|can|could|has|did|do) {_ANYONE}|{_ANYONE} (?:knows?|got|help)"
    r"|is there (?:a|some)\w*|is it possible|any (?:ideas?|way|help|suggestions?|tips|advice)"
    r"|help me|need (?:some |a little )?help|please help|wondering|question|looking for)\b"
    r"|(?:\A|[.,!] +)(?:(?:can|should|do|could) i|whats the|what are|can you|help)\b"
    r"|\A(?:is|are|does|where|why|anyone|anybody) \w+ \w"
)
_TROUBLE = _anywhere(
    r"(?:cant|cannot|can not|couldnt|unable to|wont|fails? to|failed to) \w+"
    r"|(?:doesnt|does not|dont|didnt|isnt|not|stopped|no longer) (?:seem|work|start|boot|load|show"
    r"|connect|open|detect|recogni[sz]e|respond|run|play)\w*"
    r"|problems?|trouble|issues?|errors?|crash\w*|freez\w+|hangs|stuck|fails|broken|keeps \w+ing"
    r"|trying to|i (?:want|need|would like|wanna)|id like"
)
_PLEA = _whole(
    rf"{_HELLO}|{_ANYONE}|can|could|may|does|is|i|im|you|u|please|plz|pls|help|me|with|this|that"
    r"|it|a|an|some|little|quick|small|need|have|got|having|ask|question|problem|issue|any|ideas?"
    r"|knows?|how|do|to|fix|why|here|out|thanks|something|one|answer|for|in|on|my|who|trouble"
)
_COMMAND = re.compile(r"![a-z0-9]")

_REACTION = _whole(
    rf"{_HELLO}|lol|(?:ha|he)+h?|hm+|ah+|oh+|ok|okay|k|wow|nice|cool|great|odd|weird|strange|sorry"
    r"|np|no problem|no worries|(?:youre|your|you are) welcome|welcome|yw|luck|thanks|thank you"
    r"|i see|bump|1|d|p|xd|wtf|oops|ouch|well|then|brb|wait|hold on|one sec|indeed|right"
)
_SHRUG = _anywhere(
    r"(?:no (?:idea|clue)|(?:dont|do not) (?:know|understand|use)|dunno|not sure|not familiar"
    r"|never (?:used|tried|seen|heard)|cant say|me too|(?:know|that) too|good luck|let me"
    r"|same (?:here|problem|issue|question)|i (?:have|had|am having|am facing) (?:a|that) problem)"
    r"(?!.*\b(?:but|try|fix\w*|url)\b)"
)
_HOUSEKEEPING = _anywhere(
    r"just ask|ask (?:away|your|the question|to ask|a question)|go ahead and (?:ask|state)"
    r"|(?:say|state|describe|explain) (?:your|the)|(?:your|the) (?:problem|question|issue)\W*\Z"
    r"|pastebin\w*|paste (?:the|your|it)|elaborate|(?:more|full) details?|(?:be|more) specific"
    r"|rephrase|repeat\w*|patien(?:t|ce)|your language|welcome to|know anything about"
    rf"|can {_ANYONE}|{_ANYONE} (?:knows?|help)"
)
_ENQUIRY = re.compile(
    r"(?:(?:so|and|ok|well|hm+)\W+)?(?:what|whats|which|how|why|where|who|define|(?:do|did|are|have"
    r"|can|could|were) (?:you|u)|(?:is|does|did) (?:it|that|this|the|your))\b"
)
_SUGGESTS = _anywhere(
    r"tried|try|(?:how|what) about(?! the)|why not|why dont|maybe|perhaps|looked at|checked|url"
)
_ADVISES = re.compile(
    r"\b(?:try|use|run|install|type|add|set|check|open|edit|remove|change|go to|look|see|sudo|url"
    r"|(?:you|u) (?:can|could|need|should|have to|must|want|might|may|will)|youll|because"
    r"|recommend|suggest|probably|could be|called)\b"
    r"|`| --?[a-z]|(?: |\A)~?/\w|->"
)
_SELF = re.compile(r"(?:i|im|ive|my|mine)\b(?! (?:think|believe|guess|would|use)\b)")
_VERDICT = re.compile(r"(?:yes|yeah|yep|yup|no|nope|nah|sure)\b")
_THANKS = _anywhere(r"thanks?|thanx|thankyou|thx|thnx|ty|cheers|perfect|awesome")
_SOLVED = _anywhere(
    r"that(?: one| totally| just)? (?:worked|works|fixed|solved|helped|did it|was it)"
    r"|did the (?:trick|job)|(?:works|working|worked|fixed|solved|fine|good) (?:now|again|like a)"
    r"|now (?:it works|its working)|(?:problem|issue|its|is|all) (?:solved|fixed|sorted|resolved)"
    r"|(?:fixed|solved|sorted) it|figured (?:it|that) out|got it (?:working|to work)"
    r"|what i (?:needed|was looking for)"
    r"|\A(?:\w+\W+)?(?:it )?(?:solved|fixed|works|worked)(?: great| perfectly)?(?=\W*\Z)"
)
_SUCCESS = _anywhere(r"works|worked|working|fixed|solved|got it|found it")
_RELAPSE = _anywhere(r"spoke too soon|still|(?:is|its) back|(?:broke|broken|fails|failed) again")
_DOUBT = re.compile(
    r"\b(?:not|never|nothing|none|neither|still|but|if|hope\w*|whether|before|until|only|used to"
    r"|try|(?:do|does|did|is|has|have|wo|ca)nt)\b(?! (?:mind|know|thank))|\?"
)


def plain(text: str, names: Container[str]) -> str:
    """Lower case, with no apostrophes, each link as `url`, and no address to one of `names`."""
    text = text[:_OPENING].strip().lower().replace("'", "").replace("’", "")
    if "://" in text:
        text = _URL.sub("url", text)
    first = _FIRST_WORD.match(text)
    if first and (first[1] or first[2] in names):
        return text[first.end() :]
    return text


def is_small_talk(text: str) -> bool:
    return _SMALL_TALK.fullmatch(text) is not None


def is_command(text: str) -> bool:
    """Whether it calls a bot, as `!faq` does."""
    return _COMMAND.match(text) is not None


def asks(text: str) -> bool:
    """Whether it puts a question, with or without the mark, or reports an open problem."""
    if _QUESTION_MARK.search(text) or _ASKS.search(text):
        return True
    return bool(_TROUBLE.search(text)) and not says_solved(text)


def is_plea(text: str) -> bool:
    """Whether it asks for help without saying with what, as `any ideas?` does."""
    return _PLEA.fullmatch(text) is not None


def could_answer(text: str) -> bool:
    """Whether it is more than a reaction, a shrug, or a request for details."""
    if _REACTION.fullmatch(text) or _SHRUG.search(text) or _HOUSEKEEPING.search(text):
        return False
    enquires = _ENQUIRY.match(text) or (text.endswith(("?", "？")) and not advises(text))
    return not enquires or _SUGGESTS.search(text) is not None


def advises(text: str) -> bool:
    return _ADVISES.search(text) is not None


def is_about_self(text: str) -> bool:
    return _SELF.match(text) is not None


def is_verdict(text: str) -> bool:
    """Whether it opens with a yes or a no."""
    return _VERDICT.match(text) is not None


def thanks(text: str) -> bool:
    return _THANKS.search(text) is not None


def says_solved(text: str) -> bool:
    claimed = _SOLVED.search(text) or (thanks(text) and _SUCCESS.search(text))
    return bool(claimed) and not _DOUBT.search(text)


def undoes(text: str) -> bool:
    """Whether it takes back a claim that the problem was solved."""
    return _RELAPSE.search(text) is not None
