import os
import subprocess

import pytest

from control_plane import ControlPlane
from kubelet import Kubelet


@pytest.fixture(scope="session")
def plane():
    if "THROWAWAY_KUBECONFIG" not in os.environ:
        pytest.exit("these tests create roles and bindings; start them with tests/cluster/run")
    command = ["kubectl", "proxy", "--port=0", "--kubeconfig", os.environ["THROWAWAY_KUBECONFIG"]]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as proxy:
        yield ControlPlane("http://" + proxy.stdout.readline().split()[-1])
        proxy.kill()


@pytest.fixture
def kubelet(plane):
    stand_in = Kubelet(plane)
    stand_in.start()
    yield stand_in
    stand_in.is_stopped.set()
    stand_in.join()
