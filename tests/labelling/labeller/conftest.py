import pytest

from shda.labelling.labeller import members


@pytest.fixture(autouse=True, scope="package")
def small_forests():
    """Growing trees is most of a small fit's time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(members, "TREES", 10)
        patch.setattr(members, "FOLD_TREES", 3)
        yield
