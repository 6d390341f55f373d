"""What a saved model holds, key by key. Each part has a function that writes it, and one that reads and checks it."""

from typing import Any

import numpy as np

from mvlib.data.baseline_file.entries import Entries, as_json, damaged
from mvlib.stats._core.factor import Factor
from mvlib.stats.covariance.student import Student
from mvlib.stats.gaussian import Gaussian
from mvlib.stats.gross import Fences
from mvlib.stats.outliers.screening.cluster import Cluster
from mvlib.stats.outliers.screening.curves import FORMULAS, Curve
from mvlib.stats.outliers.screening.model import ScreenModel
from mvlib.stats.outliers.screening.plain import PlainFit
from mvlib.stats.outliers.screening.straighten import Straightening
from mvlib.stats.outliers.screening.tail import FittedTail
from mvlib.typing import Names

Json = dict[str, Any]
AGREEMENT = 1e-9  # of a covariance with its factor, as a correlation
MOST_SKEW = 200  # more would overflow
MOST_CLUSTERS = 100


def write_gaussian(model: Gaussian) -> Json:
    """The factor keeps the rank, and digits that the covariance alone loses when columns are nearly dependent."""
    model.require_rows()
    saved = {
        "n": model.n,
        "mean": as_json(model.mean),
        "cov": as_json(model.cov),
        "factor": as_json(model.factor.matrix),
    }
    return saved if model.is_sample else saved | {"is_sample": False}


def read_gaussian(saved: Entries, columns: Any) -> Gaussian:
    mean = saved.numbers("mean", None)
    cov = saved.numbers("cov", None, None, largest=np.inf)
    root = saved.numbers("factor", None, None)
    p = len(mean)
    if cov.shape != (p, p) or root.shape[1] != p or len(root) > p:
        raise damaged("its mean and covariance differ in size")
    names = _names(columns, p)
    n = None if saved["n"] is None else saved.row_count("n")
    factor = Factor(root, (root != 0).argmax(axis=1))
    triangular = root.any(axis=1).all() and (np.diff(factor.basis) > 0).all()
    if not triangular or (np.abs(root.T @ root - cov) > AGREEMENT * np.outer(factor.std, factor.std)).any():
        raise damaged("its covariance and factor disagree")
    is_sample = saved.content.get("is_sample") is not False
    return Gaussian.from_factor(mean, factor, is_sample=is_sample, columns=names, labelled=bool(names), n=n)


def write_screen(model: ScreenModel) -> Json:
    return {
        "n": model.n,
        "held_out": model.held_out,
        "p": model.p,
        "clusters": [_write_cluster(cluster) for cluster in model.clusters],
        "curves": [_write_curve(curve) for curve in model.curves],
        "plain": model.plain and _write_plain(model.plain),
        "exact": model.exact and write_gaussian(model.exact),
    }


def read_screen(saved: Entries, columns: Any) -> ScreenModel:
    p = saved.of_type("p", int)
    clusters = tuple(_read_cluster(cluster, p) for cluster in saved.parts("clusters"))
    saved.require(0 < len(clusters) <= MOST_CLUSTERS, "clusters")
    exact = read_gaussian(saved.part("exact"), None) if saved.has("exact") else None
    saved.require(exact is None or exact.p == p, "exact")
    return ScreenModel(
        columns=_names(columns, p),
        n=saved.row_count("n"),
        clusters=clusters,
        curves=tuple(_read_curve(curve, p) for curve in saved.parts("curves")),
        plain=_read_plain(saved.part("plain"), p) if saved.has("plain") else None,
        exact=exact,
        held_out=saved.content.get("held_out") is True,
    )


def _write_cluster(cluster: Cluster) -> Json:
    return {
        "n": cluster.n,
        "fences": _write_fences(cluster.fences),
        "straightening": _write_straightening(cluster.straightening),
        "active": as_json(cluster.active),
        "student": {
            "location": as_json(cluster.student.location),
            "precision": as_json(cluster.student.precision),
            "total_weight": cluster.student.total_weight,
        },
        "rounding_d2": cluster.rounding_d2,
        "scale": cluster.scale,
        "tail": {"p": cluster.tail.p, "nu": cluster.tail.nu},
    }


