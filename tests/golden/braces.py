"""Golden searches in Java, Go and TypeScript, on the small made-up projects in `projects/`."""

from pathlib import Path

import idiomary
from tests.golden.answers import TOP, example_text

PROJECTS = Path(__file__).parent / "projects"
SEARCHES = {
    "java": "Files.newBufferedReader ReentrantLock Map.computeIfAbsent Collectors.toList Collections.sort "
    "Runnable IllegalStateException Objects.requireNonNull StringBuilder",
    "go": "os.Open json.NewDecoder context.WithTimeout http.NewRequestWithContext sync.WaitGroup time.After "
    "regexp.MustCompile http.HandleFunc",
    "typescript": "readFile fetch useEffect useState setInterval @acme/ui.Button EventEmitter Map Date.now",
}


def indexed_projects(folder):
    engine = idiomary.open(folder / "braces")
    engine.index(sorted(PROJECTS.iterdir()), embeddings=False)
    return engine


def braces(engine):
    for language, queries in SEARCHES.items():
        for query in queries.split():
            yield f"## {language}: {query}"
            yield from map(example_text, engine.search(query, k=TOP, language=language).idioms)
