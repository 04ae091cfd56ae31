"""Drafts a model's YAML from an encoder's source or checkpoint folder, without running any of it."""

import ast
import json
from pathlib import Path
from string import Template

from earmark.commands.drafts.draft import Draft
from earmark.errors import EarmarkError, some, suggest

WEIGHT_SUFFIXES = (".pt", ".pth", ".ckpt", ".safetensors")
RATE_NAMES = ("sample_rate", "sampling_rate", "sr")

WRAPPER = Template('''\
"""Lets earmark run $cls. This file is yours to edit."""

from importlib import import_module
$imports
import torch


def build(device, **args):
    torch.manual_seed(0)
    module = import_module($module).$cls(**args)
    $load
    if isinstance(module, torch.nn.Module):
        module.to(device).eval()
    return $encoder
$pooling''')
POOLING = """

class Encoder:
    def __init__(self, module, device):
        self.module = module
        # A dimension of the output that grows with the clip is time, and is averaged.
        short, long = (self.run(torch.zeros(size, device=device)).shape for size in (48_000, 96_000))
        self.time = [dim for dim in range(len(short)) if short[dim] != long[dim]]

    @torch.no_grad()
    def run(self, clip):
        output = self.module(clip[None])  # Mono samples, shaped (1, length).
        if not isinstance(output, torch.Tensor):
            raise TypeError(f"The module returns several values. Pick the embedding in {__file__}.")
        return output

    def embed_audio(self, clips):
        outputs = map(self.run, clips)
        return torch.stack([(out.mean(self.time) if self.time else out).flatten() for out in outputs])
"""


def draft_model(draft: Draft, path: Path, symbol: str | None, weights: Path | None) -> None:
    if (path / "config.json").is_file():
        _checkpoint(draft, path)
    elif path.suffix == ".py":
        _source(draft, path, symbol, weights)
    else:
        raise EarmarkError(f"{path} is neither a .py file nor a Hugging Face folder with a config.json.")


def _checkpoint(draft: Draft, folder: Path) -> None:
    try:
        family = json.loads((folder / "config.json").read_bytes())["model_type"]
    except (ValueError, KeyError, TypeError):
        raise EarmarkError(f"{folder / 'config.json'} is not a config with a `model_type`.") from None
    draft.set("adapter", "clap" if family == "clap" else "transformers")
    draft.set("checkpoint", folder, f"a {family} checkpoint, relative to this file")


def _source(draft: Draft, file: Path, symbol: str | None, weights: Path | None) -> None:
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError) as error:
        raise EarmarkError(f"{file} is not valid Python: {error}.") from None
    defined = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    imported = {alias.asname or alias.name for alias in ast.walk(tree) if isinstance(alias, ast.alias)}
    if not symbol and {"load_model", "get_scene_embeddings"} <= defined.keys() | imported:
        draft.set("adapter", "hear")
        draft.set("module", file, "relative to this file")
        if weights := weights or _weights_beside(draft, file):
            draft.set("weights", weights, "passed to load_model")
    else:
        symbol = symbol or _entry(file, defined)
        if symbol not in defined:
            raise EarmarkError(f"{file} does not define {symbol!r}.{suggest(symbol, defined)}")
        _python(draft, file, defined[symbol], weights)
        if any(isinstance(node, ast.FunctionDef) and node.name == "embed_text" for node in ast.walk(tree)):
            draft.lines.append("modalities: [audio, text]")
    rate = _rate(tree)
    draft.set("sample_rate", rate or 16000, "clips are resampled to this")
    if not rate:
        draft.remarks.append("The sample rate is taken to be 16000 Hz. Correct it if it is not.")
    draft.lines.append("")
    draft.offer("max_seconds", "30", "longer clips are cut here")
    draft.offer("min_samples", "400", "shorter clips are padded with zeros")
    draft.offer("batching", "any", "faster, if `earmark check` finds it safe")


def _entry(file: Path, defined: dict[str, ast.FunctionDef | ast.ClassDef]) -> str:
    """Find the factory function, or else the one encoder class that no other class uses."""
    if "build" in defined:
        return "build"
    classes = {name: node for name, node in defined.items() if isinstance(node, ast.ClassDef)}
    factories = [
        name
        for name, node in defined.items()
        if isinstance(node, ast.FunctionDef) and [arg.arg for arg in node.args.args[:1]] == ["device"]
    ]
    parts = {
        node.id
        for name, owner in classes.items()
        for node in ast.walk(owner)
        if isinstance(node, ast.Name) and node.id != name
    }
    found = (
        factories
        or [name for name, node in classes.items() if _method(node, "embed_audio")]
        or [name for name, node in classes.items() if name not in parts and _is_module(node)]
    )
    if not found:
        raise EarmarkError(f"{file} has no `build(device)` function, torch module class or HEAR API.")
    if len(found) > 1:
        raise EarmarkError(f"{file} has several encoders: {some(found)}. Name one, as in {file}:{found[0]}")
    return found[0]


