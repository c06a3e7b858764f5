# SPDX-License-Identifier: MIT
"""Register accesses and memory: prints the tables of Documentation/cost.rst.
"""

from rig.cost import CHIPS, MACHINE, floor, measure, mesa_query, mesa_start
from rig.guest import Guest
from rig.sysfs import PMUS

USERS = 1, 8, 80
IDLE_SECONDS = 11


def rows(guest, chip):
    """Yield a name, and for some users: our cost, Mesa's, and the floor."""
    one, twelve = [chip.hit], chip.twelve

    def reads(events, recent=False):
        return lambda users: (
            measure(guest, chip, "read", events, users, recent),
            mesa_query(chip, events).times(users),
            floor(chip, events).times(users))

    yield "Open twelve", lambda users: (
        measure(guest, chip, "open", twelve, users),
        mesa_start(chip, twelve).times(users), None)
    yield "Read L2 hits", reads(one)
    yield "The same, within 1 ms", reads(one, recent=True)
    yield "Read TA, TD, TCP", reads(chip.textures)
    yield "10 ms interval of twelve", reads(twelve)
    yield "Switch, L2 hits", lambda users: (
        measure(guest, chip, "switch", one, users),
        mesa_query(chip, one).times(users), floor(chip, one).times(2))
    yield "Rotate twelve", lambda users: (
        measure(guest, chip, "rotate", twelve, users),
        mesa_query(chip, twelve).times(users), floor(chip, twelve))


def show(cost):
    return f"{cost.reads}+{cost.writes}" if cost else "none"


def accesses(guest, chip):
    widths = 24, 5, 12, 12, 12
    rule = "  ".join("=" * width for width in widths)

    def line(*cells):
        print("  ".join(map(str.ljust, cells, widths)).rstrip(), flush=True)

    print(rule)
    line(chip.name, "Users", "Module", "Mesa", "Floor")
    print(rule)
    for name, costs in rows(guest, chip):
        for users in USERS:
            line(name if users == 1 else "..", str(users),
                 *map(show, costs(users)))
    print(rule)

    idle = measure(guest, chip, "idle", chip.twelve)
    interval = guest.run(
        f"cat {PMUS}/amdgpu{chip.number}/perf_event_mux_interval_ms").strip()
    print(f"\nTwelve open, nobody reading: {idle.reads / IDLE_SECONDS:.0f} "
          f"reads a second. A turn: {interval} ms.\n")


def kernel_kib(guest):
    lines = guest.run("sleep 1; cat /proc/meminfo").splitlines()
    return sum(int(line.split()[1]) for line in lines
               if line.startswith(("Slab:", "VmallocUsed:", "Percpu:")))


def memory(chip, gpus=8):
    """Eight GPUs, so that the rounding to pages and slabs matters less."""
    guest = Guest("6.12", [chip.name] * gpus, "--driver=standin")
    loaded = kernel_kib(guest)
    text = int(guest.run("cat /sys/module/amdgpu_perf/coresize")) / 1024
    guest.run("rmmod amdgpu_perf")
    each = (loaded - kernel_kib(guest) - text) / gpus
    guest.close()
    print(f"Memory, {chip.name}: {each:.0f} KiB a GPU, "
          f"and {text:.0f} KiB of module")


def main():
    guest = Guest(*MACHINE)
    for chip in CHIPS:
        accesses(guest, chip)
    guest.close()
    memory(CHIPS[-1])


main()
