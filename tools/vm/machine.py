# SPDX-License-Identifier: MIT
"""One run: the resumed guest and the model side by side, and its streams."""

import os
import socket
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from . import Failure, coverage
from .qemu import Board, Qemu, devices, reap, spawn

FIRST_SLOT = 4


@dataclass
class Run:
    board: Board
    state: Path
    payload: Path
    gpus: list[str]
    trace: Path | None
    timeout: float | None
    interactive: bool
    scratch: Path


def _feed(port: socket.socket, chunks: Iterable[bytes]) -> None:
    def work() -> None:
        with suppress(OSError):
            for chunk in chunks:
                port.sendall(chunk)
        with suppress(OSError):
            port.shutdown(socket.SHUT_WR)

    threading.Thread(target=work, daemon=True).start()


class _Output(threading.Thread):
    """Passes on one of the guest's streams, and counts its bytes."""

    def __init__(self, port: socket.socket, fd: int) -> None:
        super().__init__(daemon=True)
        self.port, self.fd, self.size = port, fd, 0
        self.start()

    def run(self) -> None:
        with suppress(ConnectionResetError):
            while data := self.port.recv(65536):
                self.size += len(data)
                # Read on when our reader has gone, or the guest would hang.
                with suppress(OSError):
                    while data:
                        data = data[os.write(self.fd, data):]

    def await_size(self, size: int) -> None:
        """QEMU still holds what a slow reader has not made room for."""
        while self.size < size and self.is_alive():
            self.join(0.01)


def resume(run: Run) -> int:
    """Return the status of the guest's command."""
    pairs = [socket.socketpair() for _ in range(len(run.gpus) + 1)]
    model_ends, qemu_ends = zip(*pairs)
    state = run.state.open("rb")
    qemu = Qemu(run.board, run.scratch, [
        "-incoming", f"fd:{state.fileno()}",
        *devices(f"x-pci-proxy-dev,addr={slot:x},fd={end.fileno()}"
                 for slot, end in enumerate(qemu_ends, FIRST_SLOT))
    ], [state, *qemu_ends], run.interactive)
    interrupts = qemu.ports["interrupts"]
    model = spawn(["./gpusim-host", f"--interrupts={interrupts.fileno()}",
                   *(f"--socket={end.fileno()}" for end in model_ends),
                   *([f"--trace={run.trace.absolute()}"] if run.trace else []),
                   "--", *run.gpus], [interrupts, *model_ends],
                  run.scratch / "model")

    _feed(qemu.ports["payload"], [run.payload.read_bytes()])
    _feed(qemu.ports["stdin"],
          [] if os.isatty(0) else iter(lambda: os.read(0, 65536), b""))
    files = (run.scratch / "files").open("wb")
    outputs = [_Output(qemu.ports["stdout"], 1),
               _Output(qemu.ports["stderr"], 2),
               _Output(qemu.ports["files"], files.fileno())]
    try:
        report = qemu.await_report(run.timeout)
        if report.startswith("exit "):
            for output, size in zip(outputs, report.split()[2:]):
                output.await_size(int(size))
    finally:
        qemu.end()
        objection = reap(model, 10)
    for output in outputs:
        output.join()
    files.close()

    qemu.judge(report, "exit ")
    if objection:
        raise Failure("the model objects:", *qemu.log("model"))
    if run.board.kernel.debug:
        coverage.keep(Path(files.name))
    return int(report.split()[1])
