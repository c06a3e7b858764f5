# SPDX-License-Identifier: MIT
"""The shared guests, and the closing line."""

import pytest

from harness import GPUS, Guest

KERNELS = ["6.1", "6.12", "debug"]


@pytest.fixture(scope="session")
def kernel(request):
    return request.param


@pytest.fixture(scope="session")
def machine(kernel):
    # Only the stand-in binds to a virtual function.
    guest = Guest(kernel, GPUS + ["vega10,vf=1"] * (kernel == "debug"))
    guest.check_model()     # and forget amdgpu's accesses
    yield guest
    guest.close()


@pytest.fixture
def guest(machine):
    """The running guest. A test that breaks the model's rules fails here."""
    yield machine
    machine.check_model()


def pytest_configure(config):
    config.addinivalue_line("markers", "kernels: run on these kernels only")


def pytest_generate_tests(metafunc):
    if "kernel" in metafunc.fixturenames:
        only = metafunc.definition.get_closest_marker("kernels")
        # The same objects each time: pytest boots anew for a mere equal.
        names = [name for name in KERNELS if not only or name in only.args]
        metafunc.parametrize("kernel", names, indirect=True, scope="session")


@pytest.hookimpl(hookwrapper=True)
def pytest_collection_modifyitems(items):
    """Boot each kernel once, in one worker, and the slowest first."""
    def kernel_of(item):
        return item.callspec.params.get("kernel", "") \
            if hasattr(item, "callspec") else ""

    for item in filter(kernel_of, items):
        item.add_marker(pytest.mark.xdist_group(kernel_of(item)))
    yield
    items.sort(key=kernel_of, reverse=True)


def pytest_unconfigure(config):
    if hasattr(config, "workerinput"):
        return
    stats = config.pluginmanager.get_plugin("terminalreporter").stats

    def names(*outcomes):
        return {report.nodeid for outcome in outcomes
                for report in stats.get(outcome, [])}

    failed, skipped = names("failed", "error"), names("skipped")
    print(f"{len(names('passed') - failed)} passed, {len(failed)} failed" +
          (f", {len(skipped)} skipped" if skipped else ""))
