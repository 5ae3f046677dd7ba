"""The words that matter more, or less, than others when titles are compared."""

from search.text import STOP_WORDS, words


def _set(text: str) -> frozenset[str]:
    return frozenset(words(text))


# Words that make another work of an otherwise equal title.
TELLING = _set("""
    erratum errata corrigendum corrigenda correction corrections retraction retracted addendum reply response
    rejoinder comment comments commentary supplement supplementary supplemental appendix annex revisited continued
    dataset slides corrigé rectificatif berichtigung korrektur erwiderung nachtrag anhang correção corrección
    withdrawn replies respond appendices annexes replication protocol translation revised index interview presentation
    solutions answers workbook exercises lösungen lösungsbuch übungsbuch arbeitsbuch 勘
    no not non without nicht ohne kein keine sans pas não sem sin senza
    niet zonder ikke inte utan ei ilman nie bez не без
    one two three four five six seven eight nine ten
    january february march april may june july august september october november december
    spring summer autumn fall winter
""")
ORDINALS = dict(
    zip(
        words("first second third fourth fifth sixth seventh eighth ninth tenth"),
        words("1st 2nd 3rd 4th 5th 6th 7th 8th 9th 10th"),
        strict=True,
    )
)
# Words that change the one beside them, so that a title cannot have lost them by mistake.
QUALIFIERS = _set("""
    north south east west northern southern eastern western central upper lower new old early late
    from against before after beyond versus vs pre post anti sub semi male female men women α β γ δ
""")
# Texts about another text, which often bear its title.
GENRES = _set("review preface foreword introduction editorial discussion rezension reseña resenha vorwort")
# Words that one catalogue adds to a title and another leaves out.
FORMS = _set("""
    abstract extended version paper poster demo demonstration tutorial panel session keynote invited talk
    preprint postprint elektronische ressource
""")
UNTELLING = (STOP_WORDS | FORMS) - QUALIFIERS
# A title of nothing but these names a kind of text, which comes again in every issue.
GENERIC = STOP_WORDS | _set("""
    editorial editorials editor editors guest chief chair chairs president message letter letters note notes column
    introduction preface foreword afterword prologue epilogue conclusion conclusions summary abstract abstracts
    book books review reviews received news announcement announcements obituary memoriam index author authors subject
    contents table front back matter cover title page issue special volume board list contributors reviewers
    acknowledgements acknowledgments references bibliography glossary appendix discussion comment commentary reply
    response erratum errata corrigendum correction untitled report annual minutes newsletter interview
    meeting agenda dean director views
    vorwort einleitung einführung geleitwort nachwort inhalt inhaltsverzeichnis rezension rezensionen impressum
    buchbesprechung buchbesprechungen jahresbericht avant propos présentation sommaire compte comptes rendu rendus
    presentación introducción prólogo reseña reseñas índice apresentação introdução prefácio resenha sumário
    editoriale introduzione prefazione recensioni pääkirjoitus esipuhe förord ledare voorwoord inleiding wstęp
    предисловие введение от редактора редакции 前言 序 编者按 卷首语 目录 后记 巻頭言 編集後記 はじめに
    передмова od redakcji úvodník önsöz editörden kata pengantar 머리말 권두언 كلمة العدد افتتاحية
""")
