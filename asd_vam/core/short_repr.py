"""A repr that fits on a few lines, for results that hold tables, arrays or thousands of records."""

from collections.abc import Sized

_LONGEST_VALUE = 60


def short_repr(result: object) -> str:
    """Names every public field, so that a user at a prompt sees what there is to ask for."""
    names = getattr(result, "__dataclass_fields__", None) or vars(result)
    fields = (f"{name}={_brief(getattr(result, name))}" for name in names if not name.startswith("_"))
    return f"{type(result).__name__}({', '.join(fields)})"


def _brief(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    if shape := getattr(value, "shape", None):
        return f"<{type(value).__name__} {' x '.join(map(str, shape))}>"
    is_long = isinstance(value, Sized) and len(value) > _LONGEST_VALUE
    if not is_long and len(text := repr(value)) <= _LONGEST_VALUE:
        return text
    return f"<{type(value).__name__} of {len(value)}>" if isinstance(value, Sized) else f"<{type(value).__name__}>"
