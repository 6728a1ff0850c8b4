import pytest

from mdcore.job.run import denoise
from mdcore.job.settings import Options
from tests.media.making import save_all, shot


@pytest.fixture(scope="session")
def local(tmp_path_factory):
    """The local run that every farm must match."""
    folder = tmp_path_factory.mktemp("local")
    return denoise([save_all(folder / "in", shot(24), first=1001)], folder / "out", Options(time_scale=16))


@pytest.fixture
def out(tmp_path):
    return tmp_path / """it's a "shot" $HOME `id` 100%j {{Param.Job}} <&> é""" / "out"
