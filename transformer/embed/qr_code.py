"""A link as a QR code."""

from io import BytesIO

import segno


def png_of(link: str) -> bytes:
    """With the least error correction that fits, since larger squares can be read from further away."""
    file = BytesIO()
    segno.make_qr(link, error="L").save(file, kind="png", scale=10)
    return file.getvalue()
