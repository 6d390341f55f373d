"""The verdicts on show, as a Python script."""

from covariance_explorer.lessons.correlations import findings
from covariance_explorer.lessons.outliers import baseline, verdicts
from covariance_explorer.lessons.outliers.verdicts import Verdicts
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.tab import View
from covariance_explorer.shell.uploads import PASTED, Upload

PASTED_FILE = "cells.tsv"


def snippet(view: View, found: Verdicts, leave_one_out: bool = False) -> str:
    session, level = view.session, [f"alpha={found.chosen.alpha:g}", *(["fdr=True"] if found.chosen.fdr else [])]
    lines = ["import mvlib as mv", ""]
    if session.baseline and found.model is session.baseline[1]:
        lines += [f"baseline = mv.load_baseline({found.against!r})", *([] if session.second else _table(view))]
    else:
        lines += [*_table(view), *_fits(view, found, level)]
        lines += [f"baseline = mv.Baseline.of({found.chosen.scores.method}{_codes(found)})"] if found.against else []
    if not found.against:
        shown = "print({0}, {0}.leave_one_out, sep='\\n')" if leave_one_out else "print({0})"
        lines += map(shown.format, found.results)
    else:
        lines += [f"new = baseline.judge({', '.join([_new_rows(view, found), *level])})", "print(new)"]
    if found.data is view.data:  # and not a second file
        lines += ["", *findings.script(view)]
    return "\n".join(lines).rstrip()


def _new_rows(view: View, found: Verdicts) -> str:
    if found.own:
        return f"table.analysed.drop(range({found.own.start + 1}, {found.own.stop + 1}))"
    return _read(view.session.second) if view.session.second else "table"


def _codes(found: Verdicts) -> str:
    return f", codes={dict(found.model.codes)!r}" if found.model and found.model.codes else ""


def _fits(view: View, found: Verdicts, level: list[str]) -> list[str]:
    data, rows = view.data, baseline.chosen_rows(view) if found.against else None
    frame = "table.analysed" if data.table.codes else "table.data"
    frame += f".loc[{rows.start + 1}:{rows.stop}]" if rows else ""
    columns = "table" if data.variables == data.table.variables and not rows else f"{frame}[{data.variables!r}]"
    lines = [f"data = mv.log_columns({columns}, {data.logged!r})"] if data.logged else []
    options = ["data" if data.logged else columns, *level]
    if found.group:
        options.append(f"groups={frame}[{found.group!r}]")
    if left_out := [row for row in view[verdicts.LEFT_OUT] if row - 1 in (rows or range(data.n))]:
        options.append(f"leave_out={left_out}")
    as_is = [name for name in data.names if name in view[verdicts.AS_IS]]
    calls = {
        "screened": f"mv.screen({', '.join(options)}" + (f", as_is={as_is!r})" if as_is else ")"),
        "classical": f"mv.outliers({', '.join(options)})",
        "robust": f"mv.outliers({', '.join(options)}, robust=True, support={view.session[verdicts.SUPPORT]})",
    }
    return [*lines, *(f"{method} = {calls[method]}" for method in found.results)]


def _table(view: View) -> list[str]:
    upload = view.session.upload
    if view.data.recipe:
        return [f"table = mv.Table.from_frame(mv.{view.data.recipe!r}.to_frame())"]
    if not (view.session.private and upload):
        return [f"table = mv.example({view[s.SOURCE]!r})"]
    first = [f"# First save the pasted cells as {PASTED_FILE}."] if upload.name == PASTED else []
    return [*first, f"table = {_read(upload)}"]


def _read(upload: Upload) -> str:
    options = (f"{key}={value!r}" for key, value in upload.options.items() if key != "text_only")
    return f"mv.read_table({', '.join([repr(PASTED_FILE if upload.name == PASTED else upload.name), *options])})"
