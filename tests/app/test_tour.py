"""The tour's numbers, and what predictions and Reset put back."""

import html
import json
import re

import numpy as np
import pytest
from scipy.spatial.distance import mahalanobis

import mvlib as mv
from covariance_explorer.lessons.covariance import shape
from covariance_explorer.lessons.distance import three_steps, verdicts
from covariance_explorer.lessons.tour import guide
from covariance_explorer.lessons.whitening import steps
from covariance_explorer.live.settings import SETTINGS
from covariance_explorer.shell import keeping, links, presenting
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.predictions import Question
from mvlib.plot import geometry
from mvlib.stats.whitening import METHODS
from tools.clients import unpack

ADULTS = mv.example("nhanes").data[["height_cm", "weight_kg"]].to_numpy()
MEAN, COV = ADULTS.mean(axis=0), np.cov(ADULTS.T)
D2 = mahalanobis((190, 60), MEAN, np.linalg.inv(COV)) ** 2


def words(visit):
    return html.unescape(re.sub("<[^>]+>", "", " ".join(visit.render().side)))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("step=1", f"= {(190 - MEAN[0]) / COV[0, 0] ** 0.5:.2f}"),
        ("step=2", f"= −{(MEAN[1] - 60) / COV[1, 1] ** 0.5:.2f}"),
        ("step=3", f"= {COV[0, 1]:.0f}"),
        ("step=4", f"{COV[1, 1]:.0f}"),
        ("step=5", f"= {(((190, 60) - MEAN) ** 2 / COV.diagonal()).sum():.2f}"),
        ("step=6&cross=1", f"= {D2:.2f}"),
        ("step=7&stage=4", f"= {D2:.1f}"),
        ("step=8", f"= {D2:.1f} >"),
        ("step=9&crowd=3", "T² flags 3 and the robust limit 3"),
        ("step=9&crowd=50", "T² flags 0 and the robust limit 50"),
    ],
)
def test_each_step_has_one_picture_one_gesture_and_the_right_number(opened, query, expected):
    visit = opened(f"{query}&person=190,60&data=iris", guide.TAB)
    view = visit.render()
    assert (len(view.panels), len(view.controls) + len(view.panels[0]["handles"])) == (1, 1)
    assert expected in words(visit)


@pytest.mark.parametrize(
    ("term", "step"),
    [
        ("z-score", 1),
        ("covariance", 3),
        (" variance", 4),
        ("Σ", 4),
        ("Σ⁻¹", 6),
        ("Mahalanobis", 6),
        ("T²", 8),
        ("α", 8),
    ],
)
def test_no_term_is_used_before_the_step_that_explains_it(opened, term, step):
    assert [term in words(opened(f"step={k}", guide.TAB)) for k in range(1, step + 1)] == [False] * (step - 1) + [True]


@pytest.mark.parametrize("method", METHODS)
def test_the_matrices_of_the_steps_multiply_to_w(opened, method):
    model = mv.fit(ADULTS)
    product = np.linalg.multi_dot(geometry.whitening_factors(model, method)[::-1])
    np.testing.assert_allclose(product, model.whitening(method).matrix, atol=1e-12)
    assert ("Rotate" in words(opened(f"t=4&method={method}", steps.TAB))) != method.startswith("pca")


@pytest.mark.parametrize("reloaded", [False, True])
@pytest.mark.parametrize("query", ["", "data=iris&x=petal_width&fade=0.4&rho=0.2"])
def test_closing_a_prediction_restores_what_was_there(opened, query, reloaded):
    question = Question(tab=verdicts.TAB, prompt="", options=[], setup={s.P: 10}, reveal={s.RHO: 0.8}, judge=None)
    visit = opened(query)
    visit.show(three_steps.TAB, [question], [three_steps.TAB, verdicts.TAB])
    before = links.query(visit.session, SETTINGS.values())
    for event in ("ask", "answer", "ask"):
        visit.apply(event, "1")
    assert (visit.session[s.P], visit.session[three_steps.FADE]) == (10, 1)
    if reloaded:
        visit.apply("resume", json.dumps(keeping.snapshot(visit.session) | {"same": True}))
    visit.apply("close", visit.session.page)
    assert links.query(visit.session, SETTINGS.values()) == before


def test_reset_undoes_dragged_tips(opened):
    visit = opened("rho=0.3", shape.TAB)
    for event, text in (("tip0", "9,1"), ("tip1", "3,3"), ("reset", "1")):
        assert (visit.session[s.RHO] == 0.3) == (event == "tip0")
        visit.apply(event, text)
    assert links.query(visit.session, SETTINGS.values()) == "rho=0.3"


def test_the_verdict_table_lists_both_kinds_of_disagreement(opened):
    assert all(re.search(rf"row \d+{kind} only", words(opened("", verdicts.TAB))) for kind in ("full", "diagonal"))


def test_the_qr_code_names_the_address_that_a_class_can_reach(opened, monkeypatch):
    monkeypatch.setattr(presenting, "addresses", lambda: ["http://192.0.2.7:8501"])
    visit = opened("present=1&rho=0.3", three_steps.TAB)
    visit.apply("qr", "http://localhost:8501/distance")
    markup = json.loads(unpack(visit.answer())[1]["qr"])
    assert markup.startswith("<svg")
    assert "<p>http://192.0.2.7:8501/distance?rho=0.3</p>" in markup
