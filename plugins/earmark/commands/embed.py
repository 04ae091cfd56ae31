"""`earmark embed MODEL TASK -o FILE`: writes the vectors of a task's clips and texts."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from earmark.api.functions import embed
from earmark.api.results import vectors_file
from earmark.run.progress import Progress


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a name, such as whisper-tiny or sweep.L3-mean, or a YAML file")
    add("task", metavar="TASK", help="a name or a YAML file")
    add("-o", "--output", type=Path, required=True, metavar="FILE", help="a .parquet or .npz file")
    add("--subset", action="append", default=[], metavar="NAME", help="only this subset; can be repeated")
    add("--device", metavar="D", help="auto (default), cpu, cuda, cuda:1 or mps")
    add("--precision", choices=["float32", "bfloat16"], help="default: the model's")


def run(args: Namespace) -> int:
    output = vectors_file(args.output)
    keys = {"precision": args.precision} if args.precision else {}
    progress = Progress(sys.stderr, draws=sys.stderr.isatty(), mid_line=False)
    with progress, progress.showing(args.model):
        embedded = embed(
            args.model, args.task, subsets=args.subset, device=args.device, progress=progress.update, **keys
        )
    embedded.save(output)
    print("Wrote {:,} vectors of {:,} numbers to {}".format(*embedded.vectors.shape, output))
    return 0
