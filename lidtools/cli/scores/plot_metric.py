"""Draw a metric against a number, such as EER against rank or against CPU time.

The table has lines `series x y`, or `series x y low high` with an interval. The output's extension chooses PNG, SVG
or PDF.

e.g.: plot-metric --x-label=Rank --y-label='EER (%)' eer_by_rank.txt eer_by_rank.png
"""

from lidtools.cli.arguments import InputName, OutputName
from lidtools.cli.scores._plotting import TitleOptions, write_figure
from lidtools.report.options import SeriesOptions


def run(options: SeriesOptions, titling: TitleOptions, table: InputName, plot: OutputName) -> None:
    from lidtools.io.scores import read_series
    from lidtools.report.plots import series_plot

    write_figure(plot, series_plot(read_series(table), options, titling.title))
