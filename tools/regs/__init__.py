# SPDX-License-Identifier: MIT
"""The parts of tools/gen-regs."""
