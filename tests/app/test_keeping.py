"""Finding a tab's session again, and letting it go."""

import json

import pytest

from covariance_explorer.lessons.overview import four_views
from covariance_explorer.live.settings import SETTINGS
from covariance_explorer.shell import budget, keeping, links
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.session import GAVE_WAY, Session
from covariance_explorer.shell.visit import Visit
from mvlib import LimitError


@pytest.fixture
def old(opened, inputs):
    visit = opened("x=mass_g&method=cholesky", file=inputs / "clean.csv")
    visit.note_use()
    yield visit.session
    visit.session.forget()


def back(snapshot, link=None, same=True):
    visit = Visit(Session(), link=link)
    visit.apply("resume", json.dumps(snapshot | {"same": same}))
    return visit.session


def test_only_the_secret_finds_a_session(old):
    assert back(keeping.snapshot(old)) is old
    stranger = back(keeping.snapshot(old) | {"secret": "a guess"})
    assert (stranger.upload, stranger[s.METHOD], stranger.notices) == (None, "cholesky", [keeping.LOST])


def test_the_browser_keeps_nothing_of_a_file_and_no_link_has_the_secret(old):
    assert "mass_g" not in json.dumps(keeping.snapshot(old))
    assert old.secret not in links.query(old, ())


def test_a_link_opens_what_it_says_and_the_file_stays_on_offer(old):
    session = back(keeping.snapshot(old), {"data": "iris"}, same=False)
    assert (session[s.SOURCE], session[s.METHOD], session.upload) == ("iris", "zca", old.upload)


@pytest.mark.parametrize(
    "scopes", [None, 7, [[]], [[["app"], {"rho": "9", "nonsense": "1"}]], [[["data", "file"], {}]]]
)
def test_a_damaged_snapshot_gives_the_defaults(scopes):
    assert back({"secret": "", "scopes": scopes})[s.RHO] == s.RHO.default


@pytest.mark.parametrize(("setting", "minutes", "kept"), [("", 29, True), ("", 31, False), ("1440", 600, True)])
def test_a_file_outlives_its_tab_for_the_time_set(old, monkeypatch, setting, minutes, kept):
    monkeypatch.setenv(keeping.KEEP_VARIABLE, setting)
    snapshot = keeping.snapshot(old)
    old.last_seen -= 60 * minutes
    keeping.expire()
    assert old.has_files == kept
    assert back(snapshot).notices == ([] if kept else [keeping.LOST])


def test_a_change_made_on_a_lost_file_does_not_reach_the_link(opened):
    visit = opened()
    visit.apply("find", "Southgate High", private=True)
    visit.apply("alpha", "0.05", private=True)
    assert links.query(visit.session, SETTINGS.values()) == "alpha=0.05"


def test_forgetting_reaches_a_duplicated_tab_but_not_a_file_of_its_own(old):
    twin, other = Session(), Session()
    for session in (twin, other):
        session.take_files(old)
    other.open("other.csv", b"a,b\n1,2\n3,5\n4,4\n")
    old.forget()
    assert (old.has_files, twin.has_files, other.has_files) == (False, False, True)


def test_a_drag_that_grows_large_leaves_the_event_loop(opened):
    visit = opened("p=6", four_views.TAB)
    visit._quick = True
    request = {"client": "a", "seq": 1, "moving": True, "changes": [("n", 1, "100000")]}
    assert visit.answer_at_once(request) is None
    assert b"of 100,000 rows" in visit.answer(request)


@pytest.fixture
def room(monkeypatch):
    """A server with so many MB, less what the sessions' files take."""

    def set_to(megabytes):
        held = lambda: sum(one.file_bytes for one in budget.holders())  # noqa: E731
        before = held()
        monkeypatch.setattr(budget, "free", lambda: megabytes * budget.MB - held() + before)

    return set_to


def table(rows):
    return b"a,b,c\n" + b"".join(b"%d.25,%d.5,%d\n" % (k % 997, k * k % 1009, k % 13) for k in range(rows))


def test_a_file_that_cannot_fit_is_refused_with_the_size_that_would(old, room):
    room(10)
    old.open("large.csv", table(400_000))
    assert "A file like it of up to 0.9 MB" in old.failed.problem
    assert (old.upload.name, old.failed.content) == ("clean.csv", b"")


def test_an_idle_user_gives_way_and_is_told_and_a_busy_one_does_not(room):
    room(75)
    idle, busy, new = Session(), Session(), Session()
    for session in (idle, busy):
        session.open("large.csv", table(400_000))
    idle.last_used -= 2 * budget.IDLE
    new.open("large.csv", table(400_000))
    assert [session.has_files for session in (idle, busy, new)] == [False, True, True]
    assert idle.notices == [GAVE_WAY]


def test_a_view_that_cannot_fit_says_so(opened, room):
    room(1)
    with pytest.raises(LimitError, match="Choose fewer rows or columns"):
        _ = opened("n=100000&p=20").session.data.model
