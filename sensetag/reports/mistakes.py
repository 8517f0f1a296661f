from sensetag.reports.score_report import NO_SPAN as NO_SPAN  # MOVED
from sensetag.reports.score_report import Mistakes as Mistakes  # MOVED
