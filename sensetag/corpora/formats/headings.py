from sensetag.corpora.formats.base import ReadOptions  # MOVED
from sensetag.corpora.formats.delimited import choose_text_column  # MOVED
from sensetag.corpora.tables import table_in_memory  # MOVED


def choose_column(source, names, sample, wanted):  # type: ignore  # MOVED
    table = table_in_memory({name: [row[name] for row in sample] for name in names})
    return names[choose_text_column(table, ReadOptions(text_column=wanted))]
