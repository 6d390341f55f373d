"""The server's half of the live view: a request from the browser in, a frame out."""

import secrets
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any
from weakref import WeakValueDictionary

from covariance_explorer.live import wire
from covariance_explorer.live.view import BaseView

BYTES_PER_SECOND = 2_250_000  # shared by everyone who is dragging: 18 Mbit/s
QUICK = 0.015  # seconds

BY_TOKEN: WeakValueDictionary[str, Connection] = WeakValueDictionary()
_dragging: dict[str, float] = {}


class Connection(ABC):
    """One for each browser tab. Its `token` is the secret by which that tab reaches it."""

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(18)
        self._client, self._seq, self._frames, self._quick = "", 0, 0, False
        self._sent: dict[int, dict[str, int]] = {}
        BY_TOKEN[self.token] = self

    @property
    @abstractmethod
    def lock(self) -> threading.RLock:
        """Held while a request is answered."""

    @abstractmethod
    def apply(self, key: str, text: str, *, private: bool) -> None:
        """Change a setting, or handle an event. `private` says that the view it came from was."""

    @abstractmethod
    def pulse(self) -> dict[str, Any]:
        """Note that the tab is still there, and tell it whether its page is `stale`. It must not wait."""

    @abstractmethod
    def download(self, number: int) -> Iterable[bytes]:
        """The content of one of the view's files. Raises DataError if it cannot be made."""

    @abstractmethod
    def draw(self, moving: bool) -> tuple[BaseView, dict[str, Any]]:
        """The view, and the frame's other parts by name."""

    @abstractmethod
    def status(self) -> dict[str, Any]:
        """For a message's header: the `view`'s name, whether its page is `stale`, and whether it is `private`."""

    def is_new(self, request: Mapping[str, Any]) -> bool:
        """Streamlit repeats a component's last request on every rerun."""
        return request.get("token") == self.token and (request["client"] != self._client or request["seq"] > self._seq)

    def answer_at_once(self, request: Mapping[str, Any]) -> bytes | None:
        """`answer`, if it is safe on the event loop: a drag of small data whose frames have been quick.

        Handing such a frame to a thread would add a fifth to its cost.
        """
        if request.get("moving") and self._quick and (lock := self.lock).acquire(blocking=False):
            try:
                return self.answer(request)
            finally:
                lock.release()
        return None

    def answer(self, request: Mapping[str, Any] | None = None) -> bytes:
        """The frame after `request`, less what its sender already has. Without a request, the whole frame."""
        began = time.thread_time()
        if request:
            with self.lock:
                self._receive(request)
        with self.lock:  # taken anew, since a request may have changed whose lock it is
            moving, base = (bool(request.get("moving")), request.get("base")) if request else (False, None)
            parts, status = wire.frame(*self.draw(moving), moving=moving), self.status()
            self._frames += 1
            header = status | {
                "id": self._frames,
                "base": base if base in self._sent else None,
                "token": self.token,
                "client": self._client,
                "seq": self._seq,
                "moving": moving,
                "msPerByte": self._share_of_line(moving),
            }
            data, self._sent[self._frames] = wire.message(header, parts, self._sent.get(base or 0, {}))
            self._sent.pop(self._frames - 6, None)
            self._quick = moving and not status["private"] and time.thread_time() - began < QUICK
            return data

    def _receive(self, request: Mapping[str, Any]) -> None:
        """A change is resent until it is acknowledged, so each carries its own number."""
        if request["client"] != self._client:
            self._client, self._seq = request["client"], 0
        for key, seq, text in request["changes"]:
            if seq > self._seq:
                self.apply(key, text, private=bool(request.get("private")))
        self._seq = max(self._seq, request["seq"])

    def _share_of_line(self, moving: bool) -> float:
        """How long the browser should wait for each byte it received, before it asks again."""
        now = time.monotonic()
        if moving:
            _dragging[self.token] = now
        for token, since in list(_dragging.items()):
            if now - since > 1:
                _dragging.pop(token, None)
        return 1000 * len(_dragging) / BYTES_PER_SECOND
