# SPDX-License-Identifier: MIT
"""The event tables' loader, and what is generated from them."""
