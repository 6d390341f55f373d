"""A fitted baseline as versioned JSON, as docs/library.md describes. Every released version must keep loading."""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from mvlib.errors import DataError
from mvlib.stats._core.factor import Factor
from mvlib.stats.covariance.student import Student
from mvlib.stats.gaussian import Gaussian
from mvlib.stats.outliers.baseline import Baseline
from mvlib.stats.outliers.result import Outliers
from mvlib.stats.outliers.screening.cluster import Cluster
from mvlib.stats.outliers.screening.model import ScreenModel
from mvlib.stats.outliers.screening.straighten import Straightening
from mvlib.stats.outliers.screening.tail import FittedTail
from mvlib.typing import Names

FORMAT = "covariance-explorer-baseline"
VERSION = 2  # a lone Gaussian is still written as version 1, which every release can open
Model = Gaussian | ScreenModel

_READING = {
    "sheet": str | int,
    "table": int,
    "header": int,
    "encoding": str,
    "separator": str,
    "decimal": str,
    "day_first": bool,
    "roles": dict,
    "missing_codes": list | dict,
    "spread": bool,
}


def save_baseline(model: Model | Baseline | Outliers, path: str | Path | None = None) -> str:
    """Save a fit, to judge later rows against. The file holds the fit's parameters, and no rows.

    Parameters:
        model: A verdict or its `Baseline`; or just a `Gaussian`, or the `.model` of a screen.
        path: A file to write, if any.
    Returns:
        The JSON text.

    >>> json.loads(save_baseline(mv.fit([1, 2, 6])))["mean"]
    [3.0]
    """
    if not isinstance(model, Model | Baseline | Outliers):
        raise DataError("Only a fit can be saved. Give a verdict, its .model, or a Gaussian.")
    baseline = Baseline.of(model)
    if not all(isinstance(name, str | int) for name in [*(baseline.columns or ()), baseline.group or ""]):
        raise DataError("Only column names that are text or whole numbers can be saved; rename the columns.")
    content = {"format": FORMAT, "version": 1 if isinstance(model, Gaussian) else VERSION, "columns": baseline.columns}
    if isinstance(model, Model):
        content |= _fields(baseline.model)
    else:
        content |= {key: getattr(baseline, key) for key in ("method", "group", "alpha", "fdr")}
        content["codes"] = dict(baseline.codes)
        content["reading"] = {key: value for key, value in baseline.reading.items() if key in _READING}
        content["models"] = [
            {"group": group if group is None else str(group)} | _fields(one) for group, one in baseline.models.items()
        ]
    text = "{\n" + ",\n".join(f'  "{key}": {json.dumps(value)}' for key, value in content.items()) + "\n}\n"
    if path is not None:
        Path(path).write_text(text, encoding="utf-8")
    return text


def load_baseline(source: str | Path | bytes | IO[Any]) -> Model | Baseline:
    """Open a baseline saved by any release.

    Parameters:
        source: A path, a file object or the JSON itself.
    Returns:
        What was saved, to give to `outliers` or `screen` as its `reference`. For a verdict, that is its `Baseline`.

    >>> load_baseline(save_baseline(mv.fit([1, 2, 6]))).n
    3
    """
    try:
        if isinstance(source, Path) or (isinstance(source, str) and not source.lstrip().startswith("{")):
            source = Path(source).read_bytes()
        content = json.loads(source if isinstance(source, str | bytes) else source.read())
    except OSError as error:
        raise DataError(f"The baseline could not be opened ({error.strerror}); check the path.") from None
    except (ValueError, RecursionError):
        raise _damaged("it is not complete JSON, or is not a baseline at all") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise DataError("This is not a saved baseline; choose a file made by “Save this baseline” or save_baseline.")
    if (version := content.get("version")) not in (1, VERSION):
        if isinstance(version, int) and version > VERSION:
            raise DataError(f"This baseline has format version {version}; update Covariance Explorer to open it.")
        raise _damaged("it has no valid version")
    try:
        return _gaussian(content) if version == 1 else _baseline(content) if "method" in content else _screen(content)
    except KeyError as error:
        raise _damaged(f"“{error.args[0]}” is missing") from None


def _baseline(content: dict[str, Any]) -> Baseline:
    method, group, alpha, fdr, codes, reading, saved = (
        content[key] for key in ("method", "group", "alpha", "fdr", "codes", "reading", "models")
    )
    if method not in ("classical", "robust", "screened") or not (isinstance(alpha, float) and 0 < alpha < 1):
        raise _damaged("its method or level is not valid")
    if not (
        isinstance(reading, dict) and all(isinstance(value, _READING.get(key, ())) for key, value in reading.items())
    ):
        raise _damaged("its options for reading are not valid")
    if not (isinstance(codes, dict) and all(_numbers(codes, name, 1).size for name in codes)):
        raise _damaged("its missing codes are not valid")
    if not (
        isinstance(saved, list) and all(isinstance(one, dict) and isinstance(one["group"], str | None) for one in saved)
    ):
        raise _damaged("its models are not valid")
    read = _screen if method == "screened" else _gaussian
    models = {one["group"]: read(one | {"columns": content["columns"]}) for one in saved}
    grouped = isinstance(group, str | int) or (group is None and list(models) == [None])
    if not grouped or len(models) != len(saved) or len({model.p for model in models.values()}) != 1:
        raise _damaged("its groups and models disagree")
    return Baseline(method, models, group, alpha, fdr is True, codes, reading)


