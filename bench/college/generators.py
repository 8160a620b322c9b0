"""The college as built by Hugo and by Jekyll, each with a theme from its makers."""

import json
import subprocess
import sys
from pathlib import Path

from bench.college.posts import SITE_NAME, Post, picture, posts
from bench.college.recording import PORT, ROOT, record
from bench.harness import servers, work

# Hugo ships no theme. This one is ours; its Open Graph, microdata, paging and code blocks are Hugo's own.
_HUGO_LAYOUTS = {
    "baseof.html": """<!doctype html><html lang="en"><head><meta charset="utf-8">
<title>{{ .Title }} | {{ site.Title }}</title>
{{ template "_internal/opengraph.html" . }}{{ template "_internal/schema.html" . }}</head>
<body><header><a href="/">{{ site.Title }}</a><nav><a href="/posts/">News</a> <a href="/tags/">Tags</a>
<a href="/categories/">Categories</a> <a href="/authors/">Authors</a></nav></header>
<main>{{ block "main" . }}{{ end }}</main><footer>Made with Hugo</footer></body></html>""",
    "single.html": """{{ define "main" }}<article><h1>{{ .Title }}</h1>
<div>Posted on {{ .Date.Format "January 2, 2006" }} by {{ range .GetTerms "authors" }}
<a href="{{ .RelPermalink }}">{{ .Title }}</a>{{ end }} · {{ .ReadingTime }} min read</div>{{ .Content }}
<p>Filed under: {{ range .GetTerms "tags" }}<a href="{{ .RelPermalink }}">{{ .Title }}</a> {{ end }}</p>
<p>Share this: <a href="https://social.example/share?url={{ .Permalink }}">Mastodon</a>
<a href="mailto:?body={{ .Permalink }}">Email</a></p></article>{{ end }}""",
    "list.html": """{{ define "main" }}<h1>{{ .Title }}</h1>{{ range .Paginator.Pages }}<article>
<h2><a href="{{ .RelPermalink }}">{{ .Title }}</a></h2><p>{{ .Summary }}</p></article>{{ end }}
{{ template "_internal/pagination.html" . }}{{ end }}""",
}
_HUGO_SETTINGS = {
    "baseURL": ROOT,
    "title": SITE_NAME,
    "taxonomies": {"tag": "tags", "category": "categories", "author": "authors"},
    "markup": {"highlight": {"lineNos": True}},
}
_JEKYLL_SETTINGS = {
    "url": ROOT[:-1],
    "title": SITE_NAME,
    "description": "News from the campus",
    "theme": "minima",
    "permalink": "/:title/",
    "show_excerpts": True,
    "plugins": ["jekyll-feed", "jekyll-seo-tag"],
}


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def _front_matter(post: Post, **more: object) -> str:
    facts = {"title": post.title, "date": f"{post.day}T10:00:00Z", "tags": post.tags, "categories": [post.category]}
    return f"---\n{json.dumps(facts | more)}\n---\n"


def _record(built: Path, saved: Path, under: str) -> None:
    (built / "tower.png").write_bytes(picture())
    server = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", "--directory", built, str(PORT)]
    with servers.listening(server, PORT):
        record(saved, posts(), [f"{ROOT}{under}{post.slug}/" for post in posts()], skip=r"\.css$")


def build_hugo(saved: Path) -> None:
    with work.scratch() as scratch:
        _write(scratch / "config.json", json.dumps(_HUGO_SETTINGS))
        for name, layout in _HUGO_LAYOUTS.items():
            _write(scratch / "layouts" / "_default" / name, layout)
        for post in posts():
            text = _front_matter(post, authors=[post.author]) + post.markdown("```sh", "```")
            _write(scratch / "content" / "posts" / f"{post.slug}.md", text)
        subprocess.run([work.program("hugo", "hugo"), "--quiet", "--buildFuture"], cwd=scratch, check=True)
        _record(scratch / "public", saved / "hugo", "posts/")


def build_jekyll(saved: Path) -> None:
    with work.scratch() as scratch:
        _write(scratch / "_config.yml", json.dumps(_JEKYLL_SETTINGS))
        _write(scratch / "index.md", "---\nlayout: home\n---\n")
        for post in posts():
            text = _front_matter(post, layout="post", author=post.author)
            text += post.markdown("{% highlight sh linenos %}", "{% endhighlight %}")
            _write(scratch / "_posts" / f"{post.day}-{post.slug}.md", text)
        jekyll = work.program("jekyll", "jekyll jekyll-theme-minima")
        subprocess.run([jekyll, "build", "--quiet", "--future"], cwd=scratch, check=True)
        _record(scratch / "_site", saved / "jekyll", "")
