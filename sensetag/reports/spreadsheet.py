from sensetag.reports.csv_output import FORMULA_SIGN as FORMULA_SIGN  # MOVED
from sensetag.reports.csv_output import Rows as Rows  # MOVED
from sensetag.reports.csv_output import as_text as as_text  # MOVED
from sensetag.reports.csv_output import row_formatter as row_formatter  # MOVED
from sensetag.reports.csv_output import separator_for as separator_for  # MOVED
from sensetag.reports.csv_output import write_table as write_table  # MOVED
