"""Small dumps and documents for the tests of indexes and spaces."""

import json
import random
from xml.sax.saxutils import escape, quoteattr

TOPICS = {
    "Animals": "dog cat horse fur tail paw barks feeds",
    "Music": "violin piano flute melody chord concert plays tunes",
    "Rivers": "river stream delta bank flood water flows bends",
}


class MadeUpWiki:
    @staticmethod
    def page(title, text, namespace=0, redirect=None):
        ns = "" if namespace is None else f"<ns>{namespace}</ns>"
        target = f"<redirect title={quoteattr(redirect)}/>" if redirect else ""
        revision = f'<revision><text xml:space="preserve">{escape(text)}</text></revision>'
        return f"  <page>\n<title>{escape(title)}</title>{ns}{target}{revision}\n  </page>\n"

    @staticmethod
    def dump(pages, case="first-letter"):
        """A wiki whose namespaces have Italian names."""
        names = {0: "", 1: "Discussione", 6: "File", 14: "Categoria"}
        namespaces = "".join(f'<namespace key="{k}">{v}</namespace>' for k, v in names.items())
        return (
            '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="it">\n'
            f"<siteinfo><case>{case}</case><namespaces>{namespaces}</namespaces></siteinfo>\n"
            f"{''.join(pages)}</mediawiki>\n"
        )

    @staticmethod
    def documents(count):
        """Documents that take turns among the topics, each with the words of its own topic."""
        choices = random.Random(0).choices
        for number in range(count):
            topic = list(TOPICS)[number % len(TOPICS)]
            words = choices([*TOPICS[topic].split(), "the", "of", "and"], k=60)
            text = " ".join([*words, f"only{number}"])
            yield {"title": f"{topic} {number}", "text": text, "categories": [topic]}

    def json_lines(self, count):
        return "".join(f"{json.dumps(document)}\n" for document in self.documents(count))

    def pages(self, count):
        return [
            self.page(each["title"], f"{each['text']}\n[[Categoria:{each['categories'][0]}]]")
            for each in self.documents(count)
        ]
