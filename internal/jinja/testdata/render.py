"""Renders a JSON list of cases from standard input with Python's Jinja2, and prints a JSON list of the results."""
import base64, copy, functools, hashlib, json, pathlib, posixpath, re, shlex, sys, warnings

import jinja2
import yaml

HERE = pathlib.Path(__file__).parent
warnings.simplefilter("ignore")


class Undefined(jinja2.StrictUndefined):
    """Fails inside a printed list too, where Jinja2 would write the word Undefined."""
    __slots__ = ()
    __repr__ = jinja2.StrictUndefined._fail_with_undefined_error


def compiled(pattern, ignorecase=False, multiline=False):
    return re.compile(pattern, (re.I if ignorecase else 0) | (re.M if multiline else 0))


def regex_search(text, regex, *groups, **flags):
    match = compiled(regex, **flags).search(str(text))
    if match and groups:
        return [match.group(g[3:-1] if g[1] == "g" else int(g[1:])) for g in groups]
    return match and match.group()


def digest(text, hashtype="sha1"):
    return hashlib.new(hashtype, str(text).encode()).hexdigest()


# The helpers that are thin layers over Python's libraries. The cases for the others are not compared.
FILTERS = {
    "to_json": json.dumps,
    "to_nice_json": functools.partial(json.dumps, indent=4, sort_keys=True),
    "from_json": json.loads,
    "to_yaml": functools.partial(yaml.safe_dump, allow_unicode=True, default_flow_style=None),
    "to_nice_yaml": functools.partial(yaml.safe_dump, allow_unicode=True, default_flow_style=False, indent=4),
    "b64encode": lambda text: base64.b64encode(str(text).encode()).decode(),
    "b64decode": lambda text: base64.b64decode(text, validate=True).decode(),
    "hash": digest,
    **{name: functools.partial(digest, hashtype=name) for name in ("md5", "sha1", "sha256", "sha512")},
    "quote": lambda text: shlex.quote(str(text)),
    "basename": posixpath.basename,
    "dirname": posixpath.dirname,
    "split": str.split,
    "regex_escape": re.escape,
    "regex_search": regex_search,
    "regex_findall": lambda text, regex, multiline=False, ignorecase=False: compiled(regex, ignorecase, multiline).findall(str(text)),
    "regex_replace": lambda text, pattern, replacement="", ignorecase=False, multiline=False, count=0:
        compiled(pattern, ignorecase, multiline).sub(replacement, str(text), count),
}
TESTS = {
    "match": lambda text, *args, **flags: bool(compiled(*args, **flags).match(str(text))),
    "search": lambda text, *args, **flags: bool(compiled(*args, **flags).search(str(text))),
}


@functools.cache
def environment(trim, lstrip, keep):
    env = jinja2.Environment(
        trim_blocks=trim, lstrip_blocks=lstrip, keep_trailing_newline=keep, undefined=Undefined,
        extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"], loader=jinja2.FileSystemLoader(HERE / "partials"))
    env.filters.update(FILTERS)
    env.tests.update(TESTS)
    return env


def render(case, variables):
    syntax = case["Syntax"]
    env = environment(syntax["TrimBlocks"], syntax["LStripBlocks"], syntax["KeepTrailingNewline"])
    env.cache.clear()  # an imported template keeps its state
    try:
        text = env.from_string(case["Source"]).render(copy.deepcopy(variables))
        text.encode()
        return {"Text": text}
    except Exception as error:
        return {"Error": type(error).__name__}


variables = json.loads((HERE / "variables.json").read_bytes())
json.dump([render(case, variables) for case in json.loads(sys.stdin.buffer.read())], sys.stdout)
