"""Writes the generated files, or with --check fails if one is out of date."""

import argparse
import json
import sys
from pathlib import Path

import yaml

from maintenance.job_code import job_code
from maintenance.package import DEFAULT_IMAGE_FILE, IMAGE_KEY
from maintenance.values_reference import values_reference

ROOT = Path(__file__).resolve().parents[2]


def generated_files(root: Path) -> dict[Path, str]:
    chart, package = root / "charts/operators-installer", root / "scripts/operators_installer"
    defaults = yaml.safe_load((chart / "values.yaml").read_bytes())
    return {
        chart / "files/job-code.yaml": job_code(package),
        root / "docs/reference/values.md": values_reference(chart),
        # So that the command line refuses what Helm would.
        package / "cli/values/values.schema.json": (chart / "values.schema.json").read_text(encoding="utf-8"),
        root / DEFAULT_IMAGE_FILE: json.dumps(defaults[IMAGE_KEY]) + "\n",
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    arguments = parser.parse_args()
    outdated = {
        path: text
        for path, text in generated_files(ROOT).items()
        if not path.exists() or path.read_text(encoding="utf-8") != text
    }
    for path, text in outdated.items():
        name = path.relative_to(ROOT)
        if arguments.check:
            print(f"{name} is out of date: run `make generate`.", file=sys.stderr)
        else:
            path.write_text(text, encoding="utf-8")
            print(f"Wrote {name}")
    return int(arguments.check and bool(outdated))


if __name__ == "__main__":
    sys.exit(main())
