"""Builds small files in the formats that are not plain text."""

import io
import zipfile


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def tei(body, header=""):
    return (
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>{header}</teiHeader>'
        f"<text><body>{body}</body></text></TEI>"
    )


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def docx_file(body, is_strict=False, **parts):
    """Each keyword is a further part, such as `styles`. A link to an image dangles."""
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    if is_strict:
        namespace = "http://purl.oclc.org/ooxml/wordprocessingml/main"

    def links(targets):
        rows = (
            f'<Relationship Type="urn:x/{kind}" Target="{to}"/>' for kind, to in targets.items()
        )
        return f"<Relationships>{''.join(rows)}</Relationships>"

    members = {
        f"word/{name}.xml": f'<w:{name} xmlns:w="{namespace}">{content}</w:{name}>'
        for name, content in {"document": f"<w:body>{body}</w:body>", **parts}.items()
    }
    members["_rels/.rels"] = links({"officeDocument": "/word/document.xml"})
    targets = {name: f"{name}.xml" for name in parts}
    members["word/_rels/document.xml.rels"] = links({"image": "../NULL", **targets})
    return zipped(members)


def epub_file(*chapters):
    numbers = range(len(chapters))
    items = "".join(f'<item id="c{n}" href="{n}.xhtml"/><itemref idref="c{n}"/>' for n in numbers)
    members = {f"{n}.xhtml": f"<html><body>{chapters[n]}</body></html>" for n in numbers}
    members["META-INF/container.xml"] = '<container><rootfile full-path="c.opf"/></container>'
    members["c.opf"] = f"<package>{items}</package>"
    return zipped(members)


def lines_at(height, lines, size=12, left=50):
    """The commands that draw lines downwards from `height`, on a page that is 800 points high."""
    shown = " T* ".join(f"({line}) Tj" for line in lines)
    return f"BT /F {size} Tf 14 TL {left} {height} Td {shown} ET\n"


def pdf_file(*pages):
    """Each page is its drawing commands. PDFium finds the objects without a table of places."""
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for commands in pages:
        place = f"/Parent 2 0 R/MediaBox[0 0 600 800]/Contents {len(objects) + 2} 0 R"
        objects += [
            f"<</Type/Page{place}{font}>>",
            f"<</Length {len(commands)}>>stream\n{commands}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF"
