from sensetag.reports.pages import Figures as Figures  # MOVED
from sensetag.reports.pages import FigureTable as FigureTable  # MOVED
