"""Hooks the parsers' modules that are loaded, and from then on each as it is imported.

No parser is imported for the guard's sake: one that is not used costs nothing, whatever its
version.
"""

import importlib
import sys
import threading
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from pdfbound._errors import GuardError
from pdfbound._guard import hooks, of_pdfminer, of_pypdf
from pdfbound._guard.session import CURRENT

_INSTALLERS: dict[str, Callable[[Any], None]] = {**of_pypdf.INSTALLERS, **of_pdfminer.INSTALLERS}
_TESTED = {"pypdf": of_pypdf.TESTED, "pdfminer": of_pdfminer.TESTED}

_lock = threading.RLock()
_seen: dict[str, ModuleType] = {}
_refusals: dict[str, str] = {}


def hook_parsers() -> None:
    with _lock:
        if hooks.any_was_replaced():
            _seen.clear()
        if _Watcher not in map(type, sys.meta_path[:1]):
            # It sees an import only if no finder before it does.
            sys.meta_path[:] = [_Watcher(), *(f for f in sys.meta_path if type(f) is not _Watcher)]
    for name in _INSTALLERS:
        if sys.modules.get(name) not in (None, _seen.get(name)):
            # This waits for a thread that is half way through the import.
            _install(name, importlib.import_module(name))
    require_hooked()


def require_hooked() -> None:
    for refusal in list(_refusals.values()):
        raise GuardError("unsupported", refusal)


def _install(name: str, module: ModuleType) -> None:
    with _lock:
        try:
            _INSTALLERS[name](module)
        except Exception as error:
            parser = name.partition(".")[0]
            version = getattr(sys.modules.get(parser), "__version__", "of this version")
            _refusals[name] = (
                f"{parser} {version} cannot be guarded ({error}); install {_TESTED[parser]}"
            )
        else:
            _refusals.pop(name, None)
        _seen[name] = module


class _Watcher:
    """A finder that leaves the finding to the others, and wraps the loader of a parser's module."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in _INSTALLERS:
            return None
        finders = list(sys.meta_path)
        for finder in finders[finders.index(self) + 1 :] if self in finders else finders:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                spec.loader = spec.loader and _Loader(spec.loader)  # type: ignore[assignment]
                return spec
        return None


class _Loader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._loader
        if module.__spec__:
            module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _install(module.__name__, module)
        # A thread without a guard may use any version.
        if CURRENT.get():
            require_hooked()
