# SPDX-License-Identifier: MIT
"""Reads what amdgpu-perf export serves."""


def value(text, family, **labels):
    found, = (line.rpartition(" ")[2] for line in text.splitlines()
              if line.startswith(f"amdgpu_perf_{family}{{") and
              all(f'{name}="{v}"' in line for name, v in labels.items()))
    return float(found)
