from sensetag.reports.text_page import index_link as index_link  # MOVED
from sensetag.reports.text_page import index_path as index_path  # MOVED
from sensetag.reports.text_page import write_index as write_index  # MOVED
