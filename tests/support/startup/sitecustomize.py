"""Makes an error of each deprecation warning that is attributed to earmark's modules.

The tests put this folder on PYTHONPATH, so every Python process that they start runs this file first.
"""

import sys
import warnings

MODULES = r"earmark(\.|$)"
# Each is a message and a category. torch announces some deprecations with a plain UserWarning.
DEPRECATIONS = (
    ("", DeprecationWarning),
    ("", PendingDeprecationWarning),
    ("", FutureWarning),
    (r"[\s\S]*deprecat", Warning),
)


def forbid_deprecations() -> None:
    for message, category in DEPRECATIONS:
        warnings.filterwarnings("error", message, category, MODULES)
    # Without a -W option, each pytest run puts filters of its own before these. This one is Python's default.
    if not sys.warnoptions:
        sys.warnoptions.append("default::DeprecationWarning:__main__")


if __name__ == "sitecustomize":
    forbid_deprecations()
