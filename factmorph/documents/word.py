"""A Word file as HTML."""

import zipfile
from io import BytesIO
from pathlib import Path

import mammoth

from factmorph.documents.plain import MAX_PAGE
from factmorph.errors import InvalidInput

# Below a title, the headings each move one level down.
_STYLES = "\n".join(
    [
        "p[style-name='Title'] => h1:fresh",
        *(f"p[style-name='Heading {n}'] => h{min(n + 1, 6)}:fresh" for n in range(1, 7)),
        *(f"p.Heading{n} => h{min(n + 1, 6)}:fresh" for n in range(1, 7)),
        *(f"p[style-name^='{name}'] => ul > li:fresh" for name in ("List Bullet", "List Number")),
        "p[style-name^='toc'] => !",
    ]
)


def word_as_html(content: bytes, file: Path) -> str:
    try:
        with zipfile.ZipFile(BytesIO(content)) as archive:
            size = sum(x.file_size for x in archive.infolist() if x.filename.endswith(".xml"))
        if size <= 4 * MAX_PAGE:
            blank = mammoth.images.img_element(lambda _: {})
            result = mammoth.convert_to_html(
                BytesIO(content), style_map=_STYLES, convert_image=blank
            )
            return str(result.value)
    except Exception:  # The library passes on whatever the ZIP and XML parsers raise.
        raise InvalidInput(
            f"{file} is damaged, has a password or is no Word file. Save it again as .docx."
        ) from None
    raise InvalidInput(f"{file} is past the limit of {MAX_PAGE >> 18} MiB when unpacked. Split it.")
