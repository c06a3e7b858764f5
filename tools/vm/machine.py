# SPDX-License-Identifier: MIT
"""One run: the resumed guest and the model side by side, and its streams."""

import os
import socket
import tempfile
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from . import BUILD, Failure, guest, run, snapshot
from .qemu import Hardware, Process, Qemu, devices, reap, spawn

FIRST_SLOT = 4      # on the PCI bus: the GPUs, and then the model's mailbox
COVERAGE = BUILD / "coverage"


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


def _start(hardware: Hardware, job: guest.Job, state: Path,
           scratch: Path) -> tuple[Qemu, Process | None]:
    """Return QEMU, resuming the snapshot, and the model if there are GPUs."""
    functions = len(job.gpus) + 1 if job.gpus else 0
    pairs = [socket.socketpair() for _ in range(functions)]
    model_ends, qemu_ends = [a for a, _ in pairs], [b for _, b in pairs]
    saved = state.open("rb")
    words = ["-incoming", f"fd:{saved.fileno()}",
             *devices(f"x-pci-proxy-dev,addr={slot:x},fd={end.fileno()}"
                      for slot, end in enumerate(qemu_ends, FIRST_SLOT))]
    if job.disk:
        words += ["-device", "virtio-blk-pci,drive=disk,addr=3", "-drive",
                  f"if=none,id=disk,format=raw,snapshot=on,file={job.disk}"]
    qemu = Qemu(hardware, scratch, words, [saved, *qemu_ends],
                interactive=job.command is None)
    if not job.gpus:
        return qemu, None
    interrupts = qemu.ports["interrupts"]
    return qemu, spawn(
        ["./gpusim-host", f"--interrupts={interrupts.fileno()}",
         *(f"--socket={end.fileno()}" for end in model_ends),
         *([f"--trace={job.trace.absolute()}"] if job.trace else []),
         "--", *job.gpus], [interrupts, *model_ends], scratch / "model")


def execute(hardware: Hardware, job: guest.Job, scratch: Path,
            stdout: int = 1) -> int:
    """Return the status of the job's command."""
    root = guest.system(hardware.kernel, job.driver, scratch)
    state = snapshot.get(hardware, job.driver, root)
    payload = guest.payload(root, hardware.kernel, job, scratch)
    qemu, model = _start(hardware, job, state, scratch)

    _feed(qemu.ports["payload"], [payload])
    _feed(qemu.ports["stdin"],
          [] if os.isatty(0) else iter(lambda: os.read(0, 65536), b""))
    gcov = (scratch / "gcov.tar").open("wb")
    outputs = [_Output(qemu.ports["stdout"], stdout),
               _Output(qemu.ports["stderr"], 2),
               _Output(qemu.ports["files"], gcov.fileno())]
    try:
        report = qemu.await_report(
            None if job.command is None else job.timeout)
        if report.startswith("exit "):
            for output, size in zip(outputs, report.split()[2:]):
                output.await_size(int(size))
    finally:
        qemu.end()
        model_failed = model and reap(model, 10)
    for output in outputs:
        output.join()
    gcov.close()

    qemu.check(report, "exit ")
    if model_failed:
        raise Failure("the model objects:", *qemu.log("model"))
    if hardware.kernel.debug:
        COVERAGE.mkdir(exist_ok=True)
        run("tar", "-xmf", gcov.name, "-C", tempfile.mkdtemp(dir=COVERAGE))
    return int(report.split()[1])
