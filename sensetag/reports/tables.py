from sensetag.reports.result_table import Cell as Cell  # MOVED
from sensetag.reports.result_table import ResultTable as Table  # noqa: F401  # MOVED
from sensetag.reports.result_table import show as show  # MOVED
