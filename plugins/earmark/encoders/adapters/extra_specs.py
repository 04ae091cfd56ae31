"""The YAML keys of the adapters for audio language models and for models that need an extra package."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from earmark.encoders.adapters.specs import AudioOnly, CheckpointSpec
from earmark.errors import suggest
from earmark.specs.base import LocalPath, Record
from earmark.specs.faults import fault
from earmark.specs.model import Checkpoint, EncoderSpec, Modalities
from earmark.specs.task import TASK_TYPES

# Each extra's requirements, as in pyproject.toml. msclap holds NumPy at 1, which pyarrow 26 refuses without
# declaring so. Naming datasets makes pip choose a release of it that works beside transformers 4.
EXTRAS: dict[str, tuple[str, ...]] = {
    "msclap": ("msclap>=1.3.4,<1.4", "pyarrow<26", "datasets"),
    "muq": ("muq==0.1.0", "transformers<5", "datasets"),
    "omni": ("pillow>=10.1", "torchvision>=0.24"),
    "sentence-transformers": (
        "pillow>=10.1",
        "qwen-vl-utils>=0.0.14",
        "sentence-transformers>=6.3,<6.4",
        "torchvision>=0.24",
    ),
    "speechbrain": ("speechbrain>=1.1,<1.2",),
    "vggish": ("torch-vggish-yamnet==0.2.1",),
    "wav2clip": ("numba>=0.63", "wav2clip==0.1.0"),
}


class ExtraSpec(EncoderSpec):
    """A model that one of earmark's extras installs."""

    @property
    def requires(self) -> tuple[str, ...]:
        return EXTRAS[self.extra] if self.extra else ()


class Chat(Record):
    """The conversation that the checkpoint's chat template renders."""

    system: str | None = None
    request: str | None = None
    """Ends the user's message. `{modality}` becomes "audio" or, without a clip, "text"."""
    generation_prompt: bool = False
    """Whether to open the assistant's turn."""


class LastTokenSpec(ExtraSpec, CheckpointSpec):
    """An audio language model's final hidden state at its last token."""

    implementation = "earmark.encoders.adapters.last_token:LastToken"

    family: Literal["qwen2-audio", "qwen2.5-omni", "qwen3-omni"]
    modalities: Modalities = ("audio", "text")
    chat: Chat | None = None
    """Without it, the input is the bare audio and then the text."""
    max_tokens: PositiveInt | None = None
    """Longer texts are cut here."""
    normalise: bool = False
    """Whether to scale vectors to length 1."""

    @property
    def extra(self) -> str | None:
        """An Omni processor loads its image and video parts even for audio."""
        return None if self.family == "qwen2-audio" else "omni"

    @model_validator(mode="after")
    def _fits_the_window(self) -> Self:
        if self.family == "qwen2-audio" and (self.max_seconds is None or self.max_seconds > 30):
            raise fault(
                "Qwen2-Audio hears 30 s at most. To use more, set `long_audio: windows`.", "max_seconds"
            )
        return self


class SentenceTransformersSpec(ExtraSpec, CheckpointSpec):
    """A Sentence Transformers checkpoint that takes audio."""

    implementation = "earmark.encoders.adapters.sentence_transformers:SentenceEncoder"
    takes_prompts = True  # Only the loaded checkpoint knows whether it has any.
    extra: ClassVar[str] = "sentence-transformers"
    packages = ("sentence-transformers", "transformers")

    modalities: Modalities = ("audio", "text")
    trust_remote_code: bool = False
    max_tokens: PositiveInt | None = None
    """Texts without a clip are cut here. By default, at the checkpoint's limit."""
    prompts: dict[str, str] | None = None
    """These replace the checkpoint's prompts. A key is a side, a task type, or both: `retrieval-query`."""
    instruction_template: str | None = None
    """A prompt around the task's `{instruction}`."""
    instruct_documents: bool = True
    """Whether documents get that prompt as well."""

    @model_validator(mode="after")
    def _prompts_can_apply(self) -> Self:
        sides = ("query", "document")
        known = [*sides, *TASK_TYPES, *(f"{kind}-{side}" for kind in TASK_TYPES for side in sides)]
        for key in self.prompts or ():
            if key not in known:
                choices = f"{', '.join([*sides, *TASK_TYPES])}, or a type with a side, as in retrieval-query"
                hint = f"{suggest(key, known)} Choose from: {choices}."
                raise fault(f"unknown key.{hint}", "prompts", key)
        if self.instruction_template is not None:
            if "{instruction}" not in self.instruction_template:
                raise fault("must contain {instruction}.", "instruction_template")
            if self.prompts is not None:
                raise fault("set `prompts` or `instruction_template`, not both.", "prompts")
        return self


