import re

from hypothesis import given
from hypothesis import strategies as st

from sensetag.corpora.formats.columns import split_tidy_paragraphs

cells = st.sampled_from(["a", "é🙂", "bc", "de", "f", "", "#", "g h"])


@given(st.data(), st.sampled_from("\t ,"), st.integers(1, 3), st.lists(st.integers(-2, 9)))
def test_it_gives_what_splitting_each_line_does(data, separator, width, odd):
    row = st.lists(cells, min_size=width, max_size=width) | st.lists(cells, max_size=4)
    text = "".join(f"{separator.join(each)}\n" for each in data.draw(st.lists(row, max_size=9)))
    wanted, expected = sorted({0, width - 1}), []
    tidy_row = separator.join([r"[^\s,]+"] * width)
    for run in re.finditer(r"(?:.+\n)+", text):
        first, lines = text.count("\n", 0, run.start()), run[0].splitlines()
        is_tidy = all(re.fullmatch(tidy_row, line) for line in lines) and lines[0][0] != "#"
        is_tidy &= not set(odd).intersection(range(first, first + len(lines)))
        columns = is_tidy and [[line.split(separator)[at] for line in lines] for at in wanted]
        expected.append((first, columns or run[0]))
    assert list(split_tidy_paragraphs(text, separator, width, wanted, odd)) == expected
