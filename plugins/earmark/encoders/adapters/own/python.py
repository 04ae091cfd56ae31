"""`adapter: python`: whatever a user's factory returns."""

import inspect
from types import ModuleType
from typing import Any

from earmark.encoders.adapters.own.adapter import ImportedAdapter
from earmark.encoders.adapters.own.specs import PythonModel
from earmark.encoders.contract import Adapter, Runtime
from earmark.errors import EarmarkError, suggest


def build(spec: PythonModel, runtime: Runtime) -> Adapter:
    target, _, name = spec.factory.rpartition(":")
    args = spec.located_args

    def make(module: ModuleType) -> Any:
        if not callable(factory := getattr(module, name, None)):
            raise EarmarkError(
                f"{spec.file}: {target} has no function {name!r}.{suggest(name, vars(module))}"
            )
        try:
            inspect.signature(factory).bind(runtime.device, **args)
        except TypeError as error:
            raise EarmarkError(f"{spec.file}: {name} is called as {name}(device, **args): {error}.") from None
        return factory(runtime.device, **args)

    return ImportedAdapter(target, make, spec, runtime)
