"""The base of the types that mteb has no protocol for."""

from typing import Self

from pydantic import model_validator

from earmark.specs.faults import fault
from earmark.task_types.embedding.task import EmbeddingTask


class WithoutMteb(EmbeddingTask):
    @model_validator(mode="after")
    def _follows_its_field(self) -> Self:
        if self.conventions == "mteb":
            raise fault(f"mteb has no protocol for {self.type} of audio. Remove this key.", "conventions")
        return self
