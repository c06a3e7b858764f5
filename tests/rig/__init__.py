# SPDX-License-Identifier: MIT
"""What the tests share: guests, steps, fakes and drivers of our programs."""
