from typing import Any

from django.urls import path
from django.views.decorators.csrf import csrf_exempt

from harvest.lazy import lazy_view


def _view(name: str) -> Any:
    return lazy_view(f"community.views.{name}")


app_name = "community"
urlpatterns = [
    path("communities/", _view("communities.communities"), name="communities"),
    path("communities/<slug:slug>", _view("communities.community"), name="community"),
    path("communities/<slug:slug>/search", _view("communities.within"), name="community-search"),
    path("communities/<slug:slug>/feed.atom", _view("feeds.of_community"), name="community-feed"),
    path("communities/<slug:slug>/edit", _view("communities.edit"), name="community-edit"),
    path("communities/<slug:slug>/join", _view("communities.join"), name="join"),
    path("communities/<slug:slug>/leave", _view("communities.leave"), name="leave"),
    path("for-you/", _view("news.for_you"), name="for-you"),
    path("for-you/seen", _view("news.seen"), name="seen"),
    path("for-you/interests/", _view("interests.interests"), name="interests"),
    path("for-you/interests/save", _view("interests.save_search"), name="save-search"),
    path("for-you/interests/<int:pk>", _view("news.interest"), name="interest"),
    path("for-you/interests/<int:pk>/edit", _view("interests.edit_interest"), name="edit-interest"),
    path("for-you/interests/<int:pk>/remove", _view("interests.remove_interest"), name="remove-interest"),
    path("for-you/alerts", _view("alerts.alerts"), name="alerts"),
    path("for-you/alerts/feed", _view("alerts.feed_address"), name="feed-address"),
    path("for-you/saved/", _view("saved.saved"), name="saved"),
    path("for-you/saved.<slug:extension>", _view("saved.export"), name="export-saved"),
    path("for-you/saved/<slug:public_id>/add", _view("saved.save_record"), name="save-record"),
    path("for-you/saved/<slug:public_id>/remove", _view("saved.forget_record"), name="forget-record"),
    path("feeds/<slug:secret>.atom", _view("feeds.private"), name="feed"),
    # The secret is the proof: a mail program has no CSRF token.
    path("unsubscribe/<slug:secret>", csrf_exempt(_view("alerts.unsubscribe")), name="unsubscribe"),
]
