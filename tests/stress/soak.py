# SPDX-License-Identifier: MIT
"""What "make stress" runs: tests/stress, for as long as asked."""

import argparse
import random
import subprocess
import sys

from rig.harness import BUILD, RUN_VM

STRESS = BUILD / "tests/stress"

# Three families, with few units each, since a register access is slow here.
GCN = "bonaire,absent_cus=0x7a"
RDNA = "navi31,absent_ses=0x3d,absent_wgps=0xd,absent_tccs=0xffffca"
CDNA = "mi300a,absent_xccs=0x3a,absent_ses=0xe,absent_cus=0x3fa"
OLD_CDNA = "mi200,absent_ses=0xfd,absent_cus=0xfffa"


def machine(kernel):
    """Return the GPUs, and run-vm's other options."""
    return ([GCN, RDNA, OLD_CDNA if kernel == "6.1" else CDNA],
            ["--driver=standin", f"--copy={STRESS}",
             *["--kmemleak", "--icount"] * (kernel == "debug")])


def natural(text):
    if not 0 <= int(text) < 2**32:
        raise ValueError(text)
    return int(text)


def main():
    parser = argparse.ArgumentParser(prog='make stress STRESS="..."',
                                     allow_abbrev=False)
    add = parser.add_argument
    add("--seed", type=natural, default=random.randrange(2**31),
        help="of the first round (default: at random)")
    add("--rounds", type=natural, help="default: 20, or as many as it takes")
    add("--minutes", type=natural, default=0, help="to go on for at least")
    add("--operations", type=natural, default=5000,
        help="in each round (default: %(default)s)")
    add("--kernel", choices=["debug", "6.1", "6.12"], default="debug")
    args = parser.parse_args()
    rounds = args.rounds or (1 if args.minutes else 20)

    print(f"seed {args.seed}", flush=True)
    gpus, options = machine(args.kernel)
    # The program has a watchdog of its own. This is for a kernel that stops.
    timeout = 60 * args.minutes + rounds * (600 + args.operations // 10)
    return subprocess.call(
        [RUN_VM, f"--kernel={args.kernel}", f"--timeout={timeout}", *options,
         *(f"--gpu={gpu}" for gpu in gpus), "--", "stress", "storm",
         *map(str, [args.seed, args.operations, rounds, 60 * args.minutes])],
        stdin=subprocess.DEVNULL)


if __name__ == "__main__":
    sys.exit(main())
