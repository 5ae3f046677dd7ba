"""Follows a record's leads until one gives a text."""

import re
from email.message import Message
from typing import NamedTuple

from harvest.metadata.description import Description
from harvest.oai.transport import Reply
from search.fulltext import leads
from search.fulltext.extraction import Content, extract
from search.fulltext.fetching import AGENT, Fetcher
from search.fulltext.leads import FILE, KINDS, Lead
from search.fulltext.problems import NoText

MOST_FETCHES = 6


class Found(NamedTuple):
    url: str
    text: str


def find_text(about: Description, fetcher: Fetcher) -> Found:
    """Raises NoText with what went wrong at each address."""
    waiting, tried, problems = leads.in_record(about), set[Lead](), dict[str, NoText]()
    while waiting and len(tried) < MOST_FETCHES:
        if (lead := waiting.pop(0)) in tried or any(each.url == lead.url and each.kind != leads.PAGE for each in tried):
            continue
        tried.add(lead)
        try:
            found = _follow(lead, fetcher)
        except NoText as problem:
            problems[lead.url] = problem
            if problem.may_pass:  # an appendix must not take the place of a text that is merely slow today
                waiting = [each for each in waiting if each.url.split("/")[2] != lead.url.split("/")[2]]
        else:
            if isinstance(found, Found):
                return found
            waiting = found + waiting
    told = " ".join(f"{url[:200]}: {problem}" for url, problem in problems.items())
    may_pass = any(problem.may_pass for problem in problems.values())
    raise NoText(told or "The record leads to no PDF, HTML or plain text file.", may_pass=may_pass)


def _follow(lead: Lead, fetcher: Fetcher) -> Found | list[Lead]:
    reply = fetcher.get(lead.url)
    header = Message()
    header["Content-Type"] = reply.headers.get("Content-Type", "application/octet-stream")
    with reply.body:
        kind = "pdf" if b"%PDF-" in reply.body.read(1024) else KINDS.get(header.get_content_type())
        if kind is None or (kind == "plain" and lead.kind not in ("plain", FILE)):
            raise NoText(f"It is {header.get_content_type()[:100]}, not a document that we can read.")
        content = extract(reply.body, kind, re.sub(r"[^\w-]", "", header.get_content_charset(""))[:40], fetcher.stop)
    # A page is the text only if it was said to be: where a PDF should be, it is a viewer, a login or an error.
    if kind == "html" and (lead.kind != "html" or content.has_login):
        if further := leads.in_page(reply.url, reply.headers.get("Link", ""), content):
            return further
        raise NoText(
            "It asks for a login." if content.has_login and lead.kind != leads.PAGE else "The page names no document."
        )
    if _forbids_indexing(reply, content):
        raise NoText("It asks not to be indexed.")
    if not any(map(str.isalpha, content.text)):
        raise NoText("The file holds no text. It may be a scan.")
    return Found(reply.url, content.text)


def _forbids_indexing(reply: Reply, content: Content) -> bool:
    rules = [rule for name, rule in content.metas if name in ("robots", AGENT.lower())]
    for rule in reply.headers.getlist("X-Robots-Tag"):
        agent = re.match(r"\s*(?!max-|unavailable_after)([\w-]+):", rule)
        if not agent or agent[1].lower() == AGENT.lower():
            rules.append(rule)
    directives = (each.strip() for rule in rules for each in rule.lower().removeprefix(f"{AGENT.lower()}:").split(","))
    return any(each in ("noindex", "none") for each in directives)