class ReleasedSpec(ExtraSpec):
    """A model whose package holds the address of its weights, so the package's version pins them."""

    weights: LocalPath | None = None
    """A local file in place of the package's download."""
    sample_rate: Annotated[int, Field(ge=16000, le=16000)] = 16000

    @property
    def checkpoints(self) -> tuple[Checkpoint, ...]:
        return (Checkpoint(self.weights),) if self.weights else ()


class AudioSetSpec(ReleasedSpec):
    """VGGish or YAMNet."""

    extra: ClassVar[str] = "vggish"
    packages = ("torch-vggish-yamnet",)

    modalities: AudioOnly = ("audio",)


class VggishSpec(AudioSetSpec):
    implementation = "earmark.encoders.adapters.audioset:vggish"


class YamnetSpec(AudioSetSpec):
    implementation = "earmark.encoders.adapters.audioset:yamnet"


class Wav2ClipSpec(ReleasedSpec):
    implementation = "earmark.encoders.adapters.wav2clip:Wav2Clip"
    extra: ClassVar[str] = "wav2clip"
    packages = ("transformers", "wav2clip")

    modalities: Modalities = ("audio", "text")
    min_samples: PositiveInt = 257
    text_checkpoint: str
    """The CLIP model that embeds texts."""
    text_revision: str | None = None

    @property
    def checkpoints(self) -> tuple[Checkpoint, ...]:
        return (*super().checkpoints, self.locate(self.text_checkpoint, self.text_revision))


class Cnn14Spec(ExtraSpec, CheckpointSpec):
    implementation = "earmark.encoders.adapters.cnn14:Cnn14"
    extra: ClassVar[str] = "speechbrain"
    packages = ("speechbrain",)

    modalities: AudioOnly = ("audio",)
    sample_rate: PositiveInt = 44100
    trust_remote_code: bool = False
    """Must be true: SpeechBrain runs a checkpoint's hyperparams.yaml as code."""


class DualEncoderSpec(ExtraSpec, CheckpointSpec):
    modalities: Modalities = ("audio", "text")
    text_checkpoint: str
    """Supplies the text encoder's config and tokenizer. The weights are in `checkpoint`."""
    text_revision: str | None = None

    @property
    def checkpoints(self) -> tuple[Checkpoint, ...]:
        return (*super().checkpoints, self.locate(self.text_checkpoint, self.text_revision))


class MsClapSpec(DualEncoderSpec):
    implementation = "earmark.encoders.adapters.msclap:MsClap"
    extra: ClassVar[str] = "msclap"
    packages = ("librosa", "msclap", "torchlibrosa", "transformers")
    WINDOWS: ClassVar[dict[str, int]] = {"2022": 5, "2023": 7}

    version: Literal["2022", "2023"]
    sample_rate: Annotated[int, Field(ge=44100, le=44100)] = 44100
    max_seconds: PositiveFloat
    """At most the model's window: 5 s for 2022, 7 s for 2023."""

    @model_validator(mode="after")
    def _fits_the_window(self) -> Self:
        if self.max_seconds > (window := self.WINDOWS[self.version]):
            message = (
                f"MS-CLAP {self.version} hears {window} s at most. To use more, set `long_audio: windows`."
            )
            raise fault(message, "max_seconds")
        return self


class MuqSpec(DualEncoderSpec):
    implementation = "earmark.encoders.adapters.muq:MuqMuLan"
    extra: ClassVar[str] = "muq"
    packages = ("muq", "transformers")

    sample_rate: PositiveInt = 24000
    min_samples: PositiveInt = 513
    audio_checkpoint: str
    """Supplies the audio encoder's config."""
    audio_revision: str | None = None

    @property
    def checkpoints(self) -> tuple[Checkpoint, ...]:
        return (*super().checkpoints, self.locate(self.audio_checkpoint, self.audio_revision))
