"""Whatever its author did, a copied link shows the same numbers, with no warning."""

import html
import json
import random
import re
from urllib.parse import parse_qsl

import numpy as np
import pytest
from numpy.testing import assert_allclose

from covariance_explorer import lessons
from covariance_explorer.live.settings import SETTINGS
from covariance_explorer.shell import links
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import Tab
from covariance_explorer.shell.visit import Visit
from tools.clients import unpack

TABS = [(m.__name__.split(".")[-2], m.TAB) for m in lessons.load() if isinstance(vars(m).get("TAB"), Tab)]
SOURCES = ["gen", "gen", "gen", "iris", "longley", "penguins"]


def shown(visit):
    parts = unpack(visit.answer())[1]
    return {name: part for name, part in parts.items() if name not in ("memory", "page", "quiz", "selected")}


def assert_same(one, other):
    """Every word exactly, and the charts to within the 15 digits that a link holds."""
    first, second = shown(one), shown(other)
    assert first.keys() == second.keys()
    for name in first.keys() - {"link"}:
        if re.fullmatch(r"f\d+", name):
            assert_allclose(np.frombuffer(first[name]), np.frombuffer(second[name]), rtol=1e-9, atol=1e-9)
        elif re.match("ranges|panel|layout|traces", name):
            assert json.loads(first[name], parse_float=rounded) == json.loads(second[name], parse_float=rounded)
        else:
            assert first[name] == second[name]


def rounded(text):
    return float(f"{float(text):.7g}")


def go(visit, page, tab):
    visit.session.page = page
    visit.session[s.TAB] = tab.key
    visit.session.settle()
    visit.show(tab)


def some(rng, options):
    return rng.sample(list(options), rng.randint(1, min(len(options), 4)))


def control(rng, spec):
    if spec["kind"] == "slider":
        stops = [stop for stop in spec["stops"] if spec["min"] <= stop <= min(spec["max"], 600)]
        steps = rng.randint(0, round((spec["max"] - spec["min"]) / spec["step"]))
        return f"{rng.choice(stops) if stops else min(spec['min'] + steps * spec['step'], spec['max']):.10g}"
    if spec["kind"] == "checks":
        return SETTINGS[spec["key"]].text(some(rng, [value for value, _ in spec["options"]]))
    return str(rng.choice(spec["options"])[0]) if "options" in spec else rng.choice("01")


def actions(rng, visit):
    """One of each kind of thing that a user can do now, as the changes that the browser would send."""
    parts, data = shown(visit), visit.session.data
    found = [[(spec["key"], control(rng, spec))] for spec in json.loads(parts["controls"])]
    markup = " ".join(json.loads(part) for name, part in parts.items() if re.match("side|below", name))
    buttons = [json.loads(html.unescape(changes)) for changes in re.findall('data-set="([^"]+)"', markup)]
    found += rng.sample(buttons, min(len(buttons), 4))
    for panel in (json.loads(part) for name, part in parts.items() if name.startswith("panel")):
        for one in panel.get("handles", ()):
            found.append(
                [(one["key"], f"{one['x'] * rng.uniform(0.8, 1.2):.4g},{one['y'] * rng.uniform(0.8, 1.2):.4g}")]
            )
    positive = [name for name in data.table.numeric if data.table.analysed[name].min() > 0]
    return [
        *found,
        [("data", rng.choice(SOURCES))],
        [("sel", ",".join(map(str, some(rng, range(1, data.n + 1)))))],
        [("leave", ",".join(map(str, some(rng, range(1, data.n + 1)))))],
        [rng.choice([("p", rng.choice("235")), ("n", rng.choice(["20", "200"])), ("out", "10"), ("seed", "3")])],
        [("vars", s.VARIABLES.text(some(rng, data.table.numeric)))],
        [("log", s.LOG.text(some(rng, positive)) if positive else "")],
    ]


def received(visit):
    other = Visit(Session())
    other.session.page = visit.session.page
    links.restore(other.session, dict(parse_qsl(json.loads(shown(visit)["link"]))))
    other.session.settle()
    other.show(visit.tab)
    return other


@pytest.mark.parametrize("seed", range(len(TABS)))
def test_a_link_shows_what_its_author_saw(seed):
    rng, visit = random.Random(seed), Visit(Session())
    visit.apply("data", rng.choice(SOURCES))
    for page, tab in (TABS[seed % len(TABS)], rng.choice(TABS), TABS[seed % len(TABS)]):
        go(visit, page, tab)
        for _ in range(4):
            for key, text in rng.choice(actions(rng, visit)):
                visit.apply(key, text)
        go(visit, page, tab)
        other = received(visit)
        assert other.session.notices == []
        assert_same(other, visit)


def test_a_column_keeps_its_role_when_its_log_is_taken(opened):
    visit = opened("data=longley&resp=employed&pred=gnp,population,year")
    go(visit, *next(pair for pair in TABS if pair[1].key == "table" and pair[0] == "regression"))
    visit.apply("log", "gnp,employed")
    link = dict(parse_qsl(json.loads(shown(visit)["link"])))
    assert (link["resp"], link["pred"]) == ("log(employed)", "log(gnp),population,year")
    assert_same(received(visit), visit)
