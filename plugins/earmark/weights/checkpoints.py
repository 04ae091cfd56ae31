"""Loads transformers checkpoints, from disk where it can, and refuses those that lack weights."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from transformers.utils import logging

from earmark.errors import EarmarkError
from earmark.hub.errors import explained
from earmark.specs.model import Checkpoint, EncoderSpec
from earmark.weights.completeness import refuse_random
from earmark.weights.revisions import download, resolve, snapshot
from earmark.weights.runtime import Runtime


def load_model(
    cls: Any,
    checkpoint: Checkpoint,
    runtime: Runtime,
    *,
    used: str | tuple[str, ...] = "",
    unused: Sequence[str] = (),
    trust_remote_code: bool = False,
    **options: Any,
) -> Any:
    """Load a model for inference. Weights with a prefix in `used` must load, outside `unused` submodules."""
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
    not_loaded = {*report["missing_keys"], *misfits}
    needed = (
        name for name, it in model.state_dict().items() if name.startswith(used) and it.is_floating_point()
    )
    refuse_random(checkpoint.location, (name for name in needed if name in not_loaded), unused)
    return model.requires_grad_(False).eval().to(runtime.device)


def load_processor(
    cls: Any, checkpoint: Checkpoint, *, trust_remote_code: bool = False, **options: Any
) -> Any:
    """Load a config, a feature extractor, a tokenizer or a processor."""

    def load(source: str, **where: Any) -> Any:
        processor = cls.from_pretrained(source, trust_remote_code=trust_remote_code, **where, **options)
        # Without its files, a tokenizer still loads, and reads every word as unknown.
        files = getattr(getattr(processor, "tokenizer", processor), "vocab_files_names", {}).values()
        on_disk = any(Path(source, name).exists() for name in [*files, "tokenizer.json"])
        if files and not where and not on_disk:
            raise FileNotFoundError(f"its tokenizer needs {' or '.join(files)}.")
        return processor

    return _load(checkpoint, load)


def checked_rate(spec: EncoderSpec, extractor: Any) -> int:
    """Return the checkpoint's sample rate. It is an error for the YAML file to state another."""
    rate: int = extractor.sampling_rate
    if "sample_rate" in spec.model_fields_set and spec.sample_rate != rate:
        raise EarmarkError(f"{spec.file}: the checkpoint takes {rate} Hz. Correct or remove `sample_rate`.")
    return rate


def _load(checkpoint: Checkpoint, load: Callable[..., Any]) -> Any:
    name, commit = resolve(checkpoint)
    with quietly(checkpoint):
        if isinstance(name, Path):
            if not name.is_dir():
                raise EarmarkError(f"{name} is not a folder. Name one that `save_pretrained` wrote.")
            return load(str(name))
        with suppress(Exception):  # Libraries fail in many ways on a partial download.
            return load(str(snapshot(name, commit)))
        return download(name, commit, lambda: load(name, revision=commit), lambda folder: load(str(folder)))


@contextmanager
def quietly(checkpoint: Checkpoint) -> Iterator[None]:
    """Silence transformers' reports on unused heads, and turn a failure to load into a message."""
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
