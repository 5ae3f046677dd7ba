"""From interests in a reader's own words to a query that the search box would take."""

import re

from search.text import STOP_WORDS, words

MOST_TOPICS = 20
# Few records have every word of a long topic, so any run of this many will do.
RUN = 3

# Words that lead up to a topic: "I am interested in", "my research is about". Elsewhere they may be the topic.
_LEAD = re.compile(
    r"""^(?:
        (?:(?:i|we)\b(?:['’]\w+)?|my|our|interested(?=\s+in)|especially|mainly|mostly|also|particularly)\b
        (?:\s+(?:am|are|is|also|would|to|do|about|on|in|for|mainly|mostly|very|currently|particularly|especially
            |interested|like|love|want|care|follow|study|studying|work|working|looking|read|know|hear|learn
            |focus|focuses|main)\b
          |\s+(?:research|interests?|field|thesis|topics?)\b(?!\s+(?:data|methods?|ethics|rates?)\b))*
        |(?:new\s+|recent\s+)?(?:anything|everything|papers|articles|works|research|publications)\s+(?:on|about)\b
        |我们?(?:主要|也|很)?(?:的研究方向是|的兴趣是|对|想了解|关注|研究|喜欢)
        |\s+
    )+""",
    re.IGNORECASE | re.VERBOSE,
)
_TRAIL = re.compile(r"(?:方面)?(?:很|也)?(?:感兴趣|有兴趣)$")
_APART = re.compile(
    r"[,;!?\n，；、。！？،؛]|\.(?!\w)|\s(?:and|or|as well as|&)\s|以及|(?<=\w\w)[和与](?=\w\w)", re.IGNORECASE
)
_WORD = re.compile(r'[^\s()":*“”„«»＂]+')
_NEGATED = re.compile(
    r"\b(?:but\s+not|except|(?-i:NOT))\b|(?:^|,)\s*not\s|但是?不(?:包括|包含|含|要)|(?:^|，)不包[括含]", re.IGNORECASE
)


def topics(text: str) -> tuple[list[list[str]], list[list[str]]]:
    """The telling words of each topic that is wanted, and of each that is not."""
    wanted, unwanted = [], []
    for sentence in re.split(r"[;\n；。]|\.(?!\w)", text):
        first, *others = _NEGATED.split(sentence)
        wanted += _listed(first)
        unwanted += _listed(",".join(others))
    return wanted, unwanted


def as_query(text: str) -> str:
    """Empty if the text names no topic."""
    wanted, unwanted = topics(text)
    runs = (topic[start : start + RUN] for topic in wanted for start in range(max(1, len(topic) - RUN + 1)))
    query = " OR ".join(dict.fromkeys(map(_together, runs)))
    if query and unwanted:
        query = " NOT ".join([f"({query})", *map(_together, unwanted)])
    return query


def _listed(text: str) -> list[list[str]]:
    found = []
    for part in _APART.split(text):
        chunks = (chunk.strip("-'’/") for chunk in _WORD.findall(_TRAIL.sub("", _LEAD.sub("", part).strip())))
        # In lower case, so that none is an operator.
        found.append([chunk.lower() for place, chunk in enumerate(chunks) if _is_telling(chunk, place)])
    return [topic for topic in found if topic]


def _is_telling(chunk: str, place: int) -> bool:
    return chunk == "IT" or (chunk == "A" and place > 0) or not STOP_WORDS.issuperset(words(chunk))


def _together(topic: list[str]) -> str:
    return topic[0] if len(topic) == 1 else f"({' '.join(topic)})"
