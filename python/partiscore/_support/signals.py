"""Passes Ctrl-C on to native code that may not look for it."""

from __future__ import annotations

import contextlib
import os
import signal
import socket
import threading
from collections.abc import Callable, Collection, Iterator


@contextlib.contextmanager
def on_ctrl_c(
    interrupt: Callable[[], object], signals: Collection[int] = (signal.SIGINT,)
) -> Iterator[None]:
    """Call `interrupt` from another thread at once. Python still raises `KeyboardInterrupt`."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) != signal.default_int_handler:
        yield
        return
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    previous = signal.set_wakeup_fd(sender.fileno())

    def watch() -> None:
        with receiver:
            while numbers := receiver.recv(64):
                # An event loop may be waiting for the same signals.
                with contextlib.suppress(OSError):
                    os.write(previous, numbers)
                if any(number in signals for number in numbers):
                    interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    try:
        watcher.start()
        yield
    finally:
        signal.set_wakeup_fd(previous)
        sender.shutdown(socket.SHUT_WR)
        watcher.join()
        sender.close()
