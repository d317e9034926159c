"""Files that are not read as data, recognised so that the refusal can name them."""

import re

from ...base.errors import SvmLabError

_SAVE_AS_CSV = "Save its table as CSV."
_UNPACK = "Unpack it, and open the table that it holds."
# The first bytes of each, as a pattern.
_FORMATS = (
    (rb"PAR1.*PAR1\Z", "a Parquet file", _SAVE_AS_CSV),
    (rb"ARROW1\0|FEA1\0", "an Arrow or Feather file", _SAVE_AS_CSV),
    (rb"ORC[\0-\x1f\x80-\xff]", "an ORC file", _SAVE_AS_CSV),
    (rb"Obj\x01", "an Avro file", _SAVE_AS_CSV),
    (rb"MATLAB 7\.3 MAT-file", "a MATLAB 7.3 (HDF5) file", "Save it again with save -v7, or as CSV."),
    (rb"# Created by Octave|Octave-1-", "in Octave's own format", "Save it again with save -v7, or as CSV."),
    (rb"\x89HDF\r\n", "an HDF5 file", _SAVE_AS_CSV),
    (rb"CDF[\x01\x02\x05]", "a NetCDF file", _SAVE_AS_CSV),
    (rb"\x80[\x02-\x05]", "a Python pickle, which could run code", _SAVE_AS_CSV),
    (rb"SQLite format 3\0", "an SQLite database", _SAVE_AS_CSV),
    (rb"\$FL[23]@", "an SPSS file", _SAVE_AS_CSV),
    (rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\0", "a Stata file", _SAVE_AS_CSV),
    (rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB", "a SAS file", _SAVE_AS_CSV),
    (rb"RD[ABX][23]\n|X\n\0\0\0[\x02\x03]", "an R data file", "Save its table with write.csv."),
    (rb"%PDF-", "a PDF document", _SAVE_AS_CSV),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", "a picture", "Give a table of data."),
    (rb"(?i:(\xef\xbb\xbf)?\s{0,99}(<!doctype html|<html|<\?xml))", "an HTML or XML page", _SAVE_AS_CSV),
    (rb".{257}ustar[ \0]", "a tar archive", _UNPACK),
    (rb"7z\xbc\xaf", "a 7-Zip archive", _UNPACK),
    (rb"Rar!\x1a", "a RAR archive", _UNPACK),
    (rb"\x28\xb5\x2f\xfd", "compressed with Zstandard", _UNPACK),
    (rb"\x1f\x9d", "compressed with Unix compress", _UNPACK),
    (rb"\x1f\x8b|BZh[1-9]1AY&SY|\xfd7zXZ", "an archive inside an archive", _UNPACK),
)


def refuse_foreign_format(content: bytes, name: str) -> None:
    """Raise an error that names the format, if it is one that has no reader."""
    if is_libsvm_model(content):
        raise SvmLabError(f"{name} is a LIBSVM model, and not a table. Give a data file, or open it in the window.")
    for signature, description, advice in _FORMATS:
        if re.match(signature, content, re.DOTALL):
            raise SvmLabError(f"{name} is {description}, and SVM Lab does not read that. {advice}")


def refuse_own_format(declared: str, name: str) -> None:
    """Raise an error if the declared format is that of a document, a model or a lesson."""
    if declared.startswith("svmlab-"):
        kind = declared.removeprefix("svmlab-")
        raise SvmLabError(f"{name} is an SVM Lab {kind}, and not a table. Give a data file, or open it in the window.")


def is_libsvm_model(content: bytes) -> bool:
    return re.match(rb"(\xef\xbb\xbf)?\s*svm_type +\w+\s+kernel_type ", content) is not None
