"""Small .xlsx files, written by hand."""

import io
import zipfile
from xml.sax.saxutils import escape, quoteattr

_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_RELATIONS = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{}</Relationships>'
_STYLES = (
    f'<styleSheet {_MAIN}><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts>'
    '<cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></styleSheet>'
)


class Padded(int):
    """A number whose cell has the format 00000."""


def _cell(place, value):
    if isinstance(value, int | float):
        return f'<c r="{place}" s="{int(isinstance(value, Padded))}"><v>{value!r}</v></c>'
    if value.startswith("#"):
        return f'<c r="{place}" t="e"><v>{value}</v></c>'
    return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>' if value else ""


def xlsx(more="", **sheets):
    """Returns a workbook with these sheets, each a list of rows. `more` is XML that follows each one's rows."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        listed = links = ""
        for number, (name, rows) in enumerate(sheets.items(), 1):
            listed += f'<sheet name={quoteattr(name)} sheetId="{number}" r:id="r{number}"/>'
            links += f'<Relationship Id="r{number}" Type="{_LINKS}/worksheet" Target="worksheets/s{number}.xml"/>'
            xml = "".join(
                f'<row r="{row}">{"".join(_cell(f"{chr(65 + at)}{row}", each) for at, each in enumerate(cells))}</row>'
                for row, cells in enumerate(rows, 1)
            )
            sheet = f"<worksheet {_MAIN}><sheetData>{xml}{more}</sheetData></worksheet>"
            archive.writestr(f"xl/worksheets/s{number}.xml", sheet)
        root = f'<Relationship Id="r" Type="{_LINKS}/officeDocument" Target="xl/workbook.xml"/>'
        archive.writestr("_rels/.rels", _RELATIONS.format(root))
        archive.writestr(
            "xl/workbook.xml", f'<workbook {_MAIN} xmlns:r="{_LINKS}"><sheets>{listed}</sheets></workbook>'
        )
        archive.writestr("xl/_rels/workbook.xml.rels", _RELATIONS.format(links))
        archive.writestr("xl/styles.xml", _STYLES)
    return data.getvalue()
