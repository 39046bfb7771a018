import pytest


@pytest.fixture(scope="session", autouse=True)
def run_folder(tmp_path_factory):
    """What `kummer run` generates stays out of this machine's own folders."""
    folder = tmp_path_factory.mktemp("run")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KUMMER_RUN_DIR", str(folder))
        yield folder
