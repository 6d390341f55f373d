"""Everything that belongs to one user: settings, files and results. Nothing here is shared."""

import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any
from weakref import WeakSet, WeakValueDictionary

from covariance_explorer.live.markup import Changes
from covariance_explorer.live.settings import SETTINGS, Edits, RowSet, Setting
from covariance_explorer.shell import budget
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import forget, memo
from covariance_explorer.shell.uploads import OPTIONS, Upload, changes, same_stretch
from mvlib import Baseline, DataError
from mvlib.data.examples import EXAMPLES, example
from mvlib.data.generate import Recipe
from mvlib.data.table import Table
from mvlib.data.transform import log_name, unlogged_name
from mvlib.notes import listing
from mvlib.typing import Floats

FILE = "file"

GAVE_WAY = "Your file was unloaded while you were away, because the server ran short of memory. Drop it in again."

_SLOTS = "upload", "failed", "second", "second_failed", "baseline", "picture"
_example = cache(example)


class Session:
    size = 0  # for `memo`: making a Dataset is never a large job

    def __init__(self) -> None:
        self.lock, self.secret = threading.RLock(), secrets.token_urlsafe(18)
        self.last_used = self.last_seen = time.monotonic()
        """When its user last acted, and when its browser tab was last there."""
        self.twins: WeakSet[Session] = WeakSet([self])
        """The sessions of duplicated tabs, which share its files."""
        self._shared: WeakValueDictionary[int, object] = WeakValueDictionary()
        """By id, each file that it has ever shared with them, for as long as any tab holds that file."""
        budget.HOLDERS[self.secret] = self
        self.page = self.next_page = ""
        self.upload: Upload | None = None
        self.launched: Upload | None = None
        """The file that the server was started with, which a restart does not lose."""
        self.failed: Upload | None = None
        """The latest file, if it could not be read. The data on show stay as they were."""
        self.second: Upload | None = None
        """New rows, to judge against a baseline."""
        self.second_failed: Upload | None = None
        self.baseline: tuple[str, Baseline] | None = None
        self.picture: tuple[str, Floats] | None = None
        self.notices: list[str] = []
        self.news = ""
        """What the latest file changed, to be said once."""
        self.pointed: tuple[int, int] | None = None
        """The cell of a map that the pointer is on. It is no setting, since neither a link nor a reload keeps it."""
        self.stale = False
        """Whether a live view changed something that Streamlit's own widgets show."""
        self._opened = 0
        self.values: defaultdict[tuple[str, ...], dict[str, Any]] = defaultdict(dict)
        """By scope: the app's, each page's and each data source's."""

    def __getitem__[T](self, setting: Setting[T]) -> T:
        values = self._scope(setting)
        return values[setting.key] if setting.key in values else self.default(setting)

    def default[T](self, setting: Setting[T]) -> T:
        return setting.default if setting.default_for is None else setting.default_for(self)

    def __setitem__[T](self, setting: Setting[T], value: T) -> None:
        with self.lock:  # Streamlit's callbacks run before the page takes it
            if value != self[setting]:
                if setting is s.N and self[s.SOURCE] == "gen":
                    self._resize(int(self[s.N]), int(value))  # type: ignore[call-overload]
                if setting is s.SOURCE:
                    self._stop_judging_second()
                self.put(setting, value)
                for other in SETTINGS.values():
                    if setting in other.reset_by:
                        self._scope(other).pop(other.key, None)

    def _stop_judging_second(self) -> None:
        """Other data get their own verdict. The second file stays at hand on the New rows tab."""
        if self.second:
            self[s.JUDGED] = "rest"

    def _resize(self, old: int, new: int) -> None:
        """Added points are numbered after the sample's rows, so they move when it grows or shrinks."""

        def moved(row: int) -> int:
            return row + new - old if row > old else row if row <= new else 0

        self.put(s.EDITS, {moved(row): point for row, point in self[s.EDITS].items() if moved(row)})
        self.put(s.SELECTED, tuple(filter(None, map(moved, self[s.SELECTED]))))

    def put[T](self, setting: Setting[T], value: T) -> None:
        """Set without resetting the settings that depend on this one."""
        self._scope(setting)[setting.key] = value
        self.stale |= setting.reruns

    def update(self, values: Changes) -> None:
        for setting, value in values.items():
            self[setting] = value

    def set_text[T](self, setting: Setting[T], text: str) -> None:
        """Set from text, where nothing means the default. Raises ValueError."""
        self[setting] = setting.parse(text) if text else self.default(setting)

    def go(self, page: str, tab: str = "") -> None:
        """Have Streamlit open another page."""
        self.values["page", page] = {s.TAB.key: tab}
        self.next_page, self.stale = page, True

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
            if len(content) > budget.LARGE:
                self.drop_results()
            upload = old.corrected(content) if old and options is None else Upload.read(name, content, options)
            self.show(upload)

    def show(self, upload: Upload) -> None:
        with self.lock:
            old = self.upload if self.upload and self.upload.name == upload.name else None
            if upload.table is None:
                self.failed = upload
                return
            choices = self.values["data", FILE] if old and old.is_like(upload) else None
            self._replace(upload)
            if choices is None:
                self._stop_judging_second()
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
        ends = (s.FIRST, s.LAST)
        first, last = (int(choices.get(end.key, end.default)) for end in ends)
        lost = self._keep_baseline(first, last, old, new)
        for setting in (setting for key, setting in SETTINGS.items() if key in choices and setting not in ends):
            self.put(setting, choices[setting.key])
            outdated = isinstance(setting, Edits) or (isinstance(setting, RowSet) and not same_rows)
            self.put(setting, setting.default if outdated else self.valid(setting))
            lost += [setting.label.lower()] if self[setting] != choices[setting.key] else []
        return lost

    def _keep_baseline(self, first: int, last: int, old: Table, new: Table) -> list[str]:
        """Move the baseline's ends to where its rows now are, or else drop it and give its name."""
        if (first, last) == (s.FIRST.default, s.LAST.default):
            return []
        rows = same_stretch(old, new, first, last or len(old.data))
        if rows is None:
            return ["the rows of the baseline"]
        self.put(s.FIRST, rows[0])
        self.put(s.LAST, rows[1] if rows[1] < len(new.data) else s.LAST.default)
        return []

    def valid(self, setting: Setting[Any]) -> Any:
        """The setting's value, less any column or row that the data do not have. A column may have become its log."""
        value = self[setting]
        if not (setting.among and value):
            return value
        try:
            known = setting.among(self)
        except DataError:  # the view will say why there are no data
            return value

        def found(one: Any) -> list[Any]:
            names = (one, log_name(one), unlogged_name(one)) if isinstance(one, str) else (one,)
            return [name for name in names if name in known][:1]

        if isinstance(value, tuple):
            return tuple(name for one in value for name in found(one))
        return (found(value) or [self.default(setting)])[0]

    def settle(self) -> None:
        """Make every setting valid for the data on show, so that a link and its author cannot differ."""
        given = self.values["data", self[s.SOURCE]]
        for setting in [setting for key, setting in SETTINGS.items() if setting.among and given.get(key)]:
            if (value := self.valid(setting)) != given[setting.key]:
                self.put(setting, value)

    @property
    def files(self) -> list[Upload]:
        return [upload for upload in (self.upload, self.failed, self.second, self.second_failed) if upload]

    @property
    def has_files(self) -> bool:
        return bool(self.files or self.baseline or self.picture)

    @property
    def file_bytes(self) -> int:
        return sum(upload.bytes_held for upload in self.files)

    def take_files(self, other: Session) -> None:
        """Share another session's files, and copy the choices that were made on them."""
        for name in (*_SLOTS, "twins"):
            setattr(self, name, getattr(other, name))
        self.values["data", FILE] = dict(other.values["data", FILE])
        self.twins.add(self)
        for session in (self, other):
            session._shared.update({id(file): file for file in self._held().values()})

    def _held(self) -> dict[str, object]:
        """By slot, each file without its name."""
        slots = {name: getattr(self, name) for name in _SLOTS}
        return {name: held[1] if isinstance(held, tuple) else held for name, held in slots.items() if held}

    def forget(self, notice: str = "") -> None:
        """Drop every uploaded file, and all that came from them; in duplicates of this tab too.

        That includes a file that this tab has since removed or replaced.
        """
        mine = dict(self._shared) | {id(file): file for file in self._held().values()}
        for session in list(self.twins):
            with session.lock:
                shared = [name for name, file in session._held().items() if id(file) in mine]
                if not shared:
                    continue
                if session is not self or notice:
                    session.notices.append(notice or "Your files were forgotten in another tab.")
                for name in shared:
                    setattr(session, name, None)
                if "upload" in shared:
                    session._replace(None)
                session.drop_results()
                session.stale = True

    def drop_results(self) -> None:
        forget(self)

    def give_way(self, notice: str = GAVE_WAY) -> None:
        """Drop this tab's files alone, and tell its user."""
        self.twins.discard(self)
        self.twins = WeakSet([self])
        self.forget(notice)

    def _replace(self, upload: Upload | None) -> None:
        self.upload, self.failed = upload, None
        forget(self)
        self.values.pop(("data", FILE), None)
        for values in self.values.values():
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
            return self.values["app",]
        return self.values[setting.scope, self.page if setting.scope == "page" else self[s.SOURCE]]