def _fields(model: Model) -> dict[str, Any]:
    if isinstance(model, Gaussian):
        return {"n": model.n} | _gaussian_fields(model)
    exact = {"exact": _fields(model.exact)} if model.exact else {}
    return {"n": model.n, "held_out": model.held_out, "clusters": [_plain(one) for one in model.clusters]} | exact


def _gaussian_fields(model: Gaussian) -> dict[str, Any]:
    """The factor keeps the rank, and digits that the covariance alone loses when columns are nearly dependent."""
    model.require_rows()
    arrays = {"mean": model.mean, "cov": model.cov, "factor": model.factor.matrix}
    return {key: _plain(value) for key, value in arrays.items()} | ({} if model.is_sample else {"is_sample": False})


def _plain(value: Any) -> Any:
    """Numbers, arrays and dataclasses as JSON values, with null for NaN."""
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    numbers = np.asarray(value)
    return np.ma.masked_invalid(numbers).tolist() if np.isnan(numbers).any() else numbers.tolist()


def _gaussian(content: dict[str, Any]) -> Gaussian:
    mean, cov, root = (_numbers(content, key, ndim) for key, ndim in (("mean", 1), ("cov", 2), ("factor", 2)))
    p = len(mean)
    if cov.shape != (p, p) or root.shape[1] != p or not 1 <= len(root) <= p:
        raise _damaged("its mean and covariance differ in size")
    columns, n = _columns_and_count(content, p)
    factor = Factor(root, (root != 0).argmax(axis=1))
    triangular = root.any(axis=1).all() and (np.diff(factor.basis) > 0).all()
    if not triangular or (np.abs(root.T @ root - cov) > 1e-9 * np.outer(factor.std, factor.std)).any():
        raise _damaged("its covariance and factor disagree")
    return Gaussian.from_factor(
        mean, factor, is_sample=content.get("is_sample") is not False, columns=columns, labelled=bool(columns), n=n
    )


def _screen(content: dict[str, Any]) -> ScreenModel:
    try:
        clusters = tuple(map(_cluster, content.get("clusters", ())))
        (p,) = {len(cluster.straightening.median) for cluster in clusters}
    except (TypeError, ValueError, KeyError, IndexError, OverflowError):
        raise _damaged("its clusters are not complete and valid") from None
    columns, n = _columns_and_count(content, p)
    exact = _gaussian(content["exact"] | {"columns": None}) if isinstance(content.get("exact"), dict) else None
    if "exact" in content and (exact is None or exact.p != p):
        raise _damaged("its exact relations are not valid")
    return ScreenModel(columns, n or clusters[0].n, clusters, exact, content.get("held_out") is True)


def _cluster(saved: dict[str, Any]) -> Cluster:
    """Raises one of Python's own errors if anything is missing, misshapen or out of range."""
    *per_column, knot = (saved["straightening"][field.name] for field in fields(Straightening))
    median, scale, skew, step, log_spread, floor, ceiling = np.array(per_column, float)
    shape = Straightening(median, scale, skew, step, log_spread, floor, ceiling, float(knot))
    fit, active = saved["student"], np.array(saved["active"], np.intp)
    student = Student(_numbers(fit, "location", 1), _numbers(fit, "precision", 2), float(fit["total_weight"]))
    tail = FittedTail(float(saved["tail"]["p"]), float(saved["tail"]["nu"]))
    cluster = Cluster(int(saved["n"]), shape, active, student, float(saved["rounding_d2"]), float(saved["scale"]), tail)
    positive = np.array([shape.knot, student.total_weight, tail.p, tail.nu, cluster.rounding_d2, cluster.scale])
    if not (
        median.ndim == 1
        and np.isfinite([median, skew, step, log_spread]).all()
        and np.abs(skew).max() < 200
        and ((positive > 0) & (positive < 1e100)).all()
        and active.tolist() == sorted(set(active.tolist()) & set(np.flatnonzero((scale > 0) | shape.sparse)))
        and np.linalg.cholesky(student.precision).shape == (len(active),) * 2 == student.location.shape * 2
    ):
        raise ValueError
    return cluster


def _columns_and_count(content: dict[str, Any], p: int) -> tuple[Names | None, int | None]:
    columns, n = content["columns"], content["n"]
    if columns is not None and not (
        isinstance(columns, list)
        and all(isinstance(c, str | int) for c in columns)
        and len(set(columns)) == len(columns) == p
    ):
        raise _damaged(f"it does not name {p} different columns")
    if n is not None and not (isinstance(n, int) and 2 <= n < 1e15):
        raise _damaged("its row count is not valid")
    return None if columns is None else tuple(columns), n


def _numbers(content: dict[str, Any], key: str, ndim: int) -> np.ndarray:
    try:
        values = np.array(content[key], dtype=float)
        if values.ndim == ndim and (np.abs(values) < (np.inf if key == "cov" else 1e150)).all():
            return values
    except (TypeError, ValueError, OverflowError):
        pass
    raise _damaged(f"“{key}” is not a full set of numbers")


def _damaged(cause: str) -> DataError:
    return DataError(f"The baseline file is damaged: {cause}. Save it again from the original table.")
