# SPDX-License-Identifier: MIT
"""Runs QEMU and the model side by side, and judges how the run went."""

import os
import re
import socket
import subprocess
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from . import Failure, run
from .kernels import Kernel

QEMU = os.environ.get("QEMU", "qemu-system-x86_64")
TESTED_QEMU = "7.2"
FIRST_SLOT = 4

KERNEL_WARNING = re.compile(
    r"WARNING:|BUG:|Oops|UBSAN:|Kernel panic|INFO: (task|rcu|trying)")


@dataclass
class Machine:
    kernel: Kernel
    initramfs: Path
    gpus: list[str]
    cpus: int
    trace: Path | None
    timeout: float | None
    interactive: bool
    scratch: Path


def check_qemu() -> str:
    """Return QEMU's version, unless it is known not to work."""
    found = re.search(r"version (\d+\.\d+)", run(QEMU, "--version"))
    version = found[1] if found else "of unknown version"
    cause = None
    if version == "10.0":
        cause = "x-pci-proxy-dev crashes it under software emulation"
    elif "x-pci-proxy-dev" not in run(QEMU, "-device", "help"):
        cause = "it has no x-pci-proxy-dev"
    if cause:
        raise Failure(f"QEMU {version} cannot host the model: {cause}. "
                      f"Set QEMU to version {TESTED_QEMU}, Debian 12's.")
    return version


def _qemu_command(machine: Machine, devices: list[socket.socket],
                  ports: dict[str, socket.socket]) -> list[str]:
    words = [
        QEMU, "-nodefaults", "-display", "none", "-no-reboot",
        # With more threads, QEMU drops register accesses that overlap.
        "-accel", "tcg,thread=single", "-smp", str(machine.cpus),
        # The model reads the rings in guest memory.
        "-object", "memory-backend-memfd,id=ram,size=1G,share=on",
        "-machine", "q35,sata=off,smbus=off,memory-backend=ram",
        "-kernel", str(machine.kernel.image),
        "-initrd", str(machine.initramfs),
        "-append", "console=ttyS0 loglevel=5 panic=-1 oops=panic "
                   "panic_on_warn=1 no_timer_check mitigations=off",
        "-serial", f"file:{machine.scratch}/console",
        "-device", "virtio-serial-pci,addr=2",
    ]
    if machine.interactive:
        words += ["-chardev", "stdio,id=shell,signal=off",
                  "-serial", "chardev:shell"]
    for slot, end in enumerate(devices, FIRST_SLOT):
        words += ["-device", f"x-pci-proxy-dev,id=slot{slot},addr={slot:x},"
                             f"fd={end.fileno()}"]
    for name, end in ports.items():
        words += ["-chardev", f"socket,id={name},fd={end.fileno()}",
                  "-device", f"virtserialport,chardev={name},name={name}"]
    return words


def _start(words: list[str], ends: list[socket.socket], log: Path,
           terminal: bool = False) -> subprocess.Popen[bytes]:
    """Start a process, which dies with us, and hand it the sockets."""
    quiet = None if terminal else subprocess.DEVNULL
    with log.open("w") as errors:
        process = subprocess.Popen(
            ["setpriv", "--pdeathsig=KILL", *words], stdin=quiet, stdout=quiet,
            stderr=errors, pass_fds=[end.fileno() for end in ends])
    for end in ends:
        end.close()
    return process


def _pass_input(port: socket.socket) -> None:
    with suppress(OSError):
        while not os.isatty(0) and (data := os.read(0, 65536)):
            port.sendall(data)
    with suppress(OSError):
        port.shutdown(socket.SHUT_WR)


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


def _await_report(port: socket.socket, timeout: float | None) -> str:
    port.settimeout(timeout)
    try:
        return port.makefile(errors="replace").readline().strip()
    except TimeoutError:
        return f"failed: timed out after {timeout:g} s"
    except ConnectionResetError:
        return ""


def _verdict(scratch: Path, report: str, qemu: int, model: int,
             version: str) -> int:
    def lines(name: str) -> list[str]:
        path = scratch / name
        return path.read_text(errors="replace").splitlines() \
            if path.exists() else []

    def failure(cause: str, evidence: list[str]) -> Failure:
        return Failure("\n".join([cause, *evidence]))

    console = lines("console")
    for number, line in enumerate(console):
        if KERNEL_WARNING.search(line):
            raise failure("the kernel warned:", console[number:number + 150])
    if not report and qemu:
        how = f"signal {-qemu}" if qemu < 0 else f"status {qemu}"
        raise failure(f"QEMU {version} ended with {how}; {TESTED_QEMU} is the "
                      "version known to host the model",
                      lines("model") + lines("qemu")[:5])
    if not report.startswith("exit "):
        raise failure(report.removeprefix("failed: ") or "the guest fell "
                      "silent", lines("model") + console[-20:])
    if model:
        raise failure("the model objects:", lines("model"))
    if any("re-entrant" in line for line in lines("qemu")):
        raise failure("QEMU dropped a register access:", lines("qemu"))
    return int(report.split()[1])


def boot(machine: Machine, version: str) -> int:
    """Return the status of the guest's command."""
    pairs = [socket.socketpair() for _ in range(len(machine.gpus) + 1)]
    model_ends, devices = ([pair[side] for pair in pairs] for side in (0, 1))
    ours, theirs = {}, {}
    for name in "stdin", "stdout", "stderr", "status":
        ours[name], theirs[name] = socket.socketpair()

    model = _start([str(machine.scratch / "gpusim-host"),
                    *(f"--socket={end.fileno()}" for end in model_ends),
                    *([f"--trace={machine.trace}"] if machine.trace else []),
                    "--", *machine.gpus],
                   model_ends, machine.scratch / "model")
    qemu = _start(_qemu_command(machine, devices, theirs),
                  [*devices, *theirs.values()], machine.scratch / "qemu",
                  machine.interactive)
    outputs = [_Output(ours["stdout"], 1), _Output(ours["stderr"], 2)]
    if not machine.interactive:
        threading.Thread(target=_pass_input, args=[ours["stdin"]],
                         daemon=True).start()

    try:
        report = _await_report(ours["status"], machine.timeout)
        if report.startswith("exit "):
            for output, size in zip(outputs, report.split()[2:]):
                output.await_size(int(size))
        elif not report:
            with suppress(subprocess.TimeoutExpired):
                qemu.wait(5)
    finally:
        # Asked nicely first, so that it restores the terminal.
        qemu.terminate()
        for process in qemu, model:
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)
            process.kill()
    for output in outputs:
        output.join()
    return _verdict(machine.scratch, report, qemu.wait(), model.wait(),
                    version)
