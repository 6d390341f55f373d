import gc
import threading
import weakref
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import mvlib as mv
from covariance_explorer.lessons.covariance import shape
from covariance_explorer.lessons.outliers import export, forms, how_sure, verdicts, which_rows
from covariance_explorer.lessons.outliers.verdicts import METHOD, judge
from covariance_explorer.lessons.overview import four_views
from covariance_explorer.live import wire
from covariance_explorer.live.connection import BY_TOKEN
from covariance_explorer.live.settings import SETTINGS
from covariance_explorer.shell import links, memo
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import View
from covariance_explorer.shell.visit import Visit
from tools.clients import unpack


def live_view(tab):
    live = Visit(Session())
    live.show(tab)
    return live, unpack(live.answer())


def ask(live, seq, *changes, **extra):
    return unpack(live.answer({"client": "a", "seq": seq, "changes": changes, **extra}))


def test_a_reply_holds_only_what_changed():
    live, (header, whole) = live_view(four_views.TAB)
    _, changed = ask(live, 1, ("probe", 1, "1,1"), base=header["id"])
    assert 0 < sum(map(len, changed.values())) < 0.05 * sum(map(len, whole.values()))
    assert ask(live, 2, base=999)[1].keys() == whole.keys()


def test_rough_arrays_keep_their_gaps_and_a_large_offset():
    values, frame = 1e9 + np.array([0.5, np.nan, -2, 7]), wire.Frame()
    frame.add_traces("traces", [{"x": np.zeros(0), "y": values}], rough=True)
    part = frame.parts()["q1"]
    (offset, step), codes = np.frombuffer(part[:16]), np.frombuffer(part[16:], "<u2")
    assert_allclose(np.where(codes == 65535, np.nan, offset + step * codes), values, rtol=0, atol=1e-4)


def test_a_resent_change_is_applied_once_and_a_bad_one_never():
    live, _ = live_view(shape.TAB)
    ask(live, 1, ("add", 1, "1"))
    ask(live, 2, ("add", 1, "1"), ("n", 2, "10000000"))
    assert (len(live.session[s.EDITS]), live.session[s.N]) == (1, 500)


def test_moving_alpha_never_refits():
    live, _ = live_view(which_rows.TAB)
    before = judge(View(live.session)).chosen
    ask(live, 1, ("alpha", 1, "0.1"))
    after = judge(View(live.session)).chosen
    assert after.model is before.model
    assert after.flags.sum() > before.flags.sum()


def test_an_exact_fit_is_explained_and_the_classical_verdict_stands(inputs):
    live, _ = live_view(which_rows.TAB)
    live.session.open("answers.csv", (inputs / "b_likert_ties.csv").read_bytes())
    live.session[METHOD] = "robust"
    text = " ".join(live.render().side)
    assert "27 of 40 rows are identical" in text
    assert "Classical:" in text


@pytest.mark.parametrize(
    "query",
    [
        "p=3&out=10&kind=cluster&seed=5&support=0.5",
        "data=penguins&within=1&log=body_mass_g&vars=bill_depth_mm,body_mass_g&leave=1,9&alpha=0.1&fdr=1",
        "data=blood&asis=lead_ug_dl&within=1&leave=49&log=weight_kg",
        "file",
    ],
)
def test_the_snippet_reproduces_the_page(query, inputs, monkeypatch):
    session = Session()
    links.restore(session, dict(parse_qsl(query)))
    if query == "file":
        monkeypatch.chdir(inputs)
        session.open("b_missing_code.csv", (inputs / "b_missing_code.csv").read_bytes(), {"separator": ","})
    exec(export.snippet(View(session), judge(View(session))), names := {})
    for name, shown in judge(View(session)).results.items():
        reproduced = names[name].to_frame()
        pd.testing.assert_frame_equal(reproduced, shown.to_frame(), check_names=False, check_index_type=False)


def test_only_the_current_file_is_kept_and_a_closed_session_frees_it(inputs):
    live, _ = live_view(four_views.TAB)
    tables, token = [], live.token
    for name in ("clean.csv", "b_inf.csv"):
        live.session.open(name, (inputs / name).read_bytes())
        live.answer()
        tables.append(weakref.ref(live.session.upload.table))
    gc.collect()
    assert [table() is None for table in tables] == [True, False]
    del live
    gc.collect()
    assert (tables[1](), BY_TOKEN.get(token)) == (None, None)


def test_a_large_job_makes_other_large_jobs_wait_but_not_small_ones():
    done = []

    def work(size):
        with memo.turn(size):
            done.append(size)

    large, small = (threading.Thread(target=work, args=(size,)) for size in (10**9, 1))
    with memo.turn(10**9):
        large.start()
        small.start()
        small.join()
        assert done == [1]
    large.join()
    assert done == [1, 10**9]


def test_kept_results_follow_every_change_of_the_fit(opened):
    live = opened("data=penguins")
    live.show(how_sure.TAB)
    for seq, change in enumerate(["within=1", "support=0.5", "leave=1,2,3", "within=0", "support=0.75"], 1):
        ask(live, seq, (change.split("=")[0], seq, change.split("=")[1]))
        fresh = opened(links.query(live.session, SETTINGS.values()))
        fresh.show(how_sure.TAB)
        assert live.render().side == fresh.render().side


def test_heavy_tails_are_not_trimmed_into_looking_gaussian(opened):
    def reassured(seed):
        live = opened(f"heavy=1&p=3&n=100&seed={seed}")
        live.show(how_sure.TAB)
        return "The bulk looks Gaussian" in live.render().side[0]

    assert sum(map(reassured, range(30))) <= 4


def test_one_new_row_is_judged_and_every_file_can_be_forgotten(opened, inputs):
    session = opened("new=file").session
    session.open("clean.csv", (inputs / "clean.csv").read_bytes())
    forms.take_second(session, "one.csv", b"ratio,length_mm,mass_g,temp_c\n0.950,106.0,1480.0,2.0\n")
    session[verdicts.METHOD] = "classical"
    assert judge(View(session)).chosen.t2.item() == pytest.approx(37.142, abs=1e-3)
    session.forget()
    assert (session.upload, session.second) == (None, None)


def test_a_link_says_that_a_list_is_too_long(opened):
    live = opened("n=20000&alpha=0.05")
    live.show(which_rows.TAB)
    parts = ask(live, 1, ("leave out", 1, "1"))[1]
    assert (b"leave" in parts["link"], b"Too many for a link" in parts["caveat"]) == (False, True)


def test_a_memo_reuses_results_and_errors_for_the_same_arguments_only():
    calls, session, array = [], Session(), np.zeros(2)

    @memo.memo
    def job(owner, value, values):
        calls.append(value)
        if value < 0:
            raise mv.DataError("negative")
        return value

    assert [
        job(session, 1, array),
        job(session, 1, array),
        job(session, 1, array.copy()),
        job(Session(), 2, array),
    ] == [1, 1, 1, 2]
    for _ in range(2):
        with pytest.raises(mv.DataError):
            job(session, -1, array)
    assert calls == [1, 1, 2, -1]


def test_deleting_removes_only_the_ringed_point(opened):
    live = opened("sel=4,5,6", shape.TAB)
    ask(live, 1, ("delete", 1, "1"))
    assert live.session[s.EDITS] == {4: None}
