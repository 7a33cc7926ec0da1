"""Each method with just enough training for three easy classes."""

from shda.registry import METHODS

QUICK = {"random_state": 0, "width": 64, "n_rounds": 5, "steps": 100, "device": "cpu"}


def quick(key, **settings):
    model = METHODS[key].load()()
    settings = QUICK | ({"n_rounds": 30, "depth": 4} if key == "tnt" else {}) | settings
    return model.set_params(
        **{name: settings[name] for name in settings.keys() & model.get_params()}
    )
