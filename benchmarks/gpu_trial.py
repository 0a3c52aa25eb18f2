"""The GPU tests, three benchmarks and a Multi30k group, on a host without conda or network.

Call it until it says that it has finished. The manual is docs/gpu-host.md.
"""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
KIT = ROOT / ".gpu"


def main() -> int:
    if not (KIT / "fairseq").is_dir():
        print(f"Error: {KIT} holds no fairseq. Run tools/pack_for_gpu.sh first.", file=sys.stderr)
        return 2
    import_path = [KIT, ROOT / "workflow/scripts", ROOT / "tests", ROOT / "benchmarks"]
    sys.path[:0] = map(str, import_path)
    sys.dont_write_bytecode = True  # a rehearsal must not swell the kit before it travels

    from isomt.errors import exit_on_error
    from trial.command import call_once, parser_for

    with exit_on_error():
        return call_once(parser_for(__doc__, KIT).parse_args(), ROOT, import_path)


if __name__ == "__main__":
    sys.exit(main())
