"""What IRC clients write about events. Some give actions the same sign as these."""

import re

_EVENTS = (
    r"mode/#|Now talking (on|in) |Topic (for #|\(#|is ['\"]|set by)|\.\.\[topic/|Set by |Netsplit",
    r"Disconnected|(Re)?[jJ]oined (channel )?#|Attempting to rejoin|Retrieving #|Channel #",
    r"You (are now known|have left channel|(were|have been) kicked)|Your nick is now",
    r"(Joins|Parts|Quits): |[\w.-]{1,60}\.\w+ -> [\w.-]{1,60}\.\w+\s*$",
    # Old logs of Ubuntu break nicks into several words.
    r".{1,40}? (is now known as |\[[^\s@]*@\S*\] +has |\[.{,120}\] +has (joined|left) #)",
)
_EVENTS_AFTER_NICK = (
    r"\([^\s@]*@\S*\) (has |Quit|left|joined)|Quit \(|(entered|left) the room",
    r"has (joined|left)( [#(]|\s*$)|has quit( \(| IRC|\s*$)",
    r"was kicked (by|off|from) |has kicked \S+ from #|((has )?changed the|changes) topic (to|of)",
    r"sets (mode|(ban|quiet|exempt|invite) on|channel (limit|keyword))",
    r"(gives|removes) (channel (half-)?operator status|voice|ban|quiet) (to|from|on) ",
)
EVENT = re.compile(rf"{'|'.join(_EVENTS)}|\S+ +({'|'.join(_EVENTS_AFTER_NICK)})")
RENAME = re.compile(r"(?:Nick change: )?(\S+) (?:is now known as|->) (\S+)\s*$")
