"""Finding a tab's session again, and letting it go."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from covariance_explorer.lessons.overview import four_views
from covariance_explorer.live.settings import SETTINGS
from covariance_explorer.shell import budget, housekeeping, keeping, links
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.admission import within_budget
from covariance_explorer.shell.session import GAVE_WAY, Session
from covariance_explorer.shell.uploads import Upload
from covariance_explorer.shell.visit import Visit
from mvlib import LimitError
from mvlib.data import limits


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
        monkeypatch.setattr(budget, "release", budget.free)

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


def small_uploads(count):
    sessions = [Session() for _ in range(count)]
    for session in sessions:
        session.open("small.csv", table(20_000))
        session.last_used -= 2 * budget.IDLE
    return sessions


def test_small_uploads_count_and_the_longest_idle_give_way(room):
    room(12)
    sessions = small_uploads(20)
    kept = [session.upload is not None for session in sessions]
    assert kept == sorted(kept)
    assert 2 < sum(kept) < 8
    assert sessions[0].notices == [GAVE_WAY]


def test_results_go_before_any_file(monkeypatch):
    sessions = small_uploads(3)
    for session in sessions:
        _ = session.data
    monkeypatch.setattr(budget, "free", lambda: 10 if "_memo" not in vars(sessions[0]) else 0)
    assert budget.make_room(10) == 10
    assert all(session.has_files for session in sessions)


def test_nobody_loses_a_file_for_one_that_could_not_fit_anyway(room):
    (idle,) = small_uploads(1)
    room(10)
    with pytest.raises(LimitError, match="Save a smaller file") as refusal:
        budget.admit(5000 * budget.MB, 1000)
    assert idle.has_files
    assert "would fit" not in str(refusal.value)


def test_a_full_server_says_so_and_does_not_blame_a_small_file(room, monkeypatch):
    monkeypatch.setattr(budget, "IDLE", float("inf"))
    room(-5)
    assert Upload.read("small.csv", table(10)).problem == budget.BUSY


def test_housekeeping_brings_the_server_back_within_its_budget(room):
    (idle,) = small_uploads(1)
    room(-1000)
    housekeeping.sweep()
    assert idle.notices == [GAVE_WAY]


def is_queue_free():
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(lambda: budget.queue().acquire(blocking=False) and not budget.queue().release()).result()


def test_only_a_large_table_waits_its_turn():
    with within_budget(1000):
        assert is_queue_free()
        limits.check_unpacked_size(2 * budget.LARGE)
        assert not is_queue_free()
    assert is_queue_free()


def test_a_large_file_waits_its_turn_before_it_is_decoded():
    with within_budget(10 * budget.LARGE):
        assert not is_queue_free()


def test_a_size_that_creeps_up_is_not_checked_at_each_step(monkeypatch):
    asked = []
    monkeypatch.setattr(budget, "admit", lambda needed, file_size: asked.append(needed // budget.ANALYSED))
    with within_budget(1000):
        for size in (1000, 500, 1100, 2000):
            limits.check_unpacked_size(size)
    assert asked == [1000, 2000]


def test_one_parser_starts_at_once_and_a_second_waits_its_turn():
    with within_budget(1000):
        limits.BEFORE_PARSER.get()()
        assert is_queue_free()
        with within_budget(1000):
            limits.BEFORE_PARSER.get()()
            assert not is_queue_free()


def test_a_parser_that_outgrows_the_budget_is_ended_but_not_a_small_one(room):
    with within_budget(1000):
        limits.check_parser_memory(500 * budget.MB)
        room(-1)
        limits.check_parser_memory(10 * budget.MB)
        with pytest.raises(LimitError, match="more memory than there is room for"):
            limits.check_parser_memory(500 * budget.MB)
