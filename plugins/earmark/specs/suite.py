"""A suite's YAML file."""

from earmark.specs.base import Names, Spec
from earmark.specs.conditions import Conditions, Controls


class SuiteSpec(Spec):
    tasks: Names = ()
    """Members, beside the tasks that name this suite under `suites:`."""
    models: Names = ()
    """The models to run when the command line names none. By default, all."""
    subsets: dict[str, Names] = {}
    """Tasks of which only these subsets count."""
    conditions: Conditions = ()
    """Conditions under which every member is run as well."""
    controls: Controls = ()
    """Controls under which every reasoning task is run as well."""
