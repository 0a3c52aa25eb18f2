from isomt.job import run
from isomt.report.tables import write_table

if __name__ == "__main__":
    run(write_table)
