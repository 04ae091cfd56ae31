"""The one place that loads a transformers checkpoint: quietly, from disk where it can, and whole."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from huggingface_hub import try_to_load_from_cache
from transformers.utils import logging

from earmark.encoders.contract import Runtime
from earmark.errors import EarmarkError, UnreachableError, some
from earmark.hub import downloads
from earmark.hub.errors import current_commit, explained
from earmark.specs.model import Checkpoint, EncoderSpec

# Only training reads it, and many fine-tuned speech checkpoints leave it out.
TRAINING_ONLY = "masked_spec_embed"


def load_model(
    cls: Any,
    checkpoint: Checkpoint,
    runtime: Runtime,
    *,
    used: str | Sequence[str] = "",
    unused: tuple[str, ...] = (),
    trust_remote_code: bool = False,
    **options: Any,
) -> Any:
    """A model ready for inference. Weights under a prefix in `used`, and none in `unused`, must load."""
    model, report = _load(
        checkpoint,
        lambda source, **where: cls.from_pretrained(
            source,
            dtype=runtime.dtype,
            trust_remote_code=trust_remote_code,
            output_loading_info=True,
            ignore_mismatched_sizes=True,  # They are reported below, by name.
            **where,
            **options,
        ),
    )
    misfits = (key if isinstance(key, str) else key[0] for key in report["mismatched_keys"])
    unloaded = {*report["missing_keys"], *misfits}
    prefixes = used if isinstance(used, str) else tuple(used)
    random = [
        name
        for name, weight in model.state_dict().items()
        if name in unloaded and name.startswith(prefixes) and not name.startswith(unused)
        if weight.is_floating_point() and not name.endswith(TRAINING_ONLY)
    ]
    if random:
        raise EarmarkError(
            f"{checkpoint.location} has no weights that fit {some(random, 3)}, so these layers of "
            f"{type(model).__name__} would be random. Check that its weights and config.json belong together."
        )
    return model.requires_grad_(False).eval().to(runtime.device)


def load_processor(
    cls: Any, checkpoint: Checkpoint, *, trust_remote_code: bool = False, **options: Any
) -> Any:
    """A config, feature extractor, tokenizer or processor."""

    def load(source: str, **where: Any) -> Any:
        processor = cls.from_pretrained(source, trust_remote_code=trust_remote_code, **where, **options)
        # Without its files, a tokenizer still loads, and reads every word as unknown.
        files = getattr(getattr(processor, "tokenizer", processor), "vocab_files_names", {}).values()
        if (
            files
            and not where
            and not any(Path(source, name).exists() for name in [*files, "tokenizer.json"])
        ):
            raise FileNotFoundError(f"its tokenizer needs {' or '.join(files)}.")
        return processor

    return _load(checkpoint, load)


def checked_rate(spec: EncoderSpec, extractor: Any) -> int:
    """The rate that the checkpoint was trained at. A YAML file that states another is wrong."""
    rate: int = extractor.sampling_rate
    if "sample_rate" in spec.model_fields_set and spec.sample_rate != rate:
        raise EarmarkError(f"{spec.file}: the checkpoint takes {rate} Hz. Correct or remove `sample_rate`.")
    return rate


def _load(checkpoint: Checkpoint, load: Callable[..., Any]) -> Any:
    name, revision = checkpoint
    with quietly(checkpoint):
        if isinstance(name, Path):
            if not name.is_dir():
                raise EarmarkError(f"{name} is not a folder. Name one that `save_pretrained` wrote.")
            return load(str(name))
        if re.fullmatch(r"[0-9a-f]{40}", revision or ""):  # A commit never changes.
            with suppress(Exception):  # Libraries fail in many ways on a download that is partial.
                return load(_downloaded(name, revision))
        try:
            current_commit("model", name, revision)  # transformers would retry each file for minutes.
        except UnreachableError:
            with suppress(OSError):
                return load(_downloaded(name, revision))
            raise
        return downloads.fetch("model", name, revision, lambda: load(name, revision=revision))


def _downloaded(name: str, revision: str | None) -> str:
    config = try_to_load_from_cache(name, "config.json", revision=revision)
    if not isinstance(config, str):
        raise FileNotFoundError(name)
    return str(Path(config).parent)


@contextmanager
def quietly(checkpoint: Checkpoint) -> Iterator[None]:
    """Silences reports on unused heads, and turns a failure into a message."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        with explained("model", str(checkpoint.location), checkpoint.revision):
            yield
    except EarmarkError:
        raise
    except Exception as error:
        if "trust_remote_code" in str(error):
            raise EarmarkError(
                f"{checkpoint.location} runs code of its own. If you trust it, add "
                "`trust_remote_code: true` to the model's YAML."
            ) from error
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise EarmarkError(f"Cannot load {checkpoint.location}: {cause}") from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
