"""Every route, and who is served there. Give a new route a row, and what its address needs a place in `world`."""

from typing import NamedTuple

# "manager" manages the repository in the addresses, and "neighbour" another; "reader" owns what is personal in them.
# "staff" may enter the admin, and holds no permission.
NOBODY = frozenset()
ADMINS = frozenset({"admin"})
OPERATORS = ADMINS | {"operator"}
STAFF = OPERATORS | {"staff"}
MANAGERS = OPERATORS | {"manager"}
CURATORS = ADMINS | {"curator"}
OWNER = frozenset({"reader"})
SIGNED_IN = STAFF | {"reader", "manager", "neighbour", "curator"}
ANYONE = SIGNED_IN | {"anonymous"}


class Row(NamedTuple):
    address: str
    get: frozenset
    post: frozenset
    shows_record: bool = False  # the content of {record}, while it is live


def rows(get, post, addresses, shows_record=False):
    return [Row(address, get, post, shows_record) for address in addresses.split()]


def model_admin(path, pk, *, view, add=NOBODY, change=NOBODY, delete=NOBODY):
    return [
        *rows(view, view, f"/admin/{path}/ /admin/{path}/{pk}/history/"),
        Row(f"/admin/{path}/add/", add, add),
        Row(f"/admin/{path}/{pk}/change/", view, change),
        Row(f"/admin/{path}/{pk}/delete/", delete, delete),
        Row(f"/admin/{path}/{pk}/", STAFF, STAFF),  # only redirects to the above
    ]


def all_by(who):
    return dict.fromkeys(("view", "add", "change", "delete"), who)


PORTAL = [
    *rows(ANYONE, NOBODY, """
        / /search /search?q=reef /search?q=quokkb /search?q=reef&sort=title /search/suggest?q=quok
        /search/suggest?q=reef /search/feed.atom?q=reef /search/export.bib?q=reef /search/export.ris?q=reef
        /search/export.json?q=reef /search/export.csv?q=reef /records/{record} /records/{similar}
        /records/{record}/go/1 /records/{record}/citation.bib /records/{record}/citation.ris
        /records/{record}/original /records/{record}/original.xml /repositories/sample /collections/reefs
        /browse/subjects /browse/creators /browse/titles?starts=R
    """, shows_record=True),
    *rows(ANYONE, NOBODY, """
        /search/advanced /repositories/ /collections/ /statistics /browse/dates /browse/types /browse/languages
        /robots.txt /sitemap.xml /sitemap-pages.xml /sitemap-0.xml /readyz
    """),
    *rows(ANYONE, ANYONE, "/browse/ /language /i18n/setlang/ /colour.css /logo /healthz"),
    Row("/metrics", NOBODY, NOBODY),  # it takes a token, and no role opens it
]  # fmt: skip

PUBLISHING = [
    *(
        Row(f"/oai?{request}&metadataPrefix={prefix}", ANYONE, ANYONE, shows_record=True)
        for request in ("verb=ListRecords", "verb=GetRecord&identifier={oai}")
        for prefix in ("oai_dc", "oai_openaire", "sp_record", "mods")
    ),
    Row("/oai/?verb=ListRecords&metadataPrefix=oai_dc&set=repository:sample", ANYONE, ANYONE, shows_record=True),
    *rows(ANYONE, NOBODY, "/oai/sp_record.xsd /api /api/v1/docs /api/v1/openapi.json"),
    *rows(ANYONE, NOBODY, """
        /api/v1/search?q=reef /api/v1/records /api/v1/records?collection=reefs /api/v1/records/{record}
        /api/v1/changes /api/v1/dumps/records.jsonl.gz /api/v1/dumps/records.csv.gz
    """, shows_record=True),
    *rows(ANYONE, NOBODY, """
        /api/v1/repositories /api/v1/repositories/sample /api/v1/collections /api/v1/collections/reefs
    """),
]  # fmt: skip

ACCOUNTS = [
    *rows(ANYONE, ANYONE, """
        /accounts/login/ /accounts/logout/ /accounts/signup/ /accounts/password/reset/
        /accounts/password/reset/key/1-expired/ /accounts/oidc/institution/login/
    """),
    *rows(ANYONE, NOBODY, """
        /accounts/inactive/ /accounts/confirm-email/ /accounts/confirm-email/expired/ /accounts/password/reset/done/
        /accounts/password/reset/key/done/ /accounts/oidc/cancelled/
    """),
    Row("/accounts/oidc/institution/login/callback/?code=1&state=unknown", NOBODY, NOBODY),
    *rows(SIGNED_IN, SIGNED_IN, """
        /accounts/ /accounts/email/ /accounts/password/change/ /accounts/password/set/ /accounts/oidc/
        /accounts/export.json /accounts/delete/ /proposals/new/ /manage/
    """),
    Row("/proposals/{proposal}/", OWNER | ADMINS, OWNER | ADMINS),
    *rows(OWNER | OPERATORS, OWNER | OPERATORS, """
        /manage/reports/{proposal_validation}/ /manage/reports/{proposal_validation}/failures.csv
    """),
    *rows(MANAGERS, MANAGERS, """
        /manage/repositories/sample/ /manage/repositories/sample/quality/ /manage/repositories/sample/records/
        /manage/repositories/sample/usage/ /manage/repositories/sample/usage.csv /manage/reports/{validation}/
        /manage/reports/{validation}/failures.csv /manage/records/{record}/ /manage/records/{record}/take-down/
    """),
    Row("/manage/repositories/sample/harvest/", NOBODY, MANAGERS),
]  # fmt: skip

