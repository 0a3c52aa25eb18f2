from isomt.job import run
from isomt.report.figures import draw_figure

if __name__ == "__main__":
    run(draw_figure)
