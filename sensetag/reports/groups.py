from sensetag.analysis.design import Design  # MOVED
from sensetag.analysis.groups import Grouping as _Grouping  # MOVED


def Grouping(files):  # MOVED
    grouping = _Grouping(Design(), [files])  # MOVED
    grouping.by = None  # MOVED
    return grouping  # MOVED
