"""Links that teachers have pasted into slides must keep their meaning. Add to these; never change them."""

import json
import re
from urllib.parse import parse_qsl

import numpy as np
import pytest
from numpy.testing import assert_allclose

from covariance_explorer.live.settings import SETTINGS, Toggle
from covariance_explorer.shell import links
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.session import Session
from tools.servers import ROOT

DEFAULTS = (
    "data=gen&seed=1&n=500&p=2&rho=0.7&sx=1.5&sy=1&mx=3&my=2&corr=equal&cov=1+0.7+0.2%0A0.7+1+-0.3%0A0.2+-0.3+1&heavy=0"
    "&out=0&kind=scattered&codes=0&q=0&guess=0&reveal=0&from=0&alpha=0.01&level=0.95&method=zca&region=data&centre=1"
    "&ddof=1&boxes=25&show=pairs&fade=1&unit=1&mistake=0&t=0&shrink=0&by=robust&support=0.75&fdr=0&loo=0&within=0"
    "&sort=-rt2&new=rest&k=0&k0=1&m=10&sigma=1&xbar=1&two=0&r=0.7&fits=1000&draw=1&noise=0.1&shape=data&bins=8&bin=7&lda=0"
    "&present=0&chart=1&step=1&people=20&inside=0.5&cross=0&stage=0&rate=0.01&crowd=3&eps=0.01"
    "&of=values&block=0&fixed=1&pcx=1&pcy=2"
)
EVERYTHING = (
    "data=penguins&vars=bill_length_mm,bill_depth_mm,body_mass_g&log=body_mass_g&label=island&group=sex"
    "&x=log(body_mass_g)&y=bill_depth_mm&z=bill_length_mm&w=flipper_length_mm&sel=3,5&leave=7&probe=8.1,17&slice=8.2,0"
    "&edit=2:8.5,20;6:&resp=bill_depth_mm&pred=bill_length_mm&a=intercept&b=bill_length_mm&table=columns&rows=island"
    "&cols=sex&trip=Dream&left=bill_depth_mm&right=bill_length_mm&tab=why&q=2&guess=1&reveal=1&sort=p&from=3"
    "&asis=bill_depth_mm&col=bill_length_mm&find=Dream&person=160,70&was=1,2,0.5"
)


def opened(query):
    session = Session()
    links.restore(session, dict(parse_qsl(query)))
    return session


def test_released_defaults_stay_the_defaults():
    session = opened(DEFAULTS)
    assert (session.notices, links.query(session, SETTINGS.values())) == ([], "")


def test_a_link_comes_back_whole():
    session = opened(EVERYTHING)
    assert session.notices == []
    assert dict(parse_qsl(links.query(session, SETTINGS.values()))) == dict(parse_qsl(EVERYTHING))


def test_every_parameter_is_pinned_and_documented():
    assert {key for key, _ in parse_qsl(f"{DEFAULTS}&{EVERYTHING}")} == {*SETTINGS, "codes"}
    assert set(SETTINGS) <= set(re.findall(r"`(\w+)`", (ROOT / "docs/app.md").read_text("utf-8")))


@pytest.mark.parametrize(("query", "sums"), json.loads((ROOT / "tests/app/link_points.json").read_text()).items())
def test_a_link_gives_the_same_points_on_any_machine(query, sums):
    values = opened(query).data.values
    values = values[~np.isnan(values).any(axis=1)]
    assert_allclose([values[0, 0], values[-1, -1], (values**2).sum()], sums, rtol=1e-9)


@pytest.mark.parametrize(
    "query",
    [
        "rho=1.5",
        "rho=nan",
        "rho=abc",
        "n=1000000000",
        "n=1e3",
        "p=-3",
        "seed=1.5",
        "data=file",
        "data=../../etc/passwd",
        "data=http://example.org/a.csv",
        "method=svd",
        "heavy=yes",
        "probe=1",
        "probe=inf,0",
        "sel=0",
        "sel=99999",
        "k=99999",
        "table=zzz",
        "edit=1:2",
        "x=height",
        "vars=x1,x9",
        "log=x1",
        "cov=1+3;3+1",
        "cov=" + "1+" * 9000,
        "fits=999999",
        "nonsense=1",
    ],
    ids=lambda query: query[:30],
)
def test_a_bad_value_falls_back_with_a_notice(query):
    session = opened(f"{query}&sx=2")
    assert f"{query.split('=')[0]}=" in session.notices[0]
    assert links.query(session, SETTINGS.values()) == "sx=2"


def test_nothing_of_an_upload_goes_into_a_link(inputs):
    session = opened("alpha=0.05")
    session.open("secret.csv", (inputs / "clean.csv").read_bytes())
    session[s.X], session[s.PROBE], session[s.VARIABLES] = "mass_g", (1.0, 2.0), ("mass_g", "ratio")
    assert links.query(session, SETTINGS.values()) == "alpha=0.05"


def test_a_link_to_generated_data_wins_over_the_launchers_file(inputs):
    session = Session()
    session.open("clean.csv", (inputs / "clean.csv").read_bytes())
    links.restore(session, {"rho": "0.9"})
    assert links.query(session, ()) == "data=gen&rho=0.9"


def test_a_repeated_link_key_is_an_error():
    with pytest.raises(ValueError, match="Two settings have the link key 'rho'"):
        Toggle("rho", "Another ρ", False)
