from isomt.job import run
from isomt.report.page import write_report

if __name__ == "__main__":
    run(write_report)
