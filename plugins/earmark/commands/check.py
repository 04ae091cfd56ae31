"""`earmark check MODEL`: tests an encoder for the faults that make its scores wrong."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from earmark.encoders import devices
from earmark.encoders.encoder import Encoder
from earmark.encoders.requirements import require
from earmark.errors import EarmarkError, printable
from earmark.specs.catalogue import Catalogue, read_model
from earmark.specs.model import EncoderSpec


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", help="a model's name, or its YAML file")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--json", action="store_true")


def run(args: Namespace) -> int:
    file = Path(args.model)
    is_file = file.suffix.lower() in (".yaml", ".yml")
    spec = read_model(file.resolve()) if is_file else Catalogue().models.named(args.model)
    if not isinstance(spec, EncoderSpec):
        raise EarmarkError(f"{spec.name} answers questions. Only models that give vectors can be checked.")
    require(spec)

    from earmark.encoders.checks import Checks

    encoder = Encoder(spec, device=devices.choose(args.device))
    findings = []
    try:
        for finding in Checks(encoder).run():
            findings.append(finding)
            if not args.json:
                verdict = "ok" if finding.passed else "FAIL"
                print(f"{verdict:4}  {finding.check:13}  {printable(finding.detail)}")
    finally:
        encoder.close()
    passed = all(finding.passed for finding in findings)
    if args.json:
        checks = [finding._asdict() for finding in findings]
        print(json.dumps({"model": spec.name, "passed": passed, "checks": checks}, indent=1))
    return 0 if passed else 1
