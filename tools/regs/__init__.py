# SPDX-License-Identifier: MIT
"""The module's register tables, derived from Linux's register headers."""
