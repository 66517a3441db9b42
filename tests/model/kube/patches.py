"""Merge patches and JSON patches. None of these changes its arguments."""

from copy import deepcopy


def merged(target, patch):
    if not isinstance(patch, dict):
        return patch
    result = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = merged(result.get(key), value)
    return result


def difference(old, new):
    """The merge patch that leads from old to new."""
    patch = {key: None for key in old if key not in new}
    for key, value in new.items():
        if value != old.get(key):
            nested = isinstance(value, dict) and isinstance(old.get(key), dict)
            patch[key] = difference(old[key], value) if nested else value
    return patch


def json_patched(target, operations):
    """A path must end in an object. Raises LookupError where the API server answers 422."""
    result = deepcopy(target)
    for operation in operations:
        *parents, key = (
            part.replace("~1", "/").replace("~0", "~") for part in operation["path"].split("/")[1:]
        )
        holder = result
        for parent in parents:
            holder = holder[int(parent) if isinstance(holder, list) else parent]
        match operation["op"]:
            case "test":
                if holder.get(key) != operation["value"]:
                    raise LookupError(f"testing value {operation['path']} failed")
            case "add":
                holder[key] = operation["value"]
            case "replace":
                del holder[key]
                holder[key] = operation["value"]
            case "remove":
                del holder[key]
            case other:
                raise NotImplementedError(other)
    return result
