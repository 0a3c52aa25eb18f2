from isomt.job import run
from isomt.provenance import record_provenance

if __name__ == "__main__":
    run(record_provenance)
