"""All that an open window changes in its process. The last window to close restores it.

- Garbage is collected on the GUI thread only, since a worker that collected could destroy Qt objects there.
- BLAS keeps to one thread, and parallel fits leave one core free, so that the window can paint.
- Threads switch more often. A repaint asks for the GIL dozens of times, and would wait 5 ms each time.
"""

import gc
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from PySide6.QtCore import QObject, QTimer

from ...engine.runtime.blas_threads import one_blas_thread
from ...engine.runtime.cores import reserve_one_core
from ...engine.runtime.garbage import freeze_objects, no_automatic_collection, unfreeze_objects
from ...engine.runtime.shared_setting import SharedSetting

# Windows waits in whole milliseconds, rounded down, and with none a waiting thread would spin.
_SWITCH_SECONDS = 0.00101 if sys.platform == "win32" else 0.0002
_TICK_MILLISECONDS = 500
_TICKS_BETWEEN_FULL_COLLECTIONS = 120
_OBJECTS_OF_AN_IMPORT = 50_000


@contextmanager
def _tune_process() -> Iterator[None]:
    switch_seconds = sys.getswitchinterval()
    with no_automatic_collection(), one_blas_thread(), reserve_one_core():
        sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            yield
        finally:
            sys.setswitchinterval(switch_seconds + 1e-7)  # Python rounds down to whole microseconds
            unfreeze_objects()


_TUNING = SharedSetting(_tune_process)


class ProcessTuning(QObject):
    """One window's hold on the tuning, until `close`. Meanwhile it collects garbage on a timer."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._ticks = 0
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS)
        self._timer.timeout.connect(self.collect_garbage)
        self._hold = ExitStack()
        self._hold.enter_context(_TUNING.hold())
        self._timer.start()

    def collect_garbage(self) -> None:
        """Collect the young generations, and now and then all of them."""
        self._ticks += 1
        if gc.get_count()[0] > _OBJECTS_OF_AN_IMPORT:
            freeze_objects()  # so many new objects are a library just imported, and walking them would stall the window
        gc.collect(2 if self._ticks % _TICKS_BETWEEN_FULL_COLLECTIONS == 0 else 1)

    def close(self) -> None:
        self._timer.stop()
        self._hold.close()
