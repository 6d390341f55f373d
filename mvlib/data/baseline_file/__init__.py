"""A fitted baseline as versioned JSON, as docs/library.md describes. Every released version must keep loading."""

import json
from pathlib import Path
from typing import IO, Any

from mvlib.data.baseline_file import schema, version_2
from mvlib.data.baseline_file.entries import Entries, as_json, damaged
from mvlib.errors import DataError
from mvlib.stats.gaussian import Gaussian
from mvlib.stats.outliers.baseline import KINDS, Baseline
from mvlib.stats.outliers.result import Outliers
from mvlib.stats.outliers.screening.model import ScreenModel
from mvlib.stats.outliers.screening.scores import ScreenScores

FORMAT = "covariance-explorer-baseline"
VERSION = 3
GAUSSIAN_VERSION = 1  # a lone Gaussian is still written as this, which every release can open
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
    "spread": bool | dict,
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
    version = GAUSSIAN_VERSION if isinstance(model, Gaussian) else VERSION
    content = {"format": FORMAT, "version": version, "columns": baseline.columns}
    content |= _write_model(baseline.model) if isinstance(model, Model) else _write_baseline(baseline)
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
    except ValueError, RecursionError:
        raise damaged("it is not complete JSON, or is not a baseline at all") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise DataError("This is not a saved baseline; choose a file made by “Save this baseline” or save_baseline.")
    return _read(Entries(content))


def _read(saved: Entries) -> Model | Baseline:
    version = saved.content.get("version")
    if not isinstance(version, int) or version < GAUSSIAN_VERSION:
        raise damaged("it has no valid version")
    if version > VERSION:
        raise DataError(f"This baseline has format version {version}; update Covariance Explorer to open it.")
    if version == GAUSSIAN_VERSION:
        return schema.read_gaussian(saved, saved["columns"])
    if version < VERSION:
        saved = version_2.migrate(saved)
    return _read_baseline(saved) if "method" in saved.content else schema.read_screen(saved, saved["columns"])


def _write_model(model: Model) -> schema.Json:
    return schema.write_gaussian(model) if isinstance(model, Gaussian) else schema.write_screen(model)


def _write_baseline(baseline: Baseline) -> schema.Json:
    return {
        "method": baseline.method,
        "group": baseline.group,
        "alpha": float(baseline.alpha),
        "fdr": bool(baseline.fdr),
        "codes": [{"column": name, "values": as_json(codes)} for name, codes in baseline.codes.items() if len(codes)],
        "reading": {key: value for key, value in baseline.reading.items() if key in _READING},
        "models": [
            {"group": None if group is None else str(group)} | _write_model(model)
            for group, model in baseline.models.items()
        ],
    }


def _read_baseline(saved: Entries) -> Baseline:
    method = saved.of_type("method", str)
    saved.require(method in KINDS, "method")
    alpha = saved.positive("alpha")
    saved.require(alpha < 1, "alpha")
    reading = saved.of_type("reading", dict)
    saved.require(all(isinstance(value, _READING.get(key, ())) for key, value in reading.items()), "reading")
    codes = {
        entry.of_type("column", str | int): entry.numbers("values", None, largest=float("inf")).tolist()
        for entry in saved.parts("codes")
    }

    read_model = schema.read_screen if KINDS[method] is ScreenScores else schema.read_gaussian
    parts = saved.parts("models")
    models = {part.of_type("group", str | None): read_model(part, saved["columns"]) for part in parts}
    group = saved.of_type("group", str | int | None)
    one_each = len(models) == len(parts) and (group is not None or list(models) == [None])
    if not one_each or len({model.p for model in models.values()}) != 1:
        raise damaged("its groups and models disagree")
    return Baseline(method, models, group, alpha, saved["fdr"] is True, codes, reading)