def _read_cluster(saved: Entries, p: int) -> Cluster:
    straightening = _read_straightening(saved.part("straightening"), p)
    active = saved.positions("active", p)
    saved.require(bool(((straightening.scale > 0) | straightening.sparse)[active].all()), "active")
    student = saved.part("student")
    tail = saved.part("tail")
    return Cluster(
        n=saved.row_count("n"),
        fences=_read_fences(saved.part("fences"), p),
        straightening=straightening,
        active=active,
        student=Student(
            location=student.numbers("location", len(active)),
            precision=student.precision("precision", len(active)),
            total_weight=student.positive("total_weight"),
        ),
        rounding_d2=saved.positive("rounding_d2"),
        scale=saved.positive("scale"),
        tail=FittedTail(p=tail.positive("p"), nu=tail.positive("nu")),
    )


def _write_fences(fences: Fences) -> Json:
    return {
        "low": as_json(fences.low),
        "high": as_json(fences.high),
        "least_size": as_json(fences.least_size),
        "lowest": as_json(fences.lowest),
        "median": as_json(fences.median),
        "highest": as_json(fences.highest),
        "spread": as_json(fences.spread),
    }


def _read_fences(saved: Entries, p: int) -> Fences:
    return Fences(
        low=saved.numbers("low", p, null=-np.inf, largest=np.inf),
        high=saved.numbers("high", p, null=np.inf, largest=np.inf),
        least_size=saved.numbers("least_size", p),
        lowest=saved.numbers("lowest", p, null=np.nan),
        median=saved.numbers("median", p, null=np.nan),
        highest=saved.numbers("highest", p, null=np.nan),
        spread=saved.positives("spread", p),
    )


def _write_straightening(shape: Straightening) -> Json:
    return {
        "median": as_json(shape.median),
        "scale": as_json(shape.scale),
        "skew": as_json(shape.skew),
        "step": as_json(shape.step),
        "sparse": shape.sparse.tolist(),
        "floor": as_json(shape.floor),
        "ceiling": as_json(shape.ceiling),
        "knot": float(shape.knot),
    }


def _read_straightening(saved: Entries, p: int) -> Straightening:
    return Straightening(
        median=saved.numbers("median", p),
        scale=saved.numbers("scale", p, null=np.nan),
        skew=saved.numbers("skew", p, largest=MOST_SKEW),
        step=saved.numbers("step", p),
        sparse=saved.numbers("sparse", p) > 0,
        floor=saved.numbers("floor", p, null=np.nan),
        ceiling=saved.numbers("ceiling", p, null=np.nan),
        knot=saved.positive("knot"),
    )


def _write_curve(curve: Curve) -> Json:
    return {
        "column": curve.column,
        "source": curve.source,
        "formula": curve.formula,
        "intercept": curve.intercept,
        "slope": curve.slope,
        "tolerance": curve.tolerance,
    }


def _read_curve(saved: Entries, p: int) -> Curve:
    saved.require(saved.of_type("formula", str) in FORMULAS, "formula")
    for key in ("column", "source"):
        saved.require(0 <= saved.of_type(key, int) < p, key)
    return Curve(
        column=saved["column"],
        source=saved["source"],
        formula=saved["formula"],
        intercept=float(saved.numbers("intercept")),
        slope=float(saved.numbers("slope")),
        tolerance=saved.positive("tolerance"),
    )


def _write_plain(plain: PlainFit) -> Json:
    return {
        "columns": as_json(plain.columns),
        "centre": as_json(plain.centre),
        "scale": as_json(plain.scale),
        "precision": as_json(plain.precision),
        "limit": float(plain.limit),
        "limit_with_blanks": float(plain.limit_with_blanks),
    }


def _read_plain(saved: Entries, p: int) -> PlainFit:
    columns = saved.positions("columns", p)
    return PlainFit(
        columns=columns,
        centre=saved.numbers("centre", len(columns)),
        scale=saved.positives("scale", len(columns)),
        precision=saved.precision("precision", len(columns)),
        limit=saved.positive("limit"),
        limit_with_blanks=saved.positive("limit_with_blanks"),
    )


def _names(columns: Any, p: int) -> Names | None:
    if columns is None:
        return None
    is_list = isinstance(columns, list) and all(isinstance(name, str | int) for name in columns)
    if not (is_list and len(set(columns)) == len(columns) == p):
        raise damaged(f"it does not name {p} different columns")
    return tuple(columns)
