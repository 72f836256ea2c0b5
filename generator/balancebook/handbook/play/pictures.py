"""Cards' pictures, made small enough for a page. That also drops what a camera or an editor noted in them."""

import base64
import io
from dataclasses import dataclass, field

from balancebook.core.errors import DesignError, refuse
from balancebook.study.files.project import IMAGE_SUFFIXES, shown
from balancebook.study.files.source import DesignFile

_LONGEST_SIDE = 320


def _shrunk(name: str, data: bytes) -> str:
    from PIL import Image, ImageOps  # most designs have no pictures

    small = io.BytesIO()
    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "WEBP")) as image:
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError):
        raise refuse(
            f"`{name}` is not a picture that can be read", "save it as PNG or JPEG"
        ) from None
    upright.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    upright.save(small, "WEBP")
    return f"data:image/webp;base64,{base64.b64encode(small.getvalue()).decode()}"


@dataclass
class Pictures:
    """Those of one design."""

    source: DesignFile
    read: dict[str, bytes] = field(default_factory=dict)  # by path
    troubles: list[str] = field(default_factory=list)
    _addresses: dict[str, str] = field(default_factory=dict)

    def address(self, written: str) -> str:
        """Empty if it cannot be shown. A `picture` that is not a file's name may be a note to an artist."""
        if written not in self._addresses:
            self._addresses[written] = ""
            if written.lower().endswith((*IMAGE_SUFFIXES, ".svg", ".tif", ".tiff", ".psd", ".bmp")):
                self._load(written)
        return self._addresses[written]

    def _load(self, written: str) -> None:
        project = self.source.project
        try:
            path = project.picture_path(self.source.path, written)
            self.read[shown(path)] = data = project.read(path)
            self._addresses[written] = _shrunk(written, data)
        except DesignError as error:
            (problem, *_) = error.problems
            said = f"the picture `{written}` is left off its card: {problem.message}"
            self.troubles.append("; ".join(filter(None, [said, problem.hint])))
