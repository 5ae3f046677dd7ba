from search.index.embedded.folders import retire  # noqa: F401
