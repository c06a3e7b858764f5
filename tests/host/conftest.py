# SPDX-License-Identifier: MIT
"""The fixture of the tests that fake the kernel."""

import pytest

from rig.fake_host import Host


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path)