def _is_module(node: ast.ClassDef) -> bool:
    return bool(_method(node, "forward")) or any(
        ast.unparse(base).endswith("Sequential") for base in node.bases
    )


def _method(node: ast.ClassDef, name: str) -> ast.FunctionDef | None:
    return next((item for item in node.body if isinstance(item, ast.FunctionDef) and item.name == name), None)


def _python(draft: Draft, file: Path, entry: ast.FunctionDef | ast.ClassDef, weights: Path | None) -> None:
    draft.set("adapter", "python")
    called = _method(entry, "__init__") if isinstance(entry, ast.ClassDef) else entry
    required = [arg.arg for arg in called.args.args[1 : -len(called.args.defaults) or None]] if called else []
    if isinstance(entry, ast.FunctionDef):
        draft.set("factory", f"{draft.relative(file)}:{entry.name}", "relative to this file")
    else:
        weights = weights or _weights_beside(draft, file)
        wrapper = file.with_name(f"{draft.file.stem.replace('-', '_').replace('.', '_')}_earmark.py")
        draft.companions[wrapper] = _wrapper(file, entry, weights)
        draft.set("factory", f"{draft.relative(wrapper)}:build", "relative to this file")
        if not weights:
            draft.remarks.append(
                f"No weights are loaded: {entry.name} is scored as its constructor leaves it."
            )
    if weights:
        draft.set("watch", weights, "cached vectors are dropped when this changes")
    if required:
        draft.set("args", comment=f"for {entry.name}")
        for name in required:
            draft.set(f"  {name}", comment="fill this in")
        draft.remarks.append(f"Fill in `args` first: {entry.name} needs {', '.join(required)}.")


def _wrapper(file: Path, entry: ast.ClassDef, weights: Path | None) -> str:
    load = "# module.load_state_dict(torch.load(..., weights_only=True))"
    imports = ""
    if weights:
        where = f"Path(__file__).parent / {json.dumps(Draft(file).relative(weights), ensure_ascii=False)}"
        imports = "from pathlib import Path\n"
        if weights.suffix == ".safetensors":
            imports += "from safetensors.torch import load_file\n"
            load = f"state = load_file({where})"
        else:
            load = f'state = torch.load({where}, map_location="cpu", weights_only=True)'
        load += '\n    module.load_state_dict(state.get("state_dict", state))'
    ready = _method(entry, "embed_audio")
    return WRAPPER.substitute(
        imports=imports,
        module=json.dumps(file.stem),
        cls=entry.name,
        load=load,
        encoder="module" if ready else "Encoder(module, device)",
        pooling="" if ready else POOLING,
    )


def _weights_beside(draft: Draft, file: Path) -> Path | None:
    found = [other for other in sorted(file.parent.glob("[!.]*")) if other.suffix.lower() in WEIGHT_SUFFIXES]
    if len(found) > 1:
        raise EarmarkError(f"Say which weights to load, with --weights: {some(f.name for f in found)}.")
    if found:
        draft.remarks.append(f"The weights are taken from {found[0].name}.")
    return found[0] if found else None


def _rate(tree: ast.Module) -> int | None:
    """The value of SAMPLE_RATE, `self.sample_rate` or the like, if the file gives only one."""
    rates = set()
    for node in ast.walk(tree):
        named: list[tuple[str, ast.expr | None]] = []
        match node:
            case ast.Assign(targets=[target], value=value) | ast.AnnAssign(target=target, value=value):
                named = [(ast.unparse(target).rpartition(".")[2], value)]
            case ast.arguments(args=args, defaults=defaults):
                named = [(arg.arg, value) for arg, value in zip(args[::-1], defaults[::-1], strict=False)]
        for name, given in named:
            if (
                name.lower() in RATE_NAMES
                and isinstance(given, ast.Constant)
                and isinstance(given.value, int)
            ):
                rates.add(given.value)
    return rates.pop() if len(rates) == 1 else None
