"""Everything that belongs to one user: settings, files and results. Nothing here is shared."""

import threading
from collections import defaultdict
from collections.abc import Hashable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

from covariance_explorer.live.markup import Changes
from covariance_explorer.live.settings import SETTINGS, Edits, RowSet, Setting
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import forget, memo
from covariance_explorer.shell.uploads import OPTIONS, Upload, changes
from mvlib import Baseline, DataError
from mvlib.data.examples import EXAMPLES, example
from mvlib.data.generate import Recipe
from mvlib.data.table import Table
from mvlib.notes import listing

T = TypeVar("T")
FILE = "file"

_example = cache(example)


class Session:
    size = 0  # for `memo`: making a Dataset is never a large job

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.page = ""
        self.upload: Upload | None = None
        self.failed: Upload | None = None
        """The latest file, if it could not be read. The data on show stay as they were."""
        self.second: Upload | None = None
        """New rows, to judge against a baseline."""
        self.second_failed: Upload | None = None
        self.baseline: tuple[str, Baseline] | None = None
        self.files_taken = 0
        self.notices: list[str] = []
        self.news = ""
        """What the latest file changed, to be said once."""
        self.stale = False
        """Whether a live view changed something that Streamlit's own widgets show."""
        self._opened = 0
        self._values: defaultdict[Hashable, dict[str, Any]] = defaultdict(dict)

    def __getitem__(self, setting: Setting[T]) -> T:
        values = self._scope(setting)
        return values[setting.key] if setting.key in values else self.default(setting)

    def default(self, setting: Setting[T]) -> T:
        return setting.default if setting.default_for is None else setting.default_for(self)

    def __setitem__(self, setting: Setting[T], value: T) -> None:
        with self.lock:  # Streamlit's callbacks run before the page takes it
            if value != self[setting]:
                self.put(setting, value)
                for other in SETTINGS.values():
                    if setting in other.reset_by:
                        self._scope(other).pop(other.key, None)

    def put(self, setting: Setting[T], value: T) -> None:
        """Set without resetting the settings that depend on this one."""
        self._scope(setting)[setting.key] = value
        self.stale |= setting.reruns

    def update(self, values: Changes) -> None:
        for setting, value in values.items():
            self[setting] = value

    def set_text(self, setting: Setting[T], text: str) -> None:
        """Set from text, where nothing means the default. Raises ValueError."""
        self[setting] = setting.parse(text) if text else self.default(setting)

    @property
    def private(self) -> bool:
        """Whether the user's own file is on show."""
        return self[s.SOURCE] == FILE

    @property
    def real_data(self) -> bool:
        """Whether the data on show are treated as a real table: the user's file, or an example that stands for one."""
        return self.private or (self[s.SOURCE] in EXAMPLES and EXAMPLES[self[s.SOURCE]].screened)

    @property
    def sources(self) -> dict[str, str]:
        return ({FILE: self.upload.name} if self.upload else {}) | dict(s.SOURCE.options)

    @property
    def revision(self) -> str:
        """Changes when charts show other data, and so must drop their zoom."""
        return f"{self[s.SOURCE]} {self._opened}"

    def open(self, name: str, content: bytes, options: Mapping[str, Any] | None = None) -> None:
        """Show a file. If it corrects the one on show, or reads it another way, the choices that still apply stay."""
        with self.lock:
            old = self.upload if self.upload and self.upload.name == name else None
            upload = old.corrected(content) if old and options is None else Upload.read(name, content, options)
            self.show(upload)

    def show(self, upload: Upload) -> None:
        with self.lock:
            old = self.upload if self.upload and self.upload.name == upload.name else None
            if upload.table is None:
                self.failed = upload
                return
            choices = self._values["data", FILE] if old and old.is_like(upload) else None
            self._replace(upload)
            if old and old.table and choices is not None:
                lost = self._keep(choices, old.table, upload.table)
                if old.content is not upload.content:
                    lost += [OPTIONS[key] for key in OPTIONS if key in old.options and key not in upload.options]
                    fate = (
                        f"These choices were kept only as far as they apply: {listing(lost)}."
                        if lost
                        else "Your choices were kept."
                    )
                    self.news = f"{upload.name} was replaced: {changes(old.table, upload.table)}. {fate}"

    def _keep(self, choices: Mapping[str, Any], old: Table, new: Table) -> list[str]:
        """Apply the choices made on an earlier table, as far as they fit. Gives the names of the others."""
        same_rows = len(old.data) == len(new.data) and (
            old.label not in new.data or old.data[old.label].equals(new.data[old.label])
        )
        if picked := choices.get(s.VARIABLES.key):  # a column that is new was never left out
            choices = {**choices, s.VARIABLES.key: (*picked, *(name for name in new.variables if name not in old.data))}
        lost = []
        for setting in (setting for key, setting in SETTINGS.items() if key in choices):
            self.put(setting, choices[setting.key])
            outdated = isinstance(setting, Edits) or (isinstance(setting, RowSet) and not same_rows)
            self.put(setting, setting.default if outdated else self.valid(setting))
            lost += [setting.label.lower()] if self[setting] != choices[setting.key] else []
        return lost

    def valid(self, setting: Setting[Any]) -> Any:
        """The setting's value, less any column or row that the data do not have."""
        value = self[setting]
        with suppress(DataError):  # the view will say why there are no data
            if setting.among and value:
                known = setting.among(self)
                if isinstance(value, tuple):
                    return tuple(one for one in value if one in known)
                return value if value in known else self.default(setting)
        return value

    def forget(self) -> None:
        """Drop every uploaded file, and all that came from them."""
        with self.lock:
            self.second = self.second_failed = self.baseline = None
            self._replace(None)

    def _replace(self, upload: Upload | None) -> None:
        self.upload, self.failed = upload, None
        forget(self)
        self._values.pop(("data", FILE), None)
        for values in self._values.values():
            values.pop(s.PAGE.key, None)
        self._opened += 1
        if upload or self.private:
            self[s.SOURCE] = FILE if upload else s.SOURCE.default

    def recipe(self) -> Recipe:
        return Recipe(
            n=int(self[s.N]),
            p=int(self[s.P]),
            rho=self[s.RHO],
            std=(self[s.STD_X], self[s.STD_Y]),
            mean=(self[s.MEAN_X], self[s.MEAN_Y]),
            structure=self[s.STRUCTURE],
            matrix=self[s.MATRIX] if self[s.STRUCTURE] == "typed" else "",
            heavy_tails=self[s.HEAVY],
            outlier_share=self[s.SHARE] / 100,
            outlier_kind=self[s.KIND],
            seed=int(self[s.SEED]),
        )

    @property
    def data(self) -> Dataset:
        """The data on show. Raises DataError if the generator's typed matrix is not valid."""
        name = self[s.SOURCE]
        source: Table | Recipe | None
        if self.private and self.upload:
            source = self.upload.table
        else:
            source = self.recipe() if name == "gen" else _example(name)
        return self._dataset(self.sources[name], source, self[s.VARIABLES], self[s.LOG], self[s.LABEL], self[s.GROUP])

    @memo
    def _dataset(self, *arguments: Any) -> Dataset:
        return Dataset(*arguments)

    def _scope(self, setting: Setting[Any]) -> dict[str, Any]:
        if setting.scope == "app":
            return self._values["app"]
        return self._values[setting.scope, self.page if setting.scope == "page" else self[s.SOURCE]]