COMMUNITY = [
    *rows(ANYONE, NOBODY, """
        /communities/divers /communities/divers/search?q=reef /communities/divers/feed.atom /feeds/{feed_secret}.atom
    """, shows_record=True),
    Row("/communities/", ANYONE, NOBODY),
    Row("/unsubscribe/{mail_secret}", ANYONE, ANYONE),
    Row("/communities/divers/edit", CURATORS, CURATORS),
    *rows(SIGNED_IN, NOBODY, "/for-you/ /for-you/saved/ /for-you/saved.bib", shows_record=True),
    *rows(SIGNED_IN, SIGNED_IN, "/for-you/interests/ /for-you/interests/save?q=reef /for-you/alerts"),
    *rows(NOBODY, SIGNED_IN, """
        /communities/divers/join /communities/divers/leave /for-you/seen /for-you/alerts/feed
        /for-you/saved/{record}/add /for-you/saved/{record}/remove
    """),
    Row("/for-you/interests/{interest}", OWNER, NOBODY),
    Row("/for-you/interests/{interest}/edit", OWNER, OWNER),
    Row("/for-you/interests/{interest}/remove", NOBODY, OWNER),
]  # fmt: skip

OPERATING = [
    *rows(OPERATORS, OPERATORS, """
        /dashboard/ /dashboard/intervals/ /dashboard/repositories/sample/ /dashboard/what-if/
        /quality/ /quality/validate/ /quality/reports/{validation}/ /quality/reports/{validation}/failures.csv
        /quality/values/ /quality/rules/sample/ /quality/records/ /quality/records/{record}/
        /quality/records/{record}/take-down/ /quality/records/{record}/put-back/ /works/{record}/
    """),
    *rows(NOBODY, OPERATORS, """
        /dashboard/what-if/adopt/ /quality/values/map/ /quality/values/{mapping}/undo/ /quality/rules/sample/restore/
    """),
    Row("/quality/records/{record}/erase/", ADMINS, ADMINS),
]  # fmt: skip

ADMIN = [
    Row("/admin/login/", ANYONE, ANYONE),
    Row("/admin/logout/", ANYONE - STAFF, ANYONE),  # those who are not staff are only sent on
    *rows(STAFF, STAFF, "/admin/ /admin/search/?s=x /admin/password_change/"),
    *rows(STAFF, NOBODY, "/admin/password_change/done/ /admin/jsi18n/"),
    Row("/admin/autocomplete/?app_label=accounts&model_name=manager&field_name=user", ADMINS, NOBODY),
    Row("/admin/autocomplete/?app_label=accounts&model_name=manager&field_name=repository", OPERATORS, NOBODY),
    Row("/admin/harvest/", OPERATORS, OPERATORS),
    Row("/admin/auth/", ADMINS, ADMINS),
    Row("/admin/r/{community_type}/{community}/", STAFF, STAFF),  # redirects to its public page
    Row("/admin/nothing/", NOBODY, NOBODY),
    *model_admin("harvest/repository", "{repository}", view=OPERATORS, add=ADMINS, change=OPERATORS),
    *model_admin("harvest/job", "{job}", view=OPERATORS),
    *model_admin("harvest/worker", "{worker}", view=OPERATORS),
    *model_admin("harvest/retry", "{retry}", view=OPERATORS),
    *model_admin("harvest/event", "{event}", view=OPERATORS),
    *model_admin("harvest/removal", "{held}", view=OPERATORS),
    *model_admin("harvest/subscription", "{subscription}", **all_by(ADMINS)),
    *rows(OPERATORS, OPERATORS, """
        /admin/harvest/job/{job}/cancel/ /admin/harvest/job/{failed_job}/resume/
        /admin/harvest/removal/{held}/approve/ /admin/harvest/removal/{held}/reject/
        /admin/harvest/removal/{removal}/undo/ /admin/harvest/repository/export_csv/
        /admin/harvest/repository/{repository}/harvest_now/ /admin/harvest/repository/{repository}/sweep_now/
        /admin/harvest/repository/{repository}/pause/ /admin/harvest/repository/{paused}/resume/
        /admin/search/collection/index/
    """),
    *rows(ADMINS, ADMINS, """
        /admin/harvest/repository/import_csv/ /admin/harvest/repository/{repository}/retire/
        /admin/accounts/proposal/{proposal}/approve/ /admin/accounts/proposal/{proposal}/decline/
        /admin/auth/user/{user}/password/
    """),
    *model_admin("scheduling/plan", "{repository}", view=OPERATORS, change=OPERATORS),
    Row("/admin/scheduling/options/", STAFF, STAFF),  # only redirects to its one row
    *model_admin("scheduling/options", 1, view=OPERATORS, change=OPERATORS)[1:],
    *model_admin("search/collection", "{collection}", **all_by(OPERATORS)),
    *model_admin("works/decision", "{decision}", view=OPERATORS),
    *model_admin("fulltext/switch", "{repository}", view=OPERATORS, add=OPERATORS, change=OPERATORS),
    *model_admin("fulltext/document", "{document}", view=OPERATORS),
    *model_admin("community/community", "{community}", **all_by(ADMINS)),
    *model_admin("publish/token", "{token}", **all_by(ADMINS)),
    *model_admin("auth/user", "{user}", **all_by(ADMINS)),
    *model_admin("auth/group", "{group}", **all_by(ADMINS)),
    *model_admin("accounts/proposal", "{proposal}", view=ADMINS),
    *model_admin("admin/logentry", "{log_entry}", view=ADMINS),
]  # fmt: skip

TABLE = PORTAL + PUBLISHING + ACCOUNTS + COMMUNITY + OPERATING + ADMIN
